package dev.laneway.queue;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of one session. The design comment in {@link Dispatcher} has its states and
 * invariants.
 */
final class SessionQueue<P> {
  /** The state of a session that has pending messages and no run. */
  private sealed interface WaitState {}

  private record Debouncing(long startMillis, long deadlineMillis, Timers.Timer timer)
      implements WaitState {}

  private record AwaitingPermits(long startMillis, List<String> laneNames, Object fairnessKey)
      implements WaitState {}

  private record Suspended() implements WaitState {}

  final String key;
  final Backlog<P> backlog;
  private final Dispatcher<P> dispatcher;

  /** Between dispatcher calls, exactly one of {@code waitState} and {@link #run} is non-null. */
  private @Nullable WaitState waitState;

  private @Nullable Run<P> run;
  private LaneScheduler.@Nullable PermitRequest permitRequest;

  /** False until a steering message arrives, so that other modes start a run in constant time. */
  private boolean mayContainSteers;

  SessionQueue(String key, Dispatcher<P> dispatcher) {
    this.key = key;
    this.dispatcher = dispatcher;
    this.backlog = new Backlog<>(key, dispatcher);
  }

  @Nullable Run<P> getActiveRun() {
    return run != null && run.isActive() ? run : null;
  }

  /** Returns the time since the debounce deadline, which is positive if its timer has not fired. */
  long getOverdueMillis() {
    return waitState instanceof Debouncing debouncing
        ? dispatcher.getNowMillis() - debouncing.deadlineMillis()
        : 0;
  }

  void submitMessage(Message<P> message) {
    QueueEntry<P> entry = createEntry(message);
    entry.startDebounce(dispatcher.getNowMillis());
    Run<P> activeRun = getActiveRun();
    QueueEntry<P> previousHead = backlog.peekFirst();
    entry.skipsDebounce = previousHead == null && activeRun == null;
    if (entry.getMode() == Mode.INTERRUPT) {
      submitInterrupt(entry);
    } else if (backlog.offer(entry) && activeRun != null && activeRun.steering.isEligible(entry)) {
      activeRun.steering.scheduleNotification(activeRun);
    }
    // A permit request stays valid while the head of the backlog is unchanged.
    if (!(waitState instanceof AwaitingPermits) || backlog.peekFirst() != previousHead) {
      advanceState();
    }
    reportWait(entry);
  }

  void restoreMessages(
      List<Message<P>> messages,
      Predicate<Message<P>> isSummarized,
      Predicate<Message<P>> wasInRun,
      Predicate<Message<P>> isSuspended) {
    for (Message<P> message : messages) {
      QueueEntry<P> entry = createEntry(message);
      entry.summarized = isSummarized.test(message);
      entry.requeued = wasInRun.test(message);
      entry.suspended = isSuspended.test(message);
      backlog.addLast(entry);
    }
    advanceState();
  }

  private QueueEntry<P> createEntry(Message<P> message) {
    QueueEntry<P> entry = new QueueEntry<>(message);
    mayContainSteers |= entry.getMode() == Mode.STEER;
    return entry;
  }

  private void submitInterrupt(QueueEntry<P> entry) {
    Authority authority = entry.message.authority();
    Run<P> activeRun = getActiveRun();
    if (activeRun != null && !authority.covers(getRunOwner(activeRun))) {
      backlog.offer(entry);
      return;
    }
    boolean runsNext =
        activeRun != null || backlog.isEmpty() || entry.hasAuthorityOver(backlog.getFirst());
    if (activeRun != null) {
      abortRun(activeRun, Cause.INTERRUPTED, authority.sender(), entry::hasAuthorityOver);
    }
    for (QueueEntry<P> displaced : backlog.findAll(entry::hasAuthorityOver)) {
      backlog.dropEntry(displaced, Cause.INTERRUPTED, authority.sender());
    }
    if (runsNext) {
      entry.skipsDebounce = true;
      backlog.addFirst(entry);
    } else {
      backlog.offer(entry);
    }
  }

