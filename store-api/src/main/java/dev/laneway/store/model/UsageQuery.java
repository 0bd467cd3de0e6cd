package dev.laneway.store.model;

import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Selects and groups token usage.
 *
 * @param since the first UTC date, inclusive
 * @param until the last UTC date, inclusive
 * @param senderId null for all senders
 * @param chat a value of {@link Dimension#CHAT}; null for all chats
 */
public record UsageQuery(
    LocalDate since,
    LocalDate until,
    List<Dimension> groupBy,
    @Nullable String senderId,
    @Nullable String chat) {
  /** An attribute by which usage can be grouped. */
  public enum Dimension {
    SENDER,
    /** Its values are {@code <channel>:<chat id>}. */
    CHAT,
    CHANNEL,
    AGENT,
    MODEL,
    DAY
  }

  public UsageQuery {
    if (since.isAfter(until)) {
      throw new IllegalArgumentException("since (" + since + ") is after until (" + until + ")");
    }
    groupBy = groupBy.stream().distinct().toList();
  }
}
