package dev.laneway.queue;

import org.jspecify.annotations.Nullable;

/** A message and its mutable state within a session. Entries are compared by identity. */
final class QueueEntry<P> {
  private static final long NO_DEADLINE = Long.MIN_VALUE;

  /** The maximum total delay from continuous arrivals, as a multiple of the debounce interval. */
  private static final int MAX_DEBOUNCE_INTERVALS = 10;

  final Message<P> message;

  /** True if the message arrived at an idle session or interrupted a run. */
  boolean skipsDebounce;

  /** True if the message overflowed into the summary. */
  boolean summarized;

  /** True if the message reached the model in an aborted run. It cannot be evicted. */
  boolean requeued;

  /** True if the active run has taken the message for steering and not yet consumed it. */
  boolean taken;

  /** True if the message cannot start a run until its session is resumed. */
  boolean suspended;

  @Nullable WaitReason reportedWaitReason;

  private long debounceStartMillis = NO_DEADLINE;

  QueueEntry(Message<P> message) {
    this.message = message;
  }

  Mode getMode() {
    return message.settings().mode();
  }

  /** Returns true unless the model has received this message or may be receiving it. */
  boolean isEvictable() {
    return !taken && !requeued;
  }

  /** Returns true if this message's sender may cancel or displace {@code other}. */
  boolean hasAuthorityOver(QueueEntry<?> other) {
    return message.authority().covers(other.message.sender());
  }

  void startDebounce(long nowMillis) {
    if (getDebounceMillis() > 0) {
      debounceStartMillis = nowMillis;
    }
  }

  /**
   * Returns the debounce deadline of a queue in which this is the newest entry. A sender without
   * authority over {@code oldest} cannot delay it by more than its own debounce interval.
   *
   * @param readyAtMillis when {@code oldest} could have been dispatched without debouncing
   */
  long getDebounceDeadline(QueueEntry<?> oldest, long readyAtMillis) {
    if (debounceStartMillis == NO_DEADLINE) {
      return NO_DEADLINE;
    }
    long intervalMillis =
        hasAuthorityOver(oldest)
            ? getDebounceMillis()
            : Math.min(getDebounceMillis(), oldest.getDebounceMillis());
    return Math.min(
        debounceStartMillis + intervalMillis,
        readyAtMillis + MAX_DEBOUNCE_INTERVALS * intervalMillis);
  }

  private long getDebounceMillis() {
    return message.settings().debounce().toMillis();
  }
}