  StopResult<P> cancelAll(Authority authority) {
    Predicate<QueueEntry<P>> isAuthorized = entry -> authority.covers(entry.message.sender());
    Run<P> activeRun = getActiveRun();
    boolean abortsRun = activeRun != null && authority.covers(getRunOwner(activeRun));
    List<Message<P>> cancelled = new ArrayList<>();
    for (QueueEntry<P> entry : backlog.findAll(isAuthorized)) {
      if (abortsRun || !entry.taken) {
        cancelled.add(backlog.dropEntry(entry, Cause.STOPPED, authority.sender()));
      }
    }
    if (activeRun != null && abortsRun) {
      cancelled.addAll(abortRun(activeRun, Cause.STOPPED, authority.sender(), isAuthorized));
    }
    boolean denied = getActiveRun() != null || !backlog.isEmpty();
    advanceState();
    return new StopResult<>(cancelled, abortsRun, denied);
  }

  StopResult<P> cancelMessage(Predicate<QueueEntry<P>> isTarget, Authority authority) {
    QueueEntry<P> queued = backlog.findFirst(isTarget).orElse(null);
    if (queued != null && !queued.taken) {
      if (!authority.covers(queued.message.sender())) {
        return StopResult.empty(true);
      }
      backlog.dropEntry(queued, Cause.STOPPED, authority.sender());
      advanceState();
      return new StopResult<>(List.of(queued.message), false, false);
    }
    Run<P> activeRun = getActiveRun();
    if (activeRun == null) {
      return StopResult.empty(false);
    }
    QueueEntry<P> target =
        queued != null
            ? queued
            : activeRun.unanswered.stream().filter(isTarget).findFirst().orElse(null);
    if (target == null) {
      return StopResult.empty(false);
    }
    String owner = getRunOwner(activeRun);
    if (!authority.covers(owner) || !authority.covers(target.message.sender())) {
      return StopResult.empty(true);
    }
    List<Message<P>> cancelled = new ArrayList<>();
    if (queued != null) {
      cancelled.add(backlog.dropEntry(queued, Cause.STOPPED, authority.sender()));
    }
    Predicate<QueueEntry<P>> shouldRemove =
        isTarget.or(entry -> entry.message.sender().equals(owner));
    cancelled.addAll(abortRun(activeRun, Cause.STOPPED, authority.sender(), shouldRemove));
    return new StopResult<>(cancelled, true, false);
  }

  void evictMessages() {
    Run<P> activeRun = getActiveRun();
    if (activeRun != null) {
      activeRun.unanswered.clear();
      failRun(activeRun, Cause.EVICTED);
    }
    backlog.clear();
    advanceState();
  }

  /** Returns the sender of the run's oldest unanswered message, or else of its first message. */
  private String getRunOwner(Run<P> activeRun) {
    return activeRun.unanswered.stream()
        .findFirst()
        .or(() -> backlog.findFirst(entry -> entry.taken))
        .map(entry -> entry.message)
        .orElse(activeRun.firstMessage)
        .sender();
  }

  /** Aborts {@code activeRun} and removes all its messages. The backlog is unchanged. */
  void failRun(Run<P> activeRun, Cause cause) {
    abortRun(activeRun, cause, "", _ -> true);
  }

