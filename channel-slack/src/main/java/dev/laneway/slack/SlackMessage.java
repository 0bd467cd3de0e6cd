package dev.laneway.slack;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.JsonElement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The message fields that the channel reads from events and history. The SDK's classes bind every
 * block, so a schema change in any block would fail the whole message.
 *
 * @param streamingState present if the message was created by {@code chat.startStream}
 * @param message the new version, in a {@code message_changed} event
 */
record SlackMessage(
    @Nullable String type,
    @Nullable String subtype,
    @Nullable String channel,
    String ts,
    @Nullable String threadTs,
    @Nullable String user,
    @Nullable String botId,
    @Nullable String username,
    @Nullable String parentUserId,
    @Nullable String text,
    @Nullable String latestReply,
    @Nullable String deletedTs,
    @Nullable String streamingState,
    @Nullable SlackMessage message,
    @Nullable SlackMessage previousMessage,
    @Nullable List<SharedFile> files,
    @Nullable List<MessageAttachment> attachments,
    @Nullable JsonElement blocks,
    @Nullable MessageMetadata metadata) {

  private static final Set<String> USER_MESSAGE_SUBTYPES =
      Set.of("file_share", "thread_broadcast", "me_message", "bot_message");

  /** A shared file. In a Slack Connect channel only {@code id} is present. */
  record SharedFile(
      String id,
      @Nullable String name,
      @Nullable String mimetype,
      long size,
      @Nullable String urlPrivate) {}

  /** An entry of {@code attachments}; it is a forwarded message if {@code isShare} is true. */
  record MessageAttachment(
      boolean isShare,
      @Nullable String authorId,
      @Nullable String authorName,
      @Nullable String text,
      @Nullable String pretext,
      @Nullable String title,
      @Nullable String fallback,
      @Nullable String fromUrl,
      @Nullable JsonElement fields,
      @Nullable JsonElement blocks,
      @Nullable List<SharedFile> files) {
    String formatContent() {
      String content =
          SlackBlocks.joinLines(
              Stream.of(
                  pretext,
                  title,
                  text,
                  SlackBlocks.formatElement(fields),
                  SlackBlocks.formatElement(blocks)));
      return content.isEmpty() ? requireNonNullElse(fallback, "") : content;
    }
  }

  record MessageMetadata(@Nullable String eventType, @Nullable Map<String, Object> eventPayload) {
    /** Slack has no idempotency keys, so a message includes its key as metadata for a lookup. */
    static MessageMetadata ofKey(String key) {
      return new MessageMetadata("laneway_message", Map.of("key", key));
    }

    String toJson() {
      return SlackApiClient.GSON.toJson(this);
    }
  }

  /**
   * Returns true if a user or bot posted this message, and false for a system message such as a
   * join or pin.
   */
  boolean isUserMessage() {
    return (subtype == null || USER_MESSAGE_SUBTYPES.contains(subtype)) && !getAuthorId().isEmpty();
  }

  String getAuthorId() {
    return requireNonNullElse(user, requireNonNullElse(botId, ""));
  }

  /**
   * Returns the mrkdwn outside {@code text}: blocks, and attachments other than forwards and link
   * previews.
   */
  String formatExtraContent() {
    String blockText =
        getTextOrEmpty().isEmpty()
            ? SlackBlocks.formatElement(blocks)
            : SlackBlocks.formatExceptRichText(blocks);
    return SlackBlocks.joinLines(
        Stream.concat(
            Stream.of(blockText).filter(content -> !content.equals(text)),
            requireNonNullElse(attachments, List.<MessageAttachment>of()).stream()
                .filter(attachment -> !attachment.isShare() && attachment.fromUrl() == null)
                .map(MessageAttachment::formatContent)));
  }

  String getTextOrEmpty() {
    return requireNonNullElse(text, "");
  }

  /**
   * Returns the ts of the thread root, or null if this is not a reply. A root's {@code thread_ts}
   * equals its own ts.
   */
  @Nullable String getThreadRootTs() {
    return ts.equals(threadTs) ? null : threadTs;
  }
}
