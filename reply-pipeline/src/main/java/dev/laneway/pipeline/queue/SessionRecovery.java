package dev.laneway.pipeline.queue;

import static java.util.stream.Collectors.joining;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.assemble.MessageAggregator;
import dev.laneway.pipeline.owner.ApprovalLedger;
import dev.laneway.pipeline.run.StopButtons;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionScheduling;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.queue.Dispatcher;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.StoredMessage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Requeues or fails the unfinished messages of a session that was loaded after a crash or rollback.
 */
public final class SessionRecovery implements SessionScheduling {
  private static final Logger log = LoggerFactory.getLogger(SessionRecovery.class);

  private final Dispatcher<MessageGroup> dispatcher;
  private final QueueService queues;
  private final MessageAggregator aggregator;
  private final MessageLifecycle lifecycle;
  private final ApprovalLedger approvals;
  private final StopButtons stopButtons;
  private final CrashLimiter crashLimiter;

  public SessionRecovery(
      Dispatcher<MessageGroup> dispatcher,
      QueueService queues,
      MessageAggregator aggregator,
      MessageLifecycle lifecycle,
      ApprovalLedger approvals,
      StopButtons stopButtons,
      CrashLimiter crashLimiter) {
    this.dispatcher = dispatcher;
    this.queues = queues;
    this.aggregator = aggregator;
    this.lifecycle = lifecycle;
    this.approvals = approvals;
    this.stopButtons = stopButtons;
    this.crashLimiter = crashLimiter;
  }

  @Override
  public void restore(
      Transaction transaction,
      Session session,
      List<StoredMessage> unfinished,
      boolean afterStoreFailure) {
    List<MessageGroup> groups = restoreGroups(transaction, session, unfinished);
    List<MessageGroup> started =
        groups.stream().filter(group -> group.state().inHistory()).toList();
    started.forEach(stopButtons::removeOnEnd);
    boolean awaitedApproval = !started.isEmpty() && approvals.restoreRequest(transaction, session);
    closeInterruptedCalls(transaction, session, groups, awaitedApproval);
    List<MessageGroup> queued = new ArrayList<>();
    List<MessageGroup> incomplete = new ArrayList<>();
    for (MessageGroup group : groups) {
      if (group.kind() == ExecutionOptions.Kind.COMMAND) {
        failGroup(
            transaction,
            group,
            "the gateway was interrupted while executing the command, which may have had effects",
            "A plugin's command is never repeated.");
      } else if (group.state().phase() == Phase.ASSEMBLING) {
        incomplete.add(group);
      } else if (requeueOrFail(transaction, group, afterStoreFailure)) {
        queued.add(group);
      }
    }
    queues.restoreQueue(session, queued);
    crashLimiter.awaitRefund(session);
    incomplete.forEach(group -> aggregator.restoreGroup(transaction, group));
  }

  @Override
  public void failCorrupt(
      Transaction transaction, Session session, List<StoredMessage> unfinished, String corruption) {
    transaction.afterCommit(() ->
        log.error(
            "Session {} could not be restored, so its {} unfinished messages have failed: {}",
            session.key(),
            unfinished.size(),
            corruption));
    restoreGroups(transaction, session, unfinished)
        .forEach(group ->
            failGroup(transaction, group, "its session's stored state was corrupt", corruption));
  }

  @Override
  public void evict(Session session) {
    session.groups().forEach(aggregator::removeGroup);
    dispatcher.evict(session.key());
  }

  private List<MessageGroup> restoreGroups(
      Transaction transaction, Session session, List<StoredMessage> unfinished) {
    Map<Long, List<StoredMessage>> fragmentsByGroup = new LinkedHashMap<>();
    for (StoredMessage message : unfinished) {
      fragmentsByGroup
          .computeIfAbsent(message.getGroupNumber(), _ -> new ArrayList<>())
          .add(message);
    }
    return fragmentsByGroup.values().stream()
        .map(fragments -> lifecycle.restoreGroup(transaction, session, fragments))
        .toList();
  }

  /** Returns false if {@code group} has used all its attempts, and has therefore failed. */
  private boolean requeueOrFail(
      Transaction transaction, MessageGroup group, boolean afterStoreFailure) {
    UnaryOperator<ProcessingState> requeue =
        afterStoreFailure && group.state().isInRun()
            ? ProcessingState::requeueWithoutAttempt
            : ProcessingState::requeueAfterCrash;
    ProcessingState requeued = requeue.apply(group.state());
    if (crashLimiter.tryFail(transaction, group, requeued)) {
      return false;
    }
    if (!requeued.equals(group.state())) {
      lifecycle.updateState(transaction, group, requeue);
    }
    return true;
  }

  private void failGroup(
      Transaction transaction, MessageGroup group, String reason, String detail) {
    lifecycle.end(transaction, group, CrashLimiter.toFailure(group, reason, detail));
  }

  /** Calls that wait for an approval have not started, so they stay open for the next run. */
  private void closeInterruptedCalls(
      Transaction transaction,
      Session session,
      List<MessageGroup> groups,
      boolean awaitedApproval) {
    session.loadOpenCalls(transaction);
    if (session.hasAwaitedCall()) {
      return;
    }
    List<ToolCall> interruptedCalls = session.closeOpenCalls(transaction);
    // A runtime that cannot resume the call that awaited an approval requests it again.
    if (interruptedCalls.size() <= (awaitedApproval ? 1 : 0)) {
      return;
    }
    MessageGroup interrupted =
        groups.stream()
            .filter(group -> group.state().inHistory())
            .findFirst()
            .orElse(groups.getFirst());
    String toolNames =
        interruptedCalls.stream()
            .map(call -> Excerpts.toCodeSpan(call.name()))
            .distinct()
            .collect(joining(", "));
    lifecycle.sendNotice(
        transaction,
        interrupted,
        "The gateway was interrupted while running %s. The outcome is unknown, and it was not run again."
            .formatted(toolNames));
  }
}