  /**
   * Aborts {@code activeRun}. Removes and returns its messages that match {@code shouldRemove}, and
   * requeues the others at the head of the backlog.
   */
  private List<Message<P>> abortRun(
      Run<P> activeRun, Cause cause, String actor, Predicate<QueueEntry<P>> shouldRemove) {
    if (activeRun.state == Run.State.REJOINING) {
      releasePermits();
    }
    activeRun.deactivate(Run.State.ABORTING);
    activeRun.deadlineTimer =
        dispatcher.scheduleTask(
            dispatcher.getOptions().abortGrace().toMillis(),
            () -> dispatcher.abandonRun(activeRun));
    dispatcher.emitEffect(new Effect.Abort<>(activeRun, cause));
    List<Message<P>> removed = new ArrayList<>();
    List<QueueEntry<P>> requeued = new ArrayList<>();
    for (QueueEntry<P> entry : activeRun.unanswered) {
      if (shouldRemove.test(entry)) {
        removed.add(entry.message);
        dispatcher.emitEffect(new Effect.Removed<>(key, entry.message, cause, actor));
      } else {
        requeued.add(entry);
        entry.requeued = true;
        entry.suspended = false;
        dispatcher.emitEffect(new Effect.Requeued<>(key, entry.message));
      }
    }
    activeRun.unanswered.clear();
    requeued.reversed().forEach(backlog::addFirst);
    return removed;
  }

  /** Moves a session without a run to its next state: debouncing, awaiting permits or idle. */
  void advanceState() {
    if (run != null) {
      return;
    }
    if (waitState instanceof AwaitingPermits awaiting) {
      if (!backlog.isEmpty()
          && !backlog.getFirst().suspended
          && awaiting.laneNames().equals(getNextLaneNames())
          && awaiting.fairnessKey().equals(getNextFairnessKey())) {
        reportWait(backlog.getFirst());
        return;
      }
      releasePermits();
    } else if (waitState instanceof Debouncing debouncing) {
      debouncing.timer().cancel();
    }
    if (backlog.isEmpty()) {
      waitState = null;
      dispatcher.removeSession(this);
      return;
    }
    reportWait(backlog.getFirst());
    if (backlog.getFirst().suspended) {
      waitState = new Suspended();
    } else if (!tryDebounce()) {
      var awaiting =
          new AwaitingPermits(dispatcher.getNowMillis(), getNextLaneNames(), getNextFairnessKey());
      waitState = awaiting;
      acquirePermits(
          new LaneScheduler.PermitRequest(
              key, awaiting.laneNames(), awaiting.fairnessKey(), false, () -> startRun(awaiting)));
    }
  }

  /** Starts or extends the debounce timer. Returns false if the deadline has already passed. */
  private boolean tryDebounce() {
    if (backlog.getFirst().skipsDebounce) {
      return false;
    }
    long now = dispatcher.getNowMillis();
    long startMillis = waitState instanceof Debouncing debouncing ? debouncing.startMillis() : now;
    long deadline = backlog.getLast().getDebounceDeadline(backlog.getFirst(), startMillis);
    if (deadline <= now) {
      return false;
    }
    Timers.Timer timer = dispatcher.scheduleTask(deadline - now, this::advanceState);
    waitState = new Debouncing(startMillis, deadline, timer);
    return true;
  }

  private List<String> getNextLaneNames() {
    return backlog.getFirst().message.run().lanes();
  }

  private Object getNextFairnessKey() {
    return dispatcher.hooks.getFairnessKey(backlog.getFirst().message);
  }

  /**
   * Reports why {@code entry} waits, once the current call is complete, if it is then still at an
   * end.
   */
  private void reportWait(QueueEntry<P> entry) {
    dispatcher.emitCallback(() -> {
      if (!backlog.isEmpty() && (backlog.getFirst() == entry || backlog.getLast() == entry)) {
        findWaitReason(entry)
            .filter(reason -> !reason.equals(entry.reportedWaitReason))
            .ifPresent(reason -> {
              entry.reportedWaitReason = reason;
              dispatcher.hooks.onWait(entry.message, reason);
            });
      }
    });
  }

