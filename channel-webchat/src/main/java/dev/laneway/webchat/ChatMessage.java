package dev.laneway.webchat;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.StoredFile;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A chat message in the protocol's format. Component names are protocol fields. */
record ChatMessage(
    String role,
    List<Part> content,
    @Nullable Instant timestamp,
    @Nullable String idempotencyKey,
    @Nullable String stopReason,
    @Nullable Metadata __openclaw) {

  record Part(String type, String text) {}

  /**
   * Clients use {@code id} and {@code runId} to deduplicate messages when they reload the history.
   */
  record Metadata(@Nullable String id, @Nullable String runId, @Nullable List<Media> media) {}

  record Media(String id, String contentType, String kind, String fileName, long sizeBytes) {}

  static ChatMessage ofAssistant(String text, List<StoredFile> files) {
    return new ChatMessage(
        "assistant",
        toTextParts(text),
        null,
        null,
        null,
        files.isEmpty() ? null : new Metadata(null, null, toMedia(files)));
  }

  /**
   * Converts a user or assistant entry. Returns empty for tool calls, tool results, compactions and
   * resets.
   */
  static Optional<ChatMessage> of(HistoryItem item) {
    String id = Long.toString(item.position());
    return switch (item.entry()) {
      case Entry.User user ->
          Optional.of(
              new ChatMessage(
                  "user",
                  toTextParts(user.text()),
                  item.at(),
                  user.messageId().isEmpty() ? null : user.messageId() + ":user",
                  null,
                  new Metadata(id, null, toMedia(user.files()))));
      case Entry.Assistant assistant
          when !assistant.text().isEmpty() || !assistant.files().isEmpty() ->
          Optional.of(
              new ChatMessage(
                  "assistant",
                  toTextParts(assistant.text()),
                  item.at(),
                  null,
                  assistant.calls().isEmpty() ? null : "toolUse",
                  new Metadata(id, assistant.messageId(), toMedia(assistant.files()))));
      case Entry.Unfinished unfinished when !unfinished.isStopMarker() ->
          Optional.of(
              new ChatMessage(
                  "assistant",
                  toTextParts(unfinished.text()),
                  item.at(),
                  null,
                  "aborted",
                  new Metadata(id, unfinished.messageId(), null)));
      default -> Optional.empty();
    };
  }

  private static List<Part> toTextParts(String text) {
    return List.of(new Part("text", text));
  }

  private static @Nullable List<Media> toMedia(List<StoredFile> files) {
    return files.isEmpty()
        ? null
        : files.stream()
            .map(file ->
                new Media(
                    file.id(),
                    file.mediaType(),
                    file.isImage() ? "image" : "document",
                    file.name(),
                    file.size()))
            .toList();
  }
}
