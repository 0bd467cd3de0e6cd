package dev.laneway.runtime.privacy;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.session.Entry;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.SenderDataQueries;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.SenderMention;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Erases one sender. Each session changes in one transaction, and every step can be repeated, so
 * running it again completes an interrupted erasure.
 */
public final class SenderEraser {
  private static final Duration BUSY_TIMEOUT = Duration.ofSeconds(20);
  private static final Duration RETRY_INTERVAL = Duration.ofMillis(100);

  /**
   * What an erasure found. The components are JSON fields.
   *
   * @param rows the number of the sender's rows, by table
   * @param sessions the sessions that are deleted or changed
   * @param files the database copies and the agents' files that are deleted
   */
  public record Result(
      String sender, Map<String, Integer> rows, List<String> sessions, List<String> files) {
    public boolean hasData() {
      return !rows.isEmpty() || !sessions.isEmpty() || !files.isEmpty();
    }
  }

  @FunctionalInterface
  private interface Attempt {
    boolean run() throws InterruptedException;
  }

  private final ErasureHost host;
  private final Store store;
  private final Installation installation;
  private final Time time;
  private final SenderMention sender;
  private final SenderFiles files;

  SenderEraser(
      ErasureHost host, Store store, Installation installation, Time time, SenderMention sender) {
    this.host = host;
    this.store = store;
    this.time = time;
    this.sender = sender;
    this.installation = installation;
    this.files = new SenderFiles(installation.getStateDirectory(), sender);
  }

  /** Erases {@code sender} from a SQLite store that no gateway has open. */
  public static Result eraseOffline(Store store, Installation installation, SenderMention sender)
      throws InterruptedException {
    return new SenderEraser(
            new OfflineErasureHost(store), store, installation, Time.system(), sender)
        .eraseSender();
  }

  /** Returns what an erasure would delete. */
  public static Result previewErasure(
      Tables tables, Installation installation, SenderMention sender) {
    SenderDataQueries queries = tables.senderData(sender.getSenderId());
    Map<String, Integer> rowCounts = new LinkedHashMap<>();
    queries.exportRows().forEach((table, rows) -> rowCounts.put(table, rows.size()));
    rowCounts.put("channel_state", SenderStateEntry.findAll(tables, installation, sender).size());
    rowCounts.values().removeIf(count -> count == 0);
    List<String> sessionKeys = queries.listSessions();
    List<String> runtimeStates =
        sessionKeys.stream()
            .flatMap(key -> tables.sessions().find(key).stream())
            .map(SessionRow::runtimeState)
            .toList();
    return new Result(
        sender.getSenderId(),
        rowCounts,
        sessionKeys,
        new SenderFiles(installation.getStateDirectory(), sender)
            .findCopies(runtimeStates).stream().map(Path::toString).toList());
  }

  Result eraseSender() throws InterruptedException {
    retryWhileBusy("their messages", () -> host.cancelMessages(sender.getSenderId()));
    host.releaseAgentResources();
    Result result = store.read(tables -> previewErasure(tables, installation, sender));
    QuoteRedactor redactor = store.read(tables -> SessionAnalysis.createRedactor(tables, sender));
    SenderDataQueries.Notices notices = store.read(tables -> getQueries(tables).findNotices());

    result.files().stream().map(Path::of).forEach(SenderFiles::deleteRecursively);
    retryWhileBusy(
        "a notice that is being sent",
        () -> host.runTransaction(writer -> tryDeleteNoticesAndAccess(writer, notices)));
    // Direct chats come last, because their text identifies the quotes in other sessions if the
    // erasure is repeated.
    for (String key :
        result.sessions().stream().sorted(Comparator.comparing(sender::isDirectSession)).toList()) {
      var isDeleted = new AtomicBoolean();
      retryWhileBusy(
          "the session " + key,
          () ->
              host.cancelMessages(sender.getSenderId())
                  && host.runTransaction(
                      writer -> tryEraseSession(writer, key, redactor, isDeleted)));
      if (isDeleted.get()) {
        files.deleteWorkspaces(key);
      }
    }
    List<SenderStateEntry> stateEntries =
        store.read(tables -> SenderStateEntry.findAll(tables, installation, sender));
    host.runTransaction(writer -> {
      writer.getTables().lockBackgroundWork();
      stateEntries.forEach(
          entry -> writer.getTables().keyValues().remove(entry.scope(), entry.key()));
      getQueries(writer.getTables()).deleteRemainingRows();
      return true;
    });
    // Another sender's run can have written to a shared session's transcript while the erasure
    // waited for it.
    host.releaseAgentResources();
    files.findCopies(List.of()).forEach(SenderFiles::deleteRecursively);

    purgeDeletedText();
    return result;
  }

