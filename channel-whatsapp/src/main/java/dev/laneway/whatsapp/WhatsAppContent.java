package dev.laneway.whatsapp;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.Attachment;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The text and attachments of an inbound message of any type. */
record WhatsAppContent(String text, List<Attachment> attachments) {
  /** The values of {@code unsupported.type} that act on another message and have no content. */
  private static final Set<String> CONTENTLESS_TYPES =
      Set.of("pin", "poll_update", "keep_in_chat", "reaction");

  /** Returns empty for a message that needs no reply: a reaction or a system notice. */
  static Optional<WhatsAppContent> of(JsonNode message) {
    String type = message.path("type").asText();
    JsonNode body = message.path(type);
    return Optional.ofNullable(
        switch (type) {
          case "reaction", "system", "request_welcome" -> null;
          case "unsupported" ->
              CONTENTLESS_TYPES.contains(body.path("type").asText()) ? null : ofMedia(type, body);
          case "text" -> ofText(body.path("body").asText());
          case "button" -> ofText(body.path("text").asText());
          case "interactive" -> ofText(body.findPath("title").asText());
          case "location" ->
              ofText(formatFields("Location", body, "name", "address", "latitude", "longitude"));
          case "contacts" ->
              ofText(
                  body.valueStream()
                      .map(
                          card -> formatFields("Contact", card, "formatted_name", "phone", "email"))
                      .collect(joining("\n")));
          default -> ofMedia(type, body);
        });
  }

  private static WhatsAppContent ofText(String text) {
    return new WhatsAppContent(text, List.of());
  }

  private static String formatFields(String label, JsonNode body, String... fields) {
    return Stream.of(fields)
        .flatMap(field -> body.findValuesAsText(field).stream())
        .collect(joining(", ", label + ": ", ""));
  }

  /**
   * An unknown type also becomes an attachment, so the sender is notified that it is unreadable.
   */
  private static WhatsAppContent ofMedia(String type, JsonNode media) {
    String mediaType = media.path("mime_type").asText("application/octet-stream");
    Attachment file =
        new Attachment.Remote(
            media.path("filename").asText(type),
            mediaType.replaceFirst("\\s*;.*", ""),
            0,
            media.path("id").asText());
    return new WhatsAppContent(media.path("caption").asText(), List.of(file));
  }
}
