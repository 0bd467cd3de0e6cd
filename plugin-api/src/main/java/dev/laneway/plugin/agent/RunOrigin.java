package dev.laneway.plugin.agent;

import org.jspecify.annotations.Nullable;

/**
 * The chat and the sender of the message that started a run.
 *
 * @param messageNumber the gateway's id of that message, which is the same in every attempt
 * @param thread the topic or thread within {@code chat}, or null
 * @param senderId {@code <channel>:<id>}
 * @param senderName the display name, which is user-controlled and untrusted
 */
public record RunOrigin(
    long messageNumber,
    String channel,
    String account,
    String chat,
    @Nullable String thread,
    boolean isGroup,
    String senderId,
    String senderName) {}
