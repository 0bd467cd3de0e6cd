package dev.laneway.pipeline.session;

import dev.laneway.pipeline.api.PipelineListener;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.queue.WaitReason;
import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.StoredMessage;
import dev.laneway.store.model.WaitCause;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Stores the cause of each wait. A message that starts immediately causes no write. */
public final class WaitRecorder implements PipelineListener {
  private static final int MAX_DETAIL_LENGTH = 1000;

  /** Records that {@code message} waits for {@code cause} from now on. */
  public static void recordWait(
      Transaction transaction, StoredMessage message, WaitCause cause, String detail) {
    transaction
        .tables()
        .messageEvents()
        .append(
            message.getGroupNumber(),
            new MessageEvent.Wait(
                transaction.now(), cause, Excerpts.truncateToLine(detail, MAX_DETAIL_LENGTH)));
  }

  /**
   * Records why a session's {@code unfinished} messages are being loaded from their rows.
   *
   * @param rollbackError present if a rollback in this process discarded the session
   */
  static void recordReload(
      Transaction transaction, List<StoredMessage> unfinished, Optional<String> rollbackError) {
    if (rollbackError.isEmpty()
        && unfinished.stream().anyMatch(message -> isInSharedQueue(transaction, message))) {
      return;
    }
    Set<Long> recordedGroups = new HashSet<>();
    for (StoredMessage message : unfinished) {
      if (recordedGroups.add(message.getGroupNumber())) {
        WaitCause lostProcess = message.state().isInRun() ? WaitCause.CRASH : WaitCause.RESTART;
        recordWait(
            transaction,
            message,
            rollbackError.isPresent() ? WaitCause.ROLLBACK : lostProcess,
            rollbackError.orElse(""));
      }
    }
  }

  /** A session in a shared lane queue is unloaded by design, so loading it is no interruption. */
  private static boolean isInSharedQueue(Transaction transaction, StoredMessage message) {
    if (message.state().isInRun()) {
      return false;
    }
    List<MessageEvent> events = transaction.tables().messageEvents().list(message.getGroupNumber());
    Instant startedAt = message.state().startedAt();
    return !events.isEmpty()
        && events.getLast() instanceof MessageEvent.Wait wait
        && wait.cause() == WaitCause.SHARED_LANE
        && (startedAt == null || startedAt.isBefore(wait.at()));
  }

  @Override
  public void onMessageWaiting(Transaction transaction, StoredMessage message, WaitReason reason) {
    // onMessageSuspended records the suspended message itself, with the provider's error.
    if (reason instanceof WaitReason.Suspended && message.state().startedAt() != null) {
      return;
    }
    WaitCause cause =
        switch (reason) {
          case WaitReason.ActiveRun _ -> WaitCause.ACTIVE_RUN;
          case WaitReason.EarlierMessages _ -> WaitCause.EARLIER_MESSAGES;
          case WaitReason.Debounce _ -> WaitCause.DEBOUNCE;
          case WaitReason.LaneFull _ -> WaitCause.LANE;
          case WaitReason.Suspended _ -> WaitCause.SUSPENDED_SESSION;
        };
    recordWait(
        transaction,
        message,
        cause,
        reason instanceof WaitReason.LaneFull(String lane) ? lane : "");
  }

  @Override
  public void onMessageSuspended(Transaction transaction, StoredMessage message, String error) {
    recordWait(transaction, message, WaitCause.PROVIDER, error);
  }
}
