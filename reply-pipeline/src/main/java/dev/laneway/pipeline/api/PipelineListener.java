package dev.laneway.pipeline.api;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.Requester;
import dev.laneway.queue.Diagnosis;
import dev.laneway.queue.WaitReason;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import org.jspecify.annotations.Nullable;

/**
 * Observes the pipeline inside its transactions. A listener's writes commit with the observed
 * change, and an exception rolls both back. Implementations are multibound.
 */
public interface PipelineListener {
  /** Called when a message gets its outcome. Every message that shares an answer receives it. */
  default void onMessageEnded(
      Transaction transaction, StoredMessage message, Entry.@Nullable Assistant answer) {}

  /**
   * Called when a whole session is stopped. Returns the number of tasks that the listener
   * cancelled.
   */
  default int onSessionStopped(Transaction transaction, String sessionKey, Requester requester) {
    return 0;
  }

  /**
   * Called before {@code message} first enters the history of {@code session} as the start of a
   * turn.
   */
  default void onTurnStarting(
      Transaction transaction, SessionHandle session, StoredMessage message) {}

  /** Called when a run acquires its permit in {@code lane}. */
  default void onRunStarted(Transaction transaction, String lane, long waitedMillis) {}

  /**
   * Called when {@code message} starts to wait, and when the reason changes while it is first in
   * its session.
   */
  default void onMessageWaiting(
      Transaction transaction, StoredMessage message, WaitReason reason) {}

  /**
   * Called each time the run of {@code message} is suspended because of the provider's {@code
   * error}.
   */
  default void onMessageSuspended(Transaction transaction, StoredMessage message, String error) {}

  default void onWatchdogReport(Transaction transaction, Diagnosis report) {}

  /** Called periodically if the store is shared, to pick up work that another node has stored. */
  default void onClusterTick(Transaction transaction) {}

  /** Prefetches what {@link #onTurnStarting} reads for a message from {@code source}. */
  default void prefetchTurn(Transaction transaction, MessageSource source) {}
}
