package dev.laneway.pipeline.queue;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.PromptFormatter;
import dev.laneway.pipeline.session.Session;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.queue.Cause;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import java.util.List;
import java.util.function.Supplier;

/** Records the outcome of messages that leave the queue unanswered, and notifies their senders. */
public final class RemovalRecorder {
  private final MessageLifecycle lifecycle;

  private final Supplier<PipelineSettings> settings;

  public RemovalRecorder(MessageLifecycle lifecycle, Supplier<PipelineSettings> settings) {
    this.settings = settings;
    this.lifecycle = lifecycle;
  }

  /** Records that a full queue moved {@code group} into the overflow summary. */
  void recordSummarized(Transaction transaction, MessageGroup group) {
    lifecycle.updateState(transaction, group, state -> state.withPhase(Phase.FOLDED));
    if (markNotified(group, Phase.FOLDED)) {
      lifecycle.sendNotice(
          transaction,
          group,
          "The queue is full, so your oldest waiting messages are shortened into a summary for the agent, beginning with %s."
              .formatted(group.formatExcerpt()));
    }
  }

  void recordRemoval(Transaction transaction, MessageGroup group, Cause cause, String requesterId) {
    if ((cause == Cause.STOPPED || cause == Cause.INTERRUPTED)
        && group.kind() != ExecutionOptions.Kind.COMPACT) {
      recordStopInHistory(transaction, group, cause);
    }
    OutcomeRecord outcome = toOutcome(group, cause, requesterId);
    boolean notifySender = !outcome.notice().isEmpty() && markNotified(group, cause);
    lifecycle.end(transaction, group, notifySender ? outcome : outcome.withNotice(""));
  }

  /**
   * Marks a request in the history as stopped, after the last of its messages. A superseded message
   * is appended first, because the newer message may refer to it.
   */
  private void recordStopInHistory(Transaction transaction, MessageGroup group, Cause cause) {
    Session session = group.session();
    if (!group.state().inHistory()) {
      if (cause == Cause.STOPPED) {
        return;
      }
      PromptFormatter.toEntries(group, settings.get().userTimeZone())
          .forEach(entry -> session.appendHistory(transaction, entry));
    }
    if (session.groups().stream()
        .noneMatch(other -> !other.equals(group) && other.state().inHistory())) {
      session.appendHistory(transaction, new Entry.Unfinished(group.source().id(), ""));
    }
  }

  private static OutcomeRecord toOutcome(MessageGroup group, Cause cause, String requesterId) {
    MessageSource source = group.source();
    boolean bySender = requesterId.equals(source.senderId());
    return switch (cause) {
      case STOPPED -> {
        OutcomeRecord stopped =
            OutcomeRecord.of(
                Outcome.CANCELLED,
                bySender ? "its sender stopped it" : "it was stopped by " + requesterId);
        // A /stop on the same platform gets a reply in the chat. Any other stop needs a notice.
        yield requesterId.startsWith(source.account().qualifySenderId(""))
            ? stopped
            : stopped.withNotice(
                "An operator stopped the work on %s.".formatted(group.formatExcerpt()));
      }
      case INTERRUPTED ->
          OutcomeRecord.of(
                  Outcome.SUPERSEDED,
                  bySender
                      ? "a newer message interrupted it"
                      : "a newer message from " + requesterId + " interrupted it")
              .withDetail(
                  "The newer message's mode was interrupt; /queue shows where that is set.");
      case TIMED_OUT ->
          OutcomeRecord.ofFailure(
              "the run exceeded its time limit", "Raise agents.defaults.timeoutSeconds.");
      case STALLED ->
          OutcomeRecord.ofFailure(
              "the run made no progress within the watchdog's timeout",
              "If the agent is only slow, raise diagnostics.stuckSessionAbortMs.");
      case LOST, EVICTED ->
          OutcomeRecord.ofFailure(
              "the run's thread ended without a result", "See the gateway's log.");
      case OVERFLOW_OLDEST ->
          OutcomeRecord.of(Outcome.DROPPED, "the queue was full and it was the oldest")
              .withDetail(MessageLifecycle.RAISE_CAP_HINT)
              .withNotice(
                  "The queue is full, so your oldest waiting messages are dropped unanswered, beginning with %s."
                      .formatted(group.formatExcerpt()));
      case OVERFLOW_NEWEST ->
          OutcomeRecord.of(Outcome.REFUSED, "the queue was full")
              .withDetail(MessageLifecycle.RAISE_CAP_HINT)
              .withNotice(
                  "The queue is full, so your new messages are refused, beginning with %s. Send them again once the agent has caught up."
                      .formatted(group.formatExcerpt()));
    };
  }

  /**
   * Returns true if the sender has had no notice about {@code topic} since the last run started.
   */
  private static boolean markNotified(MessageGroup group, Object topic) {
    return group
        .session()
        .markNotified(List.of(topic, group.source().senderId(), group.source().toBatchingKey()));
  }
}
