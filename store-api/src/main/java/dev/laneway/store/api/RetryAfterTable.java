package dev.laneway.store.api;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The Retry-After deadlines that platforms have imposed. */
public interface RetryAfterTable {
  /** A Retry-After of {@code duration} that a call to {@code chat} received. */
  record Deadline(
      OutboxTable.ChatKey chat, boolean wholeAccount, Duration duration, Instant expiresAt) {}

  void put(Deadline deadline);

  void deleteExpired(Instant now);

  /** Returns the deadlines after {@code now}, earliest first. */
  List<Deadline> listActive(Instant now);
}
