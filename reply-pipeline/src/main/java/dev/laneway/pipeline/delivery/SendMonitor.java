package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.SendHealth;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.queue.Timers;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.OutboxTable;
import dev.laneway.store.api.OutboxTable.ChatKey;
import dev.laneway.store.model.AccountId;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tracks the send results of each account. Confined to the writer thread. */
final class SendMonitor {
  /** A single failed attempt, such as one HTTP 429, is not reported. */
  private static final int MIN_FAILED_ATTEMPTS = 2;

  /** A single rejected reply usually concerns its chat, as when a user has blocked the bot. */
  private static final int MIN_REJECTED_REPLIES = 3;

  /** The replies that were rejected since the account's last successful send. */
  private record RejectionStreak(int replyCount, OutboxRow first, OutboxRow last) {}

  private final Map<AccountId, RejectionStreak> rejections = new LinkedHashMap<>();
  private final Map<AccountId, Map<String, Runnable>> successListeners = new HashMap<>();
  private final List<OutboxControl.SendListener> sendListeners = new CopyOnWriteArrayList<>();
  private final Timers timers;

  SendMonitor(Timers timers) {
    this.timers = timers;
  }

  /** Thread-safe. */
  void addListener(OutboxControl.SendListener listener) {
    sendListeners.add(listener);
  }

  long getMonotonicMillis() {
    return timers.now();
  }

  /**
   * Notifies the listeners of an attempt that began at {@code startMillis}, once its result has
   * committed.
   */
  void recordAttempt(
      Transaction transaction, OutboxRow row, long startMillis, @Nullable Failure failure) {
    Instant endedAt = transaction.now();
    Instant startedAt = endedAt.minusMillis(timers.now() - startMillis);
    for (OutboxControl.SendListener listener : sendListeners) {
      transaction.afterCommit(() -> listener.onSendAttempted(row, startedAt, endedAt, failure));
    }
  }

  /**
   * Runs {@code listener} once, after the account's next successful send. It replaces the chat's
   * previous listener.
   */
  void onNextSuccess(ChatKey chat, Runnable listener) {
    successListeners
        .computeIfAbsent(chat.account(), _ -> new LinkedHashMap<>())
        .put(chat.chat(), listener);
  }

  void recordSuccess(AccountId account) {
    rejections.remove(account);
    Map<String, Runnable> listeners = successListeners.remove(account);
    if (listeners != null) {
      listeners.values().forEach(Runnable::run);
    }
  }

  void recordRejection(OutboxRow row) {
    if (row.firstChunk()) {
      rejections.merge(
          row.account(),
          new RejectionStreak(1, row, row),
          (streak, _) -> new RejectionStreak(streak.replyCount() + 1, streak.first(), row));
    }
  }

  /** Combines the delayed rows of all nodes with the rejections that this node has seen. */
  List<SendHealth> listFailingSends(OutboxTable table) {
    Stream<OutboxRow> delayed =
        table.listDelayed().stream()
            .filter(row ->
                row.status().attemptCount() >= MIN_FAILED_ATTEMPTS
                    || row.status().lastError().equals(ChatOutboxQueue.NOT_CONNECTED_ERROR));
    Stream<OutboxRow> rejected =
        rejections.values().stream()
            .filter(streak -> streak.replyCount() >= MIN_REJECTED_REPLIES)
            .flatMap(streak -> Stream.of(streak.first(), streak.last()));
    return Stream.concat(delayed, rejected)
        .collect(Collectors.groupingBy(OutboxRow::account, LinkedHashMap::new, Collectors.toList()))
        .entrySet()
        .stream()
        .map(entry ->
            new SendHealth(
                entry.getKey(),
                Collections.min(entry.getValue(), Comparator.comparing(OutboxRow::createdAt))
                    .createdAt(),
                Collections.max(
                        entry.getValue(), Comparator.comparing(row -> row.status().updatedAt()))
                    .status()
                    .lastError(),
                table.countUnsent(entry.getKey())))
        .toList();
  }
}
