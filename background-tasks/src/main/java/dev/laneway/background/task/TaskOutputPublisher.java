package dev.laneway.background.task;

import dev.laneway.background.support.RetryingTimer;
import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.PipelineListener;
import dev.laneway.pipeline.api.SessionControl;
import dev.laneway.pipeline.api.SessionHandle;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.store.api.FileTable;
import dev.laneway.store.api.PendingHistoryTable;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.StoredMessage;
import dev.laneway.store.model.TaskOwner;
import dev.laneway.store.model.TaskSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sends task output to its owner's chat immediately, and appends it to the owner's history between
 * runs. The entry is stored until then, because it must not separate a prompt from its answer or a
 * tool call from its result.
 */
public final class TaskOutputPublisher implements PipelineListener {
  private static final long POLL_INTERVAL_MILLIS = 1000;
  private static final int MAX_SESSIONS_PER_POLL = 1000;

  private final SessionControl sessions;
  private final OutboxControl outbox;
  private final RetryingTimer timer;

  /** The sessions that can have pending entries, so that other sessions' turns need no query. */
  private final Set<String> pendingSessions = new HashSet<>();

  TaskOutputPublisher(TransactionLoop loop, SessionControl sessions, OutboxControl outbox) {
    this.sessions = sessions;
    this.outbox = outbox;
    this.timer = new RetryingTimer(loop, this::flushIdleSessions);
  }

  /** Polls for pending entries. Only the writer thread can call this. */
  public void reschedule() {
    timer.scheduleWithin(0);
  }

  /** Sends and records text that no agent wrote. */
  public void publishText(Transaction transaction, TaskOwner owner, String text) {
    var entry = new Entry.Assistant("", text, List.of(), List.of());
    sendToChat(transaction, owner, owner.sessionKey(), 0, entry);
    addHistoryEntry(transaction, owner.sessionKey(), owner.sessionKey(), entry);
  }

  /**
   * Sends a task's answer, and copies it to the owner's history if the task ran in another session.
   */
  void publishAnswer(
      Transaction transaction, TaskSpec spec, long messageNumber, Entry.Assistant answer) {
    sendToChat(transaction, spec.owner(), spec.sessionKey(), messageNumber, answer);
    if (!spec.sessionKey().equals(spec.owner().sessionKey())) {
      addHistoryEntry(transaction, spec.owner().sessionKey(), spec.sessionKey(), answer);
    }
  }

  @Override
  public void onMessageEnded(
      Transaction transaction, StoredMessage message, Entry.@Nullable Assistant answer) {
    if (answer != null && pendingSessions.contains(message.sessionKey())) {
      flushSession(transaction, sessions.tryOpen(transaction, message.sessionKey()).orElseThrow());
    }
  }

  /** Another node can have stored an entry and then stopped. */
  @Override
  public void onClusterTick(Transaction transaction) {
    reschedule();
  }

  private void sendToChat(
      Transaction transaction,
      TaskOwner owner,
      String sessionKey,
      long messageNumber,
      Entry.Assistant entry) {
    if (owner.hasChat() && !isEmpty(entry)) {
      outbox.send(
          transaction,
          new DeliveryTarget(sessionKey, messageNumber, owner.source(), false),
          entry.text(),
          entry.files());
    }
  }

  /**
   * Appends {@code entry}, whose files are in the session {@code sourceKey}, to {@code targetKey}
   * once that is idle.
   */
  void addHistoryEntry(
      Transaction transaction, String targetKey, String sourceKey, Entry.Assistant entry) {
    if (targetKey.isEmpty() || isEmpty(entry)) {
      return;
    }
    storePendingEntry(transaction, targetKey, sourceKey, entry);
    flushIfIdle(transaction, targetKey);
  }

  static void storePendingEntry(
      Transaction transaction, String targetKey, String sourceKey, Entry.Assistant entry) {
    PendingHistoryTable pendingHistory = transaction.tables().pendingHistory();
    FileTable files = transaction.tables().files();
    long id = pendingHistory.allocateId();
    List<String> fileIds = new ArrayList<>();
    for (StoredFile file : entry.files()) {
      String copyId = "task-" + id + "-" + file.id();
      files
          .get(sourceKey, file.id())
          .ifPresent(content -> files.put(targetKey, copyId, content, transaction.now()));
      fileIds.add(copyId);
    }
    pendingHistory.insert(
        new PendingHistoryTable.PendingEntry(id, targetKey, entry.text(), fileIds));
  }

  private void flushIdleSessions(Transaction transaction) {
    pendingSessions.clear();
    transaction
        .tables()
        .pendingHistory()
        .listSessions(MAX_SESSIONS_PER_POLL)
        .forEach(sessionKey -> flushIfIdle(transaction, sessionKey));
  }

  private void flushIfIdle(Transaction transaction, String sessionKey) {
    sessions
        .tryOpen(transaction, sessionKey)
        .filter(session ->
            session.listUnfinished().stream().noneMatch(message -> message.state().inHistory()))
        .ifPresentOrElse(
            session -> flushSession(transaction, session), () -> pendingSessions.add(sessionKey));
    timer.scheduleWithin(POLL_INTERVAL_MILLIS);
  }

  static void flushSession(Transaction transaction, SessionHandle session) {
    Tables tables = transaction.tables();
    for (PendingHistoryTable.PendingEntry entry :
        tables.pendingHistory().listBySession(session.key())) {
      List<StoredFile> files =
          entry.fileIds().stream()
              .flatMap(id ->
                  tables
                      .files()
                      .get(session.key(), id)
                      .map(file ->
                          new StoredFile(id, file.name(), file.mediaType(), file.bytes().length))
                      .stream())
              .toList();
      session.appendHistory(transaction, new Entry.Assistant("", entry.text(), List.of(), files));
      tables.pendingHistory().delete(entry.id());
    }
  }

  static boolean isEmpty(Entry.Assistant entry) {
    return entry.text().isBlank() && entry.files().isEmpty();
  }
}
