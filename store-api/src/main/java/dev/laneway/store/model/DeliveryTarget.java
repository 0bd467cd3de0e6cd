package dev.laneway.store.model;

/**
 * The destination of a reply and the message that it answers.
 *
 * @param messageNumber the number of the answered message; 0 if that message was not stored
 * @param fromUser true if the id of {@code source} is a platform message id, which a native reply
 *     can refer to
 */
public record DeliveryTarget(
    String sessionKey, long messageNumber, MessageSource source, boolean fromUser) {
  public static DeliveryTarget of(StoredMessage message) {
    return new DeliveryTarget(
        message.sessionKey(),
        message.number(),
        message.source(),
        message.options().kind().isFromUser());
  }
}
