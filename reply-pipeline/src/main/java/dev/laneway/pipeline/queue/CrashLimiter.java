package dev.laneway.pipeline.queue;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.pipeline.session.SessionOwnership;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.queue.Dispatcher;
import dev.laneway.queue.Message;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.ProcessingState;
import java.util.List;

/**
 * Fails the messages that have used all their attempts. In a cluster they are first suspended,
 * because an apparent crash can be a lost connection, which its node refunds when it reconnects.
 */
public final class CrashLimiter {
  /** In its last attempt, a message is the only suspect that runs. */
  private static final int MAX_ATTEMPTS = 3;

  /** Exceeds the time from the server closing a silent connection to its node's socket timeout. */
  private static final long REFUND_TIMEOUT_MILLIS = 15_000;

  private static final long POLL_INTERVAL_MILLIS = 500;

  private final TransactionLoop loop;
  private final Dispatcher<MessageGroup> dispatcher;
  private final SessionCache sessions;
  private final SessionOwnership ownership;
  private final MessageLifecycle lifecycle;

  public CrashLimiter(
      TransactionLoop loop,
      Dispatcher<MessageGroup> dispatcher,
      SessionCache sessions,
      SessionOwnership ownership,
      MessageLifecycle lifecycle) {
    this.loop = loop;
    this.dispatcher = dispatcher;
    this.sessions = sessions;
    this.ownership = ownership;
    this.lifecycle = lifecycle;
  }

  static boolean isExhausted(ProcessingState state) {
    return state.attemptCount() >= MAX_ATTEMPTS;
  }

  /** Fails {@code group} if its {@code requeued} state is exhausted and no node can refund it. */
  boolean tryFail(Transaction transaction, MessageGroup group, ProcessingState requeued) {
    boolean fails = isExhausted(requeued) && !ownership.isShared();
    if (fails) {
      failGroup(transaction, group);
    }
    return fails;
  }

  /** Resumes the session's suspended, exhausted messages after a refund, or else fails them. */
  void awaitRefund(Session session) {
    List<MessageGroup> exhausted = listSuspended(session);
    if (!exhausted.isEmpty()) {
      schedulePoll(session, exhausted, loop.timers().now() + REFUND_TIMEOUT_MILLIS);
    }
  }

  private void schedulePoll(Session session, List<MessageGroup> exhausted, long deadlineMillis) {
    loop.timers()
        .schedule(POLL_INTERVAL_MILLIS, () -> pollRefund(session, exhausted, deadlineMillis));
  }

  private void pollRefund(Session session, List<MessageGroup> exhausted, long deadlineMillis) {
    List<MessageGroup> suspended = listSuspended(session);
    // They can have been cancelled, and a provider's outage can have suspended later messages.
    if (suspended.stream().noneMatch(exhausted::contains)) {
      return;
    }
    if (!suspended.stream().allMatch(group -> isExhausted(group.state()))) {
      dispatcher.resumeSuspended(session.key());
    } else if (loop.timers().now() < deadlineMillis) {
      schedulePoll(session, exhausted, deadlineMillis);
    } else {
      Transaction transaction = loop.currentTransaction();
      sessions.touch(transaction, session);
      suspended.forEach(group -> failGroup(transaction, group));
      dispatcher.removeSuspended(session.key());
    }
  }

  private List<MessageGroup> listSuspended(Session session) {
    return session.isDiscarded()
        ? List.of()
        : dispatcher.listSuspended(session.key()).stream().map(Message::payload).toList();
  }

  private void failGroup(Transaction transaction, MessageGroup group) {
    lifecycle.end(
        transaction,
        group,
        toFailure(
            group,
            "the gateway crashed " + MAX_ATTEMPTS + " times while processing it",
            "See the gateway's log for the crashes; the message may be the cause."));
  }

  /**
   * Returns the outcome of a {@code group} that cannot be recovered, with a notice that quotes it.
   */
  static OutcomeRecord toFailure(MessageGroup group, String reason, String detail) {
    return OutcomeRecord.of(Outcome.FAILED, reason)
        .withDetail(detail)
        .withNotice("No answer to %s: %s.".formatted(group.formatExcerpt(), reason));
  }
}
