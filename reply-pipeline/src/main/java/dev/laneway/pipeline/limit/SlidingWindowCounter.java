package dev.laneway.pipeline.limit;

import java.util.TreeMap;

/** Counts events by their own timestamps, which may arrive in any order. Its size is bounded. */
public final class SlidingWindowCounter {
  private static final long WINDOW_SECONDS = 60;
  private static final int MAX_TRACKED_SECONDS = 256;

  private final TreeMap<Long, Integer> countBySecond = new TreeMap<>();

  /**
   * Returns the event count of the minute before or after {@code epochSecond}, whichever is larger.
   */
  public int countAround(long epochSecond) {
    return Math.max(
        countMinuteFrom(epochSecond - WINDOW_SECONDS + 1), countMinuteFrom(epochSecond));
  }

  private int countMinuteFrom(long epochSecond) {
    return countBySecond.subMap(epochSecond, epochSecond + WINDOW_SECONDS).values().stream()
        .mapToInt(Integer::intValue)
        .sum();
  }

  /** Adds an event. At the size limit, this evicts the second that is farthest from it. */
  public void add(long epochSecond) {
    countBySecond.merge(epochSecond, 1, Integer::sum);
    if (countBySecond.size() > MAX_TRACKED_SECONDS) {
      long first = countBySecond.firstKey();
      long last = countBySecond.lastKey();
      countBySecond.remove(epochSecond - first > last - epochSecond ? first : last);
    }
  }

  public void remove(long epochSecond) {
    countBySecond.computeIfPresent(epochSecond, (_, count) -> count == 1 ? null : count - 1);
  }
}
