package dev.laneway.queue;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the steering messages of one run. A message stays in the backlog until it is consumed, so
 * it keeps its queue position if the run ends first.
 *
 * <pre>
 * pending ──debounce expires──▶ available ──take──▶ taken ──consume──▶ part of the run
 *    ▲                                                │
 *    └────────── requeued, or the run ends ───────────┘
 * </pre>
 */
final class SteeringState<P> {
  private final Dispatcher<P> dispatcher;
  private final Backlog<P> backlog;
  private final Message<P> firstMessage;
  private Timers.@Nullable Timer debounceTimer;
  private long debounceStartMillis;
  private boolean enabled;
  private boolean available;

  /** False until the first take, so that a run without steering never scans the backlog. */
  private boolean anyTaken;

  SteeringState(Dispatcher<P> dispatcher, Backlog<P> backlog, Message<P> firstMessage) {
    this.dispatcher = dispatcher;
    this.backlog = backlog;
    this.firstMessage = firstMessage;
    this.enabled = firstMessage.run().steering() != RunSpec.Steering.NEVER;
  }

  boolean isEligible(QueueEntry<P> entry) {
    return enabled
        && !entry.taken
        && entry.getMode() == Mode.STEER
        && firstMessage.hasSameAudience(entry.message);
  }

  /** Emits {@link Effect.SteersPending} for {@code run}, immediately or after the debounce. */
  void scheduleNotification(Run<P> run) {
    List<QueueEntry<P>> pending = backlog.findAll(this::isEligible);
    if (pending.isEmpty()) {
      return;
    }
    long now = dispatcher.getNowMillis();
    if (debounceTimer == null) {
      debounceStartMillis = now;
    }
    cancelDebounce();
    long deadline = pending.getLast().getDebounceDeadline(pending.getFirst(), debounceStartMillis);
    boolean othersAvailable = available && pending.size() > 1;
    if (firstMessage.run().steering() == RunSpec.Steering.AT_ONCE
        || othersAvailable
        || deadline <= now) {
      notifyRun(run);
    } else {
      available = false;
      debounceTimer = dispatcher.scheduleTask(deadline - now, () -> notifyRun(run));
    }
  }

  Batch<P> takeAvailable() {
    if (!available) {
      return Batch.empty();
    }
    List<QueueEntry<P>> entries = backlog.findAll(this::isEligible);
    entries.forEach(entry -> entry.taken = true);
    anyTaken = true;
    available = false;
    return Batch.copyOf(entries);
  }

  /** Removes the taken messages of {@code steers} from the backlog and returns their entries. */
  List<QueueEntry<P>> removeTaken(Batch<P> steers) {
    List<QueueEntry<P>> entries = findTaken(steers);
    for (QueueEntry<P> entry : entries) {
      entry.taken = false;
      backlog.remove(entry);
    }
    return entries;
  }

  /** Returns {@code steers} to pending and disables steering, so that none is overtaken. */
  void requeueTaken(Batch<P> steers) {
    enabled = false;
    findTaken(steers).forEach(entry -> entry.taken = false);
  }

  boolean hasUnconsumed() {
    return (available || anyTaken)
        && backlog.findFirst(entry -> entry.taken || (available && isEligible(entry))).isPresent();
  }

  /** Cancels the debounce timer and returns all unconsumed messages to pending. */
  void close() {
    cancelDebounce();
    if (anyTaken) {
      backlog.findAll(entry -> entry.taken).forEach(entry -> entry.taken = false);
    }
  }

  private void notifyRun(Run<P> run) {
    debounceTimer = null;
    available = backlog.findFirst(this::isEligible).isPresent();
    if (available) {
      dispatcher.emitEffect(new Effect.SteersPending<>(run));
    }
  }

  private List<QueueEntry<P>> findTaken(Batch<P> steers) {
    List<Message<P>> messages = steers.all();
    return backlog.findAll(entry -> entry.taken && messages.contains(entry.message));
  }

  private void cancelDebounce() {
    if (debounceTimer != null) {
      debounceTimer.cancel();
      debounceTimer = null;
    }
  }
}
