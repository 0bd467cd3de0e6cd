package dev.laneway.pipeline.outage;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.PipelineListeners;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.config.Durations;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.queue.Batch;
import dev.laneway.queue.Dispatcher;
import dev.laneway.queue.Message;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.ProcessingState;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;

/**
 * Suspends runs that have no available provider, resumes them when a breaker closes or needs a
 * probe, notifies their senders once, and fails them after the retry window.
 *
 * <p>Suspended messages are stored as queued, so a restart simply runs them again. Their stored
 * {@code suspendedMillis} counts only the time in which a gateway was running.
 */
public final class SuspensionManager {
  private static final long POLL_INTERVAL_MILLIS = 250;
  private static final long NOTICE_DELAY_MILLIS = 30_000;

  /** Bounds how much suspended time a crash can leave unrecorded. */
  private static final long CHECKPOINT_INTERVAL_MILLIS = 60_000;

  /** The time that a resumed run gets to begin its probe before another one is resumed. */
  private static final long PROBE_START_TIMEOUT_MILLIS = 2000;

  /** The maximum time after its retry window for which a message waits for its last attempt. */
  private static final long LAST_ATTEMPT_TIMEOUT_MILLIS = 60_000;

  /** Probes rotate, so a request that causes its own failures cannot starve the others. */
  private static final Comparator<Suspension> PROBE_ORDER =
      Comparator.comparing((Suspension suspension) -> !suspension.isAwaitingLastAttempt())
          .thenComparingLong(Suspension::getLastFailureMillis);

  private final TransactionLoop loop;
  private final Dispatcher<MessageGroup> dispatcher;
  private final SessionCache sessions;
  private final MessageLifecycle lifecycle;
  private final CircuitBreakers breakers;
  private final PipelineListeners listeners;
  private final Supplier<PipelineSettings> settings;

  /** In order of first suspension, which is the order in which they are resumed. */
  private final Map<String, Suspension> suspensionsBySession = new LinkedHashMap<>();

  private final Map<CircuitBreaker, Long> probeDeadlines = new HashMap<>();
  private boolean pollScheduled;

  public SuspensionManager(
      TransactionLoop loop,
      Dispatcher<MessageGroup> dispatcher,
      SessionCache sessions,
      MessageLifecycle lifecycle,
      CircuitBreakers breakers,
      PipelineListeners listeners,
      Supplier<PipelineSettings> settings) {
    this.loop = loop;
    this.dispatcher = dispatcher;
    this.sessions = sessions;
    this.lifecycle = lifecycle;
    this.breakers = breakers;
    this.listeners = listeners;
    this.settings = settings;
  }

  /** Creates the tracker for the provider calls of a run that {@code lead} starts. */
  public ProviderCallTracker createTracker(MessageGroup lead) {
    return new ProviderCallTracker(
        breakers,
        loop.timers(),
        lead.session().key(),
        findSuspension(lead).filter(Suspension::isSuspect).isPresent());
  }

  /**
   * Records that {@code groups}, the unanswered messages of a run, are suspended in the dispatcher.
   *
   * @param failure the error that is reported to the sender and operators if the messages finally
   *     fail
   */
  public void recordSuspension(
      Transaction transaction,
      List<MessageGroup> groups,
      ProviderCallTracker calls,
      AgentException failure) {
    if (groups.isEmpty()) {
      return;
    }
    MessageGroup lead = groups.getFirst();
    Session session = lead.session();
    ProviderCallTracker.Blockage blockage =
        calls.getBlockage(
            "agent " + SessionKey.parse(session.key()).map(SessionKey::agentId).orElse(""),
            failure.getDetail());
    Suspension suspension =
        findSuspension(lead)
            .filter(_ -> !blockage.madeProgress())
            .orElseGet(() -> new Suspension(session, lead.number(), blockage.sinceMillis()));
    suspension.recordAttempt(
        blockage, String.valueOf(failure.getMessage()), failure.getDetail(), loop.timers().now());
    suspensionsBySession.put(session.key(), suspension);
    blockage.failedCalls().forEach(call -> probeDeadlines.remove(call.breaker()));
    for (MessageGroup group : groups) {
      lifecycle.updateState(transaction, group, ProcessingState::suspend);
      listeners.onMessageSuspended(transaction, group.first(), suspension.getError());
    }
    schedulePoll();
  }

  /** Removes the suspension of a session that has no more messages in the dispatcher. */
  public void onSessionIdle(String sessionKey) {
    suspensionsBySession.remove(sessionKey);
  }

  /**
   * Returns true if unloading {@code session} would lose the failure counts of a message that is
   * being retried.
   */
  public boolean hasRetryState(Session session) {
    Suspension suspension = suspensionsBySession.get(session.key());
    return suspension != null
        && suspension.getFailedAttemptCount() > 0
        && session.findGroup(suspension.leadNumber).isPresent();
  }

  /** Returns the number of sessions that wait for a provider. */
  public int getSuspendedCount() {
    return (int)
        suspensionsBySession.values().stream().filter(suspension -> suspension.waiting).count();
  }

