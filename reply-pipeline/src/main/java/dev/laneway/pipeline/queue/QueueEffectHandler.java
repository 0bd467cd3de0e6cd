package dev.laneway.pipeline.queue;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.outage.SuspensionManager;
import dev.laneway.pipeline.run.ActiveRuns;
import dev.laneway.pipeline.run.RunStarter;
import dev.laneway.pipeline.run.RunTerminator;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.PipelineListeners;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.queue.Diagnosis;
import dev.laneway.queue.Effect;
import dev.laneway.queue.Message;
import dev.laneway.store.model.ProcessingState;
import java.util.Locale;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the dispatcher's effects in the current transaction. */
public final class QueueEffectHandler implements Consumer<Effect<MessageGroup>> {
  private static final Logger log = LoggerFactory.getLogger(QueueEffectHandler.class);

  private final TransactionLoop loop;
  private final SessionCache sessions;
  private final MessageLifecycle lifecycle;
  private final RemovalRecorder removals;
  private final ActiveRuns activeRuns;
  private final RunStarter runStarter;
  private final RunTerminator runTerminator;
  private final PipelineListeners listeners;
  private final SuspensionManager suspensions;

  public QueueEffectHandler(
      TransactionLoop loop,
      SessionCache sessions,
      MessageLifecycle lifecycle,
      RemovalRecorder removals,
      ActiveRuns activeRuns,
      RunStarter runStarter,
      RunTerminator runTerminator,
      PipelineListeners listeners,
      SuspensionManager suspensions) {
    this.loop = loop;
    this.sessions = sessions;
    this.lifecycle = lifecycle;
    this.removals = removals;
    this.activeRuns = activeRuns;
    this.runStarter = runStarter;
    this.runTerminator = runTerminator;
    this.listeners = listeners;
    this.suspensions = suspensions;
  }

  /**
   * Applies {@code effect} even if the transaction has failed, so that its session is reloaded too.
   */
  @Override
  public void accept(Effect<MessageGroup> effect) {
    Transaction transaction = loop.currentTransaction();
    transaction.runCatching(() -> applyEffect(transaction, effect));
  }

  private void applyEffect(Transaction transaction, Effect<MessageGroup> effect) {
    switch (effect) {
      case Effect.Start<MessageGroup> start -> runStarter.start(transaction, start);
      case Effect.SteersPending<MessageGroup> pending -> activeRuns.notifySteers(pending.run());
      case Effect.Rejoined<MessageGroup> resumed ->
          activeRuns.notifyPermitsReacquired(resumed.run());
      case Effect.Abort<MessageGroup> abort ->
          runTerminator.abort(transaction, abort.run(), abort.cause());
      case Effect.Folded<MessageGroup> summarized ->
          updateGroup(
              transaction,
              summarized.message(),
              group -> removals.recordSummarized(transaction, group));
      case Effect.Requeued<MessageGroup> requeued ->
          updateGroup(
              transaction,
              requeued.message(),
              group -> lifecycle.updateState(transaction, group, ProcessingState::requeueAsNew));
      case Effect.Removed<MessageGroup> removed ->
          updateGroup(
              transaction,
              removed.message(),
              group -> removals.recordRemoval(transaction, group, removed.cause(), removed.by()));
      case Effect.Diagnosed<MessageGroup> diagnosed ->
          reportStuckSession(transaction, diagnosed.diagnosis());
      case Effect.Idle<MessageGroup> idle -> suspensions.onSessionIdle(idle.session());
    }
  }

  private void updateGroup(
      Transaction transaction, Message<MessageGroup> message, Consumer<MessageGroup> update) {
    MessageGroup group = message.payload();
    if (!group.session().isDiscarded()) {
      sessions.touch(transaction, group.session());
      update.accept(group);
    }
  }

  private void reportStuckSession(Transaction transaction, Diagnosis report) {
    log.warn(
        "session.{} {}: processing for {} ms, no progress for {} ms, {} waiting, recovery: {}",
        report.kind().name().toLowerCase(Locale.ROOT),
        report.session(),
        report.ageMillis(),
        report.silentMillis(),
        report.waiting(),
        EnumNames.format(report.recovery()));
    listeners.onWatchdogReport(transaction, report);
  }
}
