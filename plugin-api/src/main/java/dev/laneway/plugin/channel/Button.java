package dev.laneway.plugin.channel;

/**
 * A button under an outbound message.
 *
 * @param id the value that the channel returns in {@link ButtonPress#buttonId}: at most {@link
 *     #MAX_ID_LENGTH} characters from {@code [A-Za-z0-9_-]}, unique within the account
 * @param label plain text, unique within the message. The channel shortens it to the platform's
 *     limit
 */
public record Button(String id, String label, Style style) {
  public static final int MAX_ID_LENGTH = 48;

  /** The emphasis of a button, for platforms that have colors. */
  public enum Style {
    DEFAULT,
    PRIMARY,
    DANGER
  }
}
