package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.OutboxTable.ChatKey;
import dev.laneway.support.Backoff;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a chat's head row is sent again after an unknown result. Only a send can show that
 * sends work again, so an outage is retried at a bounded interval. A row that fails while other
 * chats' sends succeed is given up early, because each retry may be a duplicate. Confined to the
 * writer thread.
 */
final class UnknownResultPolicy {
  /**
   * The limit on isolated results: those that follow a successful send to another chat, and
   * therefore point to the row itself.
   */
  private static final int MAX_ISOLATED_RESULTS = 12;

  private static final Backoff OUTAGE_BACKOFF =
      new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(30));
  private static final Backoff ISOLATED_BACKOFF =
      new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(5));

  /** The state between one unknown result and the next attempt. */
  private static final class RetryWait {
    final long rowNumber;
    final int isolatedCount;
    boolean otherSendSucceeded;

    RetryWait(long rowNumber, int isolatedCount) {
      this.rowNumber = rowNumber;
      this.isolatedCount = isolatedCount;
    }
  }

  private final ChatKey key;
  private final ChatOutboxQueue queue;
  private final SendMonitor monitor;
  private final Runnable wakeUp;
  private @Nullable RetryWait currentWait;

  UnknownResultPolicy(ChatKey key, ChatOutboxQueue queue, SendMonitor monitor, Runnable wakeUp) {
    this.key = key;
    this.queue = queue;
    this.monitor = monitor;
    this.wakeUp = wakeUp;
  }

  /**
   * Records an unknown result, which the status of {@code row} already counts.
   *
   * @return the backoff before the next attempt; empty if {@link #MAX_ISOLATED_RESULTS} is reached
   */
  Optional<Backoff> recordUnknownResult(Transaction transaction, OutboxRow row) {
    RetryWait previous =
        currentWait != null && currentWait.rowNumber == row.number()
            ? currentWait
            : new RetryWait(row.number(), 0);
    boolean isolated = previous.otherSendSucceeded;
    var next = new RetryWait(row.number(), previous.isolatedCount + (isolated ? 1 : 0));
    if (next.isolatedCount >= MAX_ISOLATED_RESULTS) {
      transaction.afterCommit(() -> currentWait = null);
      return Optional.empty();
    }
    transaction.afterCommit(() -> {
      currentWait = next;
      monitor.onNextSuccess(
          key,
          () -> {
            next.otherSendSucceeded = true;
            if (!isolated) {
              expediteRetry(next);
            }
          });
    });
    Duration delay = OUTAGE_BACKOFF.getMaxDelay(row.status().unknownResultCount());
    if (isolated) {
      delay = Collections.max(List.of(delay, ISOLATED_BACKOFF.getMaxDelay(next.isolatedCount)));
    }
    return Optional.of(new Backoff(delay, delay));
  }

  private void expediteRetry(RetryWait wait) {
    if (queue.isWaiting(wait.rowNumber)) {
      queue.resetBackoff();
    }
    wakeUp.run();
  }
}
