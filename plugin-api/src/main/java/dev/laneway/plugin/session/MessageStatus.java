package dev.laneway.plugin.session;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of a stored message.
 *
 * @param number the gateway's id, increasing in arrival order
 * @param id the platform's id; for web chat, the run id
 * @param senderId the sender as {@code <channel>:<id>}
 * @param mode the queue mode in lower case; empty for a command
 * @param outcome non-null if and only if {@code phase} is {@link Phase#ENDED}
 * @param reason the explanation of {@code outcome}; empty until the message ends
 * @param notice the gateway's own reply to the sender, such as a command's output; may be empty
 */
public record MessageStatus(
    long number,
    String sessionKey,
    String channel,
    String id,
    String senderId,
    String senderName,
    String text,
    Instant receivedAt,
    String mode,
    Phase phase,
    @Nullable Outcome outcome,
    String reason,
    String notice) {
  public MessageStatus withNotice(String notice) {
    return new MessageStatus(
        number,
        sessionKey,
        channel,
        id,
        senderId,
        senderName,
        text,
        receivedAt,
        mode,
        phase,
        outcome,
        reason,
        notice);
  }
}
