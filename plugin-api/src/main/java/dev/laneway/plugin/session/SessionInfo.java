package dev.laneway.plugin.session;

import java.time.Instant;

/**
 * The summary of a session in a listing.
 *
 * @param title the first message, truncated
 * @param running true if a run is active; false while waiting for a lane permit or the debounce
 *     interval
 * @param waiting the number of pending messages
 */
public record SessionInfo(
    String key,
    String title,
    Instant updatedAt,
    boolean running,
    int waiting,
    long inputTokens,
    long outputTokens) {}
