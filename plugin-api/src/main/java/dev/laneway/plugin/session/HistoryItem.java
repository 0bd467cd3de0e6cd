package dev.laneway.plugin.session;

import java.time.Instant;

/**
 * A history entry with its index and timestamp.
 *
 * @param position the 1-based index, without gaps
 */
public record HistoryItem(long position, Instant at, Entry entry) {}
