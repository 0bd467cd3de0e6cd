package dev.laneway.queue;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The pending messages of one session, oldest first, with the overflow and batching rules. */
final class Backlog<P> {
  /** The maximum size of the overflow summary. Beyond it, the oldest message is dropped. */
  static final int MAX_SUMMARIZED = 100;

  private final String session;
  private final Dispatcher<P> dispatcher;
  private final Deque<QueueEntry<P>> entries = new ArrayDeque<>(1);

  Backlog(String session, Dispatcher<P> dispatcher) {
    this.session = session;
    this.dispatcher = dispatcher;
  }

  int size() {
    return entries.size();
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  @Nullable QueueEntry<P> peekFirst() {
    return entries.peekFirst();
  }

  QueueEntry<P> getFirst() {
    return entries.getFirst();
  }

  QueueEntry<P> getLast() {
    return entries.getLast();
  }

  Optional<QueueEntry<P>> findFirst(Predicate<QueueEntry<P>> filter) {
    return entries.stream().filter(filter).findFirst();
  }

  /** Returns a snapshot of the matching entries, so the caller may remove them while iterating. */
  List<QueueEntry<P>> findAll(Predicate<QueueEntry<P>> filter) {
    return entries.stream().filter(filter).toList();
  }

  void addFirst(QueueEntry<P> entry) {
    entries.addFirst(entry);
  }

  void addLast(QueueEntry<P> entry) {
    entries.addLast(entry);
  }

  /** Appends {@code entry} subject to its cap and drop policy. Returns false if it was dropped. */
  boolean offer(QueueEntry<P> entry) {
    entries.addLast(entry);
    if (entries.size() > entry.message.settings().cap()) {
      enforceCap(entry);
      trimSummary();
    }
    return entries.peekLast() == entry;
  }

  void remove(QueueEntry<P> entry) {
    entries.remove(entry);
  }

  /** Removes {@code entry}, emits {@link Effect.Removed} and returns its message. */
  Message<P> dropEntry(QueueEntry<P> entry, Cause cause, String actor) {
    entries.remove(entry);
    dispatcher.emitEffect(new Effect.Removed<>(session, entry.message, cause, actor));
    return entry.message;
  }

  void clear() {
    entries.clear();
  }

  /** Removes the first entry and all adjacent entries that share its turn. */
  List<QueueEntry<P>> removeNextTurn() {
    List<QueueEntry<P>> turn = new ArrayList<>();
    do {
      turn.add(entries.removeFirst());
    } while (!entries.isEmpty() && isSameTurn(turn.getLast(), entries.getFirst()));
    return turn;
  }

  private static boolean isSameTurn(QueueEntry<?> previous, QueueEntry<?> next) {
    if (!previous.message.hasSameAudience(next.message)) {
      return false;
    }
    if (previous.requeued) {
      return next.requeued;
    }
    if (next.summarized) {
      return previous.summarized;
    }
    return next.getMode() == Mode.COLLECT
        && (previous.summarized || previous.getMode() == Mode.COLLECT);
  }

  /**
   * Evicts entries until the cap holds. Another sender's message is evicted only under its own cap
   * and policy; otherwise one {@code cap:1 drop:old} message could empty a group chat's queue.
   */
  private void enforceCap(QueueEntry<P> newest) {
    QueueSettings newestSettings = newest.message.settings();
    List<QueueEntry<P>> cappedEntries =
        findAll(
            entry -> !entry.summarized && entry.message.settings().cap() != QueueSettings.UNCAPPED);
    int cappedCount = cappedEntries.size();
    for (QueueEntry<P> oldest : cappedEntries) {
      QueueSettings settings =
          newestSettings.drop() == DropPolicy.NEW || newest.hasAuthorityOver(oldest)
              ? newestSettings
              : oldest.message.settings();
      if (cappedCount <= Math.max(newestSettings.cap(), settings.cap())) {
        return;
      }
      if (settings.drop() == DropPolicy.NEW) {
        dropEntry(newest, Cause.OVERFLOW_NEWEST, "");
        return;
      }
      if (!oldest.isEvictable()) {
        continue;
      }
      cappedCount--;
      if (settings.drop() == DropPolicy.OLD) {
        dropEntry(oldest, Cause.OVERFLOW_OLDEST, "");
      } else {
        oldest.summarized = true;
        dispatcher.emitEffect(new Effect.Folded<>(session, oldest.message));
      }
    }
  }

  private void trimSummary() {
    List<QueueEntry<P>> summary = findAll(entry -> entry.summarized && entry.isEvictable());
    for (int i = 0; i < summary.size() - MAX_SUMMARIZED; i++) {
      dropEntry(summary.get(i), Cause.OVERFLOW_OLDEST, "");
    }
  }
}
