package dev.laneway.plugin.channel;

import java.util.Optional;

/**
 * A press on a {@link Button}. Pass {@link #toMessage} to {@link Inbox#receive}: the gateway stores
 * the press as a command from {@code sender}, with the access rules, deduplication and
 * acknowledgement of any other message. The channel need not validate {@code buttonId}.
 *
 * @param id the platform's id of this press, unique within the chat and stable across redeliveries
 * @param address the address of the message that has the button
 * @param conversation the conversation of a message that {@code sender} would write at {@code
 *     address}
 * @param sender the user who pressed the button, as verified by the platform
 * @param buttonId the {@link Button#id}
 */
public record ButtonPress(
    String id, Address address, Conversation conversation, Sender sender, String buttonId) {
  private static final String MESSAGE_ID_PREFIX = "press:";
  private static final String TEXT_PREFIX = "/press ";

  public InboundMessage toMessage() {
    return InboundMessage.text(
        MESSAGE_ID_PREFIX + id, address, conversation, sender, TEXT_PREFIX + buttonId, true);
  }

  /**
   * Returns true if {@code messageId} belongs to a press, and thus to no platform message. The
   * gateway never passes such an id as {@link Envelope#replyTo}.
   */
  public static boolean isPressId(String messageId) {
    return messageId.startsWith(MESSAGE_ID_PREFIX);
  }

  /** Returns the button id if {@code messageId} and {@code text} come from {@link #toMessage}. */
  public static Optional<String> findButtonId(String messageId, String text) {
    return isPressId(messageId) && text.startsWith(TEXT_PREFIX)
        ? Optional.of(text.substring(TEXT_PREFIX.length()))
        : Optional.empty();
  }

  /** Returns the button id if {@code message} is a result of {@link #toMessage}. */
  public static Optional<String> findButtonId(InboundMessage message) {
    return findButtonId(message.id(), message.text());
  }
}
