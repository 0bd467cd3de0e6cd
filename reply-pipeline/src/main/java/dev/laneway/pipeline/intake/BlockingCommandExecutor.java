package dev.laneway.pipeline.intake;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.store.model.OutcomeRecord;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * Executes a stored command off the writer thread, and records its outcome. If the session is
 * reloaded meanwhile, its recovery fails the command.
 */
public final class BlockingCommandExecutor {
  private final TransactionLoop loop;
  private final SessionCache sessions;
  private final MessageLifecycle lifecycle;
  private final Executor blockingExecutor;

  public BlockingCommandExecutor(
      TransactionLoop loop,
      SessionCache sessions,
      MessageLifecycle lifecycle,
      Executor blockingExecutor) {
    this.loop = loop;
    this.sessions = sessions;
    this.lifecycle = lifecycle;
    this.blockingExecutor = blockingExecutor;
  }

  /** Calls {@code task} once {@code transaction} has committed {@code group}. */
  void executeAfterCommit(
      Transaction transaction, MessageGroup group, Supplier<OutcomeRecord> task) {
    transaction.afterCommit(() ->
        blockingExecutor.execute(() -> {
          OutcomeRecord outcome = task.get();
          loop.postIsolated(next -> recordOutcome(next, group, outcome));
        }));
  }

  private void recordOutcome(Transaction transaction, MessageGroup group, OutcomeRecord outcome) {
    Session session = group.session();
    if (!session.isDiscarded() && session.findGroup(group.number()).isPresent()) {
      sessions.touch(transaction, session);
      lifecycle.end(transaction, group, outcome);
    }
  }
}
