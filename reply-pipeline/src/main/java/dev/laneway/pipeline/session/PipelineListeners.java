package dev.laneway.pipeline.session;

import dev.laneway.pipeline.api.PipelineListener;
import dev.laneway.pipeline.api.SessionHandle;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.Requester;
import dev.laneway.queue.Diagnosis;
import dev.laneway.queue.WaitReason;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Forwards each event to all listeners. They are resolved lazily, because they use the pipeline.
 */
public final class PipelineListeners implements PipelineListener {
  private final Supplier<Set<PipelineListener>> listeners;

  public PipelineListeners(Supplier<Set<PipelineListener>> listeners) {
    this.listeners = listeners;
  }

  @Override
  public void onMessageEnded(
      Transaction transaction, StoredMessage message, Entry.@Nullable Assistant answer) {
    listeners.get().forEach(listener -> listener.onMessageEnded(transaction, message, answer));
  }

  @Override
  public int onSessionStopped(Transaction transaction, String sessionKey, Requester requester) {
    return listeners.get().stream()
        .mapToInt(listener -> listener.onSessionStopped(transaction, sessionKey, requester))
        .sum();
  }

  @Override
  public void onRunStarted(Transaction transaction, String lane, long waitedMillis) {
    listeners.get().forEach(listener -> listener.onRunStarted(transaction, lane, waitedMillis));
  }

  @Override
  public void onWatchdogReport(Transaction transaction, Diagnosis report) {
    listeners.get().forEach(listener -> listener.onWatchdogReport(transaction, report));
  }

  @Override
  public void onClusterTick(Transaction transaction) {
    listeners.get().forEach(listener -> listener.onClusterTick(transaction));
  }

  @Override
  public void onMessageWaiting(Transaction transaction, StoredMessage message, WaitReason reason) {
    listeners.get().forEach(listener -> listener.onMessageWaiting(transaction, message, reason));
  }

  @Override
  public void onMessageSuspended(Transaction transaction, StoredMessage message, String error) {
    listeners.get().forEach(listener -> listener.onMessageSuspended(transaction, message, error));
  }

  @Override
  public void prefetchTurn(Transaction transaction, MessageSource source) {
    listeners.get().forEach(listener -> listener.prefetchTurn(transaction, source));
  }

  @Override
  public void onTurnStarting(
      Transaction transaction, SessionHandle session, StoredMessage message) {
    listeners.get().forEach(listener -> listener.onTurnStarting(transaction, session, message));
  }
}
