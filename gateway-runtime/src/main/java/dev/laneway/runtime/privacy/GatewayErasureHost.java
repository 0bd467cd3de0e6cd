package dev.laneway.runtime.privacy;

import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.SessionControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.StoredMessage;
import java.io.Writer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.function.Predicate;

/** Runs an erasure on a running gateway's writer. */
final class GatewayErasureHost implements ErasureHost {
  private static final Requester CANCELLER =
      new Requester("an operator, who erased its sender", true);

  private final TransactionLoop loop;
  private final Store store;
  private final SessionControl sessions;
  private final OutboxControl outbox;
  private final LiveConfig config;

  GatewayErasureHost(
      TransactionLoop loop,
      Store store,
      SessionControl sessions,
      OutboxControl outbox,
      LiveConfig config) {
    this.loop = loop;
    this.store = store;
    this.sessions = sessions;
    this.outbox = outbox;
    this.config = config;
  }

  private final class LoopWriter implements Writer {
    private final Transaction transaction;

    LoopWriter(Transaction transaction) {
      this.transaction = transaction;
    }

    @Override
    public Tables getTables() {
      return transaction.tables();
    }

    @Override
    public boolean tryLockSession(String sessionKey) {
      return sessions.tryLockUnloaded(transaction, sessionKey)
          && getTables().messages().listUnfinished(sessionKey).isEmpty();
    }

    @Override
    public boolean tryDiscardRow(long outboxNumber) {
      return outbox.discard(transaction, outboxNumber) != OutboxControl.Result.IN_FLIGHT;
    }

    @Override
    public void publishDeletion(String sessionKey) {
      sessions.publishChange(transaction, sessionKey, SessionChange.DELETED);
    }
  }

  @Override
  public boolean runTransaction(Predicate<Writer> task) throws InterruptedException {
    return awaitResult(loop.call(transaction -> task.test(new LoopWriter(transaction))));
  }

  @Override
  public boolean cancelMessages(String senderId) throws InterruptedException {
    return awaitResult(
        loop.call(transaction -> {
          List<StoredMessage> unfinished =
              transaction.tables().search().listUnfinishedFromSender(senderId);
          unfinished.forEach(message ->
              sessions.cancelMessage(
                  transaction, message.sessionKey(), message.source().id(), CANCELLER));
          return unfinished.isEmpty();
        }));
  }

  @Override
  public void releaseAgentResources() {
    config
        .getSnapshot()
        .agents()
        .getDefinitions()
        .values()
        .forEach(agent -> agent.runtime().releaseIdleSessions());
  }

  /**
   * On SQLite it occupies the writer, whose transactions would otherwise fail on the lock and abort
   * runs.
   */
  @Override
  public void purgeStore() throws InterruptedException {
    Executor executor =
        store.clusterConnection().isPresent()
            ? Runnable::run
            : task -> loop.postIsolated(_ -> task.run());
    awaitResult(
        CompletableFuture.supplyAsync(
            () -> {
              store.purgeDeletedRows();
              return true;
            },
            executor));
  }

  private static boolean awaitResult(CompletableFuture<Boolean> future)
      throws InterruptedException {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause
          ? cause
          : new CompletionException(e.getCause());
    }
  }
}