  private void purgeDeletedText() throws InterruptedException {
    boolean hasPendingRows = true;
    while (hasPendingRows) {
      hasPendingRows = host.runTransaction(writer -> writer.getTables().textIndex().indexPending());
    }
    host.runTransaction(writer -> {
      writer.getTables().textIndex().compact();
      return true;
    });
    host.purgeStore();
  }

  private boolean tryDeleteNoticesAndAccess(
      ErasureHost.Writer writer, SenderDataQueries.Notices notices) {
    if (!notices.outboxNumbers().stream().allMatch(writer::tryDiscardRow)) {
      return false;
    }
    writer.getTables().lockBackgroundWork();
    getQueries(writer.getTables()).deleteNotices(notices);
    getQueries(writer.getTables()).deleteAccess();
    return true;
  }

  private boolean tryEraseSession(
      ErasureHost.Writer writer, String key, QuoteRedactor redactor, AtomicBoolean isDeleted) {
    if (!writer.tryLockSession(key)) {
      return false;
    }
    Tables tables = writer.getTables();
    SessionAnalysis analysis = SessionAnalysis.analyzeSession(tables, key, sender, redactor);
    // The outbox holds unsent rows in memory, and would store them again.
    for (OutboxRow row : tables.outbox().listUnsentInSession(key)) {
      boolean isAffected =
          analysis.isPrivate()
              || analysis.messageNumbers().contains(row.messageNumber())
              || quotesSender(row, redactor);
      if (isAffected && !writer.tryDiscardRow(row.number())) {
        return false;
      }
    }
    isDeleted.set(analysis.isPrivate());
    if (analysis.isPrivate()) {
      getQueries(tables).deleteSession(key);
    } else {
      redactSession(tables, key, analysis, redactor);
    }
    writer.publishDeletion(key);
    return true;
  }

  private static boolean quotesSender(OutboxRow row, QuoteRedactor redactor) {
    String text =
        switch (row.payload()) {
          case OutboxRow.Payload.Text(Chunk chunk) -> chunk.plain();
          case OutboxRow.Payload.Unrendered(String markdown) -> markdown;
          default -> "";
        };
    return !redactor.redactText(text).equals(text);
  }

  private void redactSession(
      Tables tables, String key, SessionAnalysis analysis, QuoteRedactor redactor) {
    SenderDataQueries queries = getQueries(tables);
    for (HistoryScanner.Change change : analysis.changes()) {
      queries.replaceEntry(key, change.item(), change.remainder());
      Set<String> retainedFileIds = HistoryScanner.listFileIds(change.remainder());
      HistoryScanner.listFileIds(change.item().entry()).stream()
          .filter(id -> !retainedFileIds.contains(id))
          .forEach(id -> tables.files().delete(key, id));
    }
    tables
        .sessions()
        .find(key)
        .ifPresent(row -> {
          boolean lostSummary =
              analysis.changes().stream()
                  .anyMatch(change ->
                      change.item().entry() instanceof Entry.Compaction
                          && change.item().position() > analysis.lastResetPosition());
          // The default title is the beginning of the session's first message.
          boolean hasOwnTitle = redactor.isBeginningOfText(row.title());
          tables
              .sessions()
              .update(
                  row.withTitle(hasOwnTitle ? "" : redactor.redactText(row.title()))
                      .withRuntimeState(analysis.changes().isEmpty() ? row.runtimeState() : "")
                      .withContextFrom(
                          lostSummary ? analysis.lastResetPosition() + 1 : row.contextFrom()),
                  row.epoch());
        });
    queries.deleteFromSession(key, redactor::redactText);
  }

  private void retryWhileBusy(String subject, Attempt attempt) throws InterruptedException {
    Instant deadline = time.steady().instant().plus(BUSY_TIMEOUT);
    while (!attempt.run()) {
      if (time.steady().instant().isAfter(deadline)) {
        throw new OperatorException(
            "The erasure is incomplete: it waited %d s for %s. Let the active runs end, or stop them, and run the command again."
                .formatted(BUSY_TIMEOUT.toSeconds(), subject));
      }
      time.sleep(RETRY_INTERVAL);
    }
  }

  private SenderDataQueries getQueries(Tables tables) {
    return tables.senderData(sender.getSenderId());
  }
}
