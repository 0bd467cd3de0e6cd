package dev.laneway.store.model;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.session.Phase;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The stored processing state of a message.
 *
 * @param groupNumber the number of the first fragment of its paste, album or burst; 0 for the first
 *     fragment
 * @param attemptCount the number of its runs since its last progress that are active or were
 *     interrupted by a crash
 * @param inHistory true if it has been appended to the history
 * @param startedAt when it first entered a run
 * @param steered true if it entered that run as a steer
 * @param outcome non-null exactly when the phase is {@link Phase#ENDED}
 * @param endedAt when the outcome was recorded; null if there is none
 * @param answerMessageNumber the number of the message under which its answer was sent; 0 if none
 * @param suspendedMillis the gateway uptime for which it has waited for a provider; positive once
 *     it has been suspended
 */
public record ProcessingState(
    Phase phase,
    long groupNumber,
    int attemptCount,
    boolean inHistory,
    @Nullable Instant startedAt,
    boolean steered,
    @Nullable OutcomeRecord outcome,
    @Nullable Instant endedAt,
    long answerMessageNumber,
    long suspendedMillis) {

  public static ProcessingState initial(Phase phase) {
    return new ProcessingState(phase, 0, 0, false, null, false, null, null, 0, 0);
  }

  /**
   * Returns true if the message is in a run. For a summarized message, the row only records that it
   * has been in one.
   */
  public boolean isInRun() {
    return phase == Phase.RUNNING || phase == Phase.STEERED || (phase == Phase.FOLDED && inHistory);
  }

  public ProcessingState withPhase(Phase phase) {
    return new ProcessingState(
        phase,
        groupNumber,
        attemptCount,
        inHistory,
        startedAt,
        steered,
        outcome,
        endedAt,
        answerMessageNumber,
        suspendedMillis);
  }

  public ProcessingState withGroupNumber(long firstNumber) {
    return new ProcessingState(
        phase,
        firstNumber,
        attemptCount,
        inHistory,
        startedAt,
        steered,
        outcome,
        endedAt,
        answerMessageNumber,
        suspendedMillis);
  }

  public ProcessingState enterRun(Instant now, boolean asSteer) {
    return new ProcessingState(
        unlessSummarized(asSteer ? Phase.STEERED : Phase.RUNNING),
        groupNumber,
        attemptCount + 1,
        true,
        requireNonNullElse(startedAt, now),
        asSteer,
        null,
        null,
        0,
        suspendedMillis);
  }

  /** Requeues the message without counting the current attempt. */
  public ProcessingState requeueWithoutAttempt() {
    return new ProcessingState(
        unlessSummarized(Phase.QUEUED),
        groupNumber,
        Math.max(0, attemptCount - 1),
        inHistory,
        startedAt,
        steered,
        null,
        null,
        0,
        suspendedMillis);
  }

  /**
   * Requeues the message after another sender stopped its run. It is appended to the history again.
   */
  public ProcessingState requeueAsNew() {
    return new ProcessingState(
        unlessSummarized(Phase.QUEUED),
        groupNumber,
        0,
        false,
        startedAt,
        steered,
        null,
        null,
        0,
        suspendedMillis);
  }

  /** Requeues the message after a crash. The interrupted attempt counts. */
  public ProcessingState requeueAfterCrash() {
    return withPhase(unlessSummarized(Phase.QUEUED));
  }

  /**
   * A summarized message keeps its phase while the summary runs, because the phase determines its
   * outcome.
   */
  private Phase unlessSummarized(Phase next) {
    return phase == Phase.FOLDED ? phase : next;
  }

  /** Returns the initial state of a retry, which has no outcome and no attempts. */
  public ProcessingState reopen(boolean stillInHistory) {
    return new ProcessingState(
        Phase.QUEUED, groupNumber, 0, stillInHistory, null, false, null, null, 0, 0);
  }

  public ProcessingState withOutcome(
      OutcomeRecord outcome, Instant endedAt, long answerMessageNumber) {
    return new ProcessingState(
        Phase.ENDED,
        groupNumber,
        attemptCount,
        inHistory,
        startedAt,
        steered,
        outcome,
        endedAt,
        answerMessageNumber,
        suspendedMillis);
  }

  /** Requeues the message to wait for a provider, without counting the current attempt. */
  public ProcessingState suspend() {
    return requeueWithoutAttempt().addSuspendedMillis(suspendedMillis == 0 ? 1 : 0);
  }

  public ProcessingState addSuspendedMillis(long millis) {
    return withCounters(attemptCount, suspendedMillis + millis);
  }

  /**
   * Records that the run has committed progress, so that neither earlier crashes nor the next one
   * count.
   */
  public ProcessingState withProgress() {
    return withCounters(0, suspendedMillis);
  }

  /**
   * Uncounts one interrupted attempt, if there is one. The phase of a summarized message does not
   * show whether its latest attempt is active, so that one is treated as interrupted.
   */
  public ProcessingState refundAttempt() {
    int activeCount = phase == Phase.RUNNING || phase == Phase.STEERED ? 1 : 0;
    return attemptCount > activeCount ? withCounters(attemptCount - 1, suspendedMillis) : this;
  }

  private ProcessingState withCounters(int attemptCount, long suspendedMillis) {
    return new ProcessingState(
        phase,
        groupNumber,
        attemptCount,
        inHistory,
        startedAt,
        steered,
        outcome,
        endedAt,
        answerMessageNumber,
        suspendedMillis);
  }
}
