package dev.laneway.plugin.channel;

import dev.laneway.plugin.FileData;

/**
 * A file attached to an inbound message. Forward every media type: the gateway notifies the sender
 * of unsupported ones.
 */
public sealed interface Attachment {
  /** An attachment whose content is in the message. */
  record Inline(FileData file) implements Attachment {}

  /**
   * An attachment that is fetched with {@link Channel#download} after the message is admitted.
   *
   * @param size the declared size in bytes, or 0 if unknown
   * @param locator a channel-specific download reference; it is stored, so it must not contain a
   *     credential
   */
  record Remote(String name, String mediaType, long size, String locator) implements Attachment {}
}