  private Optional<WaitReason> findWaitReason(QueueEntry<P> entry) {
    return switch (waitState) {
      case null -> Optional.of(new WaitReason.ActiveRun());
      case Suspended _ -> Optional.of(new WaitReason.Suspended());
      case Debouncing _ -> Optional.of(new WaitReason.Debounce());
      case AwaitingPermits _ when backlog.getFirst() != entry ->
          Optional.of(new WaitReason.EarlierMessages());
      case AwaitingPermits _ ->
          requireNonNull(permitRequest).findAwaitedLane().map(WaitReason.LaneFull::new);
    };
  }

  private void startRun(AwaitingPermits awaiting) {
    Run<P> newRun = new Run<>(dispatcher, this, backlog.removeNextTurn());
    waitState = null;
    run = newRun;
    Duration timeout = newRun.firstMessage.run().timeout();
    if (timeout != null) {
      newRun.deadlineTimer =
          dispatcher.scheduleTask(timeout.toMillis(), () -> failRun(newRun, Cause.TIMED_OUT));
    }
    long waitedMillis = dispatcher.getNowMillis() - awaiting.startMillis();
    int depth =
        awaiting.laneNames().isEmpty() ? 0 : dispatcher.depth(awaiting.laneNames().getLast());
    dispatcher.emitEffect(new Effect.Start<>(newRun, waitedMillis, depth));
    if (mayContainSteers) {
      newRun.steering.scheduleNotification(newRun);
    }
  }

  void releasePermitsToAwait(Run<P> activeRun, String awaitedSession) {
    activeRun.state = Run.State.AWAITING;
    activeRun.awaitedSession = awaitedSession;
    activeRun.clock.pause();
    releasePermits();
  }

  void reacquirePermits(Run<P> awaitingRun) {
    awaitingRun.state = Run.State.REJOINING;
    awaitingRun.awaitedSession = null;
    Runnable onGranted =
        () -> {
          awaitingRun.state = Run.State.RUNNING;
          awaitingRun.clock.resume();
          dispatcher.emitEffect(new Effect.Rejoined<>(awaitingRun));
        };
    acquirePermits(
        new LaneScheduler.PermitRequest(
            key, awaitingRun.firstMessage.run().lanes(), key, true, onGranted));
  }

  /** Ends {@code finishedRun}, releases its permits and schedules the next turn. */
  void finishRun(Run<P> finishedRun) {
    finishedRun.deactivate(Run.State.ENDED);
    run = null;
    releasePermits();
    advanceState();
  }

  /** Moves the run's unanswered messages to the front of the backlog, as suspended entries. */
  void suspendMessages(Run<P> activeRun) {
    for (QueueEntry<P> entry : activeRun.unanswered.reversed()) {
      entry.requeued = true;
      entry.suspended = true;
      entry.skipsDebounce = true;
      backlog.addFirst(entry);
    }
    activeRun.unanswered.clear();
  }

  void abortStalledRun(Run<P> activeRun) {
    if (activeRun.suspendsOnStall()) {
      suspendMessages(activeRun);
    }
    failRun(activeRun, Cause.STALLED);
  }

  List<QueueEntry<P>> findSuspended() {
    return backlog.findAll(entry -> entry.suspended && !entry.taken);
  }

  void resumeSuspended() {
    backlog.findAll(entry -> entry.suspended).forEach(entry -> entry.suspended = false);
    advanceState();
  }

  Batch<P> removeSuspended() {
    List<QueueEntry<P>> entries = findSuspended();
    entries.forEach(backlog::remove);
    resumeSuspended();
    return Batch.copyOf(entries);
  }

  void offerPermit() {
    if (waitState instanceof AwaitingPermits) {
      dispatcher.laneScheduler.offerPermit(requireNonNull(permitRequest));
    }
  }

  private void acquirePermits(LaneScheduler.PermitRequest request) {
    permitRequest = request;
    dispatcher.laneScheduler.acquirePermits(request);
  }

  private void releasePermits() {
    if (permitRequest != null) {
      dispatcher.laneScheduler.releasePermits(permitRequest);
      permitRequest = null;
    }
  }
}