  @SuppressWarnings("ReferenceEquality") // A reloaded session is a new instance.
  private Optional<Suspension> findSuspension(MessageGroup lead) {
    return Optional.ofNullable(suspensionsBySession.get(lead.session().key()))
        .filter(suspension ->
            suspension.session == lead.session() && suspension.leadNumber == lead.number());
  }

  private void schedulePoll() {
    if (!pollScheduled) {
      pollScheduled = true;
      loop.timers()
          .schedule(POLL_INTERVAL_MILLIS, () -> pollSuspensions(loop.currentTransaction()));
    }
  }

  private void pollSuspensions(Transaction transaction) {
    pollScheduled = false;
    List<Suspension> waiting =
        suspensionsBySession.values().stream().filter(suspension -> suspension.waiting).toList();
    if (waiting.isEmpty()) {
      probeDeadlines.clear();
      return;
    }
    schedulePoll();
    long now = loop.timers().now();
    SequencedMap<CircuitBreaker, Suspension> probeCandidates = new LinkedHashMap<>();
    for (Suspension suspension : waiting) {
      if (!updateWaitingTime(transaction, suspension)) {
        continue;
      }
      for (CircuitBreaker breaker : suspension.listAwaitedBreakers(now)) {
        if (suspension.isAwaitingLastAttempt()) {
          breaker.skipBackoff();
        }
        switch (breakers.getAdmission(breaker, suspension.session.key())) {
          case CLOSED -> resume(suspension);
          case PROBE_DUE ->
              probeCandidates.merge(breaker, suspension, BinaryOperator.minBy(PROBE_ORDER));
          case BLOCKED -> probeDeadlines.remove(breaker);
        }
      }
    }
    probeCandidates.forEach((breaker, suspension) -> {
      if (now >= probeDeadlines.getOrDefault(breaker, now)) {
        probeDeadlines.put(breaker, now + PROBE_START_TIMEOUT_MILLIS);
        resume(suspension);
      }
    });
  }

  /**
   * Sends the notice, stores the elapsed time or fails the messages, as due. Returns true if they
   * still wait.
   */
  private boolean updateWaitingTime(Transaction transaction, Suspension suspension) {
    Session session = suspension.session;
    List<MessageGroup> groups =
        session.isDiscarded()
            ? List.of()
            : dispatcher.listSuspended(session.key()).stream().map(Message::payload).toList();
    if (groups.isEmpty()) {
      resume(suspension);
      return false;
    }
    long storedMillis = groups.getFirst().state().suspendedMillis();
    long unstoredMillis = loop.timers().now() - suspension.accountedUntilMillis;
    Duration retryWindow =
        settings
            .get()
            .findAgent(session.key())
            .map(AgentDefinition::retryWindow)
            .orElse(Duration.ZERO);
    if (suspension.isCausedByRequest()) {
      failMessages(
          transaction,
          suspension,
          "This request failed %d times while the provider was otherwise available."
              .formatted(suspension.getFailedAttemptCount()));
      return false;
    }
    long overdueMillis = storedMillis + unstoredMillis - retryWindow.toMillis();
    if (overdueMillis >= Math.min(retryWindow.toMillis(), LAST_ATTEMPT_TIMEOUT_MILLIS)
        || (overdueMillis >= 0
            && !suspension.requestLastAttempt(loop.timers().now() - overdueMillis))) {
      failMessages(
          transaction,
          suspension,
          "The provider did not recover within agents.defaults.retryWindow (%s)."
              .formatted(Durations.format(retryWindow)));
      return false;
    }
    boolean isNoticeDue =
        storedMillis < NOTICE_DELAY_MILLIS && storedMillis + unstoredMillis >= NOTICE_DELAY_MILLIS;
    if (isNoticeDue || unstoredMillis >= CHECKPOINT_INTERVAL_MILLIS) {
      sessions.touch(transaction, session);
      suspension.accountedUntilMillis += unstoredMillis;
      groups.forEach(group ->
          lifecycle.updateState(
              transaction, group, state -> state.addSuspendedMillis(unstoredMillis)));
      lifecycle.stopTyping(transaction, session);
      if (isNoticeDue) {
        lifecycle.sendNotice(
            transaction,
            groups.getFirst(),
            "The model is unavailable right now. Your message is saved and will be answered when it"
                + " is back.");
      }
    }
    return true;
  }

  private void resume(Suspension suspension) {
    if (suspension.waiting) {
      suspension.waiting = false;
      dispatcher.resumeSuspended(suspension.session.key());
    }
  }

  private void failMessages(Transaction transaction, Suspension suspension, String explanation) {
    Session session = suspension.session;
    sessions.touch(transaction, session);
    suspensionsBySession.remove(session.key());
    // The outcomes are recorded first, so that their notice precedes the next run's output.
    lifecycle.end(
        transaction,
        new Batch<>(List.of(), dispatcher.listSuspended(session.key())),
        OutcomeRecord.ofFailure(suspension.getReason(), explanation + " " + suspension.getError()));
    dispatcher.removeSuspended(session.key());
  }
}
