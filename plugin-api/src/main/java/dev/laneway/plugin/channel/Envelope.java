package dev.laneway.plugin.channel;

import org.jspecify.annotations.Nullable;

/**
 * The destination and options for sending one chunk.
 *
 * @param replyTo the id of the message to reply to natively, or null
 * @param idempotencyKey at most 25 alphanumeric characters, identical for every attempt to send
 *     this chunk
 * @param repeat true if an earlier attempt may have been delivered
 */
public record Envelope(
    Address address, @Nullable String replyTo, String idempotencyKey, boolean repeat) {}
