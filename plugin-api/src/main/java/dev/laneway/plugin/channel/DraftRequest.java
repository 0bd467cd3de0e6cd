package dev.laneway.plugin.channel;

import org.jspecify.annotations.Nullable;

/**
 * The destination of a {@link Draft}.
 *
 * @param key at most 25 alphanumeric characters, unique to the draft
 * @param inReplyTo the id of the inbound message being answered; null for a background run
 * @param senderId the platform id of that message's sender; null for a background run
 */
public record DraftRequest(
    Address address, String key, @Nullable String inReplyTo, @Nullable String senderId) {}
