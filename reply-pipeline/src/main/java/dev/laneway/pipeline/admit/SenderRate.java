package dev.laneway.pipeline.admit;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.assemble.MessageAggregator;
import dev.laneway.pipeline.limit.SlidingWindowCounter;
import dev.laneway.pipeline.limit.TokenBucket;
import dev.laneway.store.model.MessageSource;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The message rate of one sender. A message is within the limit if it arrived slowly enough, or if
 * its platform timestamp shows that it was written slowly enough. A rollback undoes every change,
 * because the message is then processed again.
 */
final class SenderRate {
  /**
   * Timestamps admit a burst of at most this duration's messages, so false ones can at most double
   * the sustained rate.
   */
  static final Duration MAX_BACKLOG = Duration.ofHours(1);

  /**
   * What the limit needs to know about a message.
   *
   * @param sentAt the platform's timestamp, or null
   * @param album the album id; empty if none
   * @param fragmentTimeoutMillis how long a further fragment can follow; 0 if none can
   */
  record Arrival(
      MessageSource source, @Nullable Instant sentAt, String album, long fragmentTimeoutMillis) {}

  /** A paste or album. All of its fragments share the first one's result. */
  private record Aggregate(
      MessageSource.BatchingKey batchingKey,
      String album,
      long deadline,
      int fragmentCount,
      boolean allowed) {
    boolean isContinuedBy(Arrival arrival, long nowMillis) {
      return nowMillis < deadline
          && fragmentCount < MessageAggregator.MAX_FRAGMENTS
          && album.equals(arrival.album())
          && batchingKey.equals(arrival.source().toBatchingKey());
    }
  }

  private final TokenBucket arrivalBucket = new TokenBucket();
  private final TokenBucket backlogBucket = new TokenBucket();
  private final SlidingWindowCounter sentCounter = new SlidingWindowCounter();
  private @Nullable Aggregate aggregate;
  private @Nullable Aggregate committedAggregate;

  /** Counts {@code arrival} and returns true if it is within {@code perMinute}. */
  boolean tryAcquire(Transaction transaction, Arrival arrival, int perMinute, long nowMillis) {
    Aggregate previous =
        aggregate != null && aggregate.isContinuedBy(arrival, nowMillis) ? aggregate : null;
    boolean allowed =
        previous == null
            ? tryCount(transaction, arrival.sentAt(), perMinute, nowMillis)
            : previous.allowed();
    aggregate =
        new Aggregate(
            arrival.source().toBatchingKey(),
            arrival.album(),
            nowMillis + arrival.fragmentTimeoutMillis(),
            previous == null ? 1 : previous.fragmentCount() + 1,
            allowed);
    transaction.afterCommit(() -> committedAggregate = aggregate);
    transaction.onRollback(_ -> aggregate = committedAggregate);
    return allowed;
  }

  private boolean tryCount(
      Transaction transaction, @Nullable Instant sentAt, int perMinute, long nowMillis) {
    Instant pastSentAt = sentAt != null && sentAt.isBefore(transaction.now()) ? sentAt : null;
    long second = Objects.requireNonNullElse(pastSentAt, transaction.now()).getEpochSecond();
    Duration refillInterval = Duration.ofMinutes(1).dividedBy(perMinute);
    int backlogCapacity = Math.clamp(perMinute * MAX_BACKLOG.toMinutes(), 1, Integer.MAX_VALUE);
    boolean allowed =
        arrivalBucket.tryAcquire(transaction, perMinute, refillInterval, nowMillis)
            || (pastSentAt != null
                && sentCounter.countAround(second) < perMinute
                && backlogBucket.tryAcquire(
                    transaction, backlogCapacity, refillInterval, nowMillis));
    if (allowed) {
      sentCounter.add(second);
      transaction.onRollback(_ -> sentCounter.remove(second));
    }
    return allowed;
  }
}
