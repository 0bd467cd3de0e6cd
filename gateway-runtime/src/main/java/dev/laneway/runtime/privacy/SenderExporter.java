package dev.laneway.runtime.privacy;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.store.api.SenderDataQueries;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.SenderMention;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Collects what one sender left, without other senders' messages. */
public final class SenderExporter {
  /** A history entry of the sender, or output that answers only them. */
  public record SessionEntry(String sessionKey, HistoryItem item) {}

  /**
   * The sender's words in another sender's prompt or in a summary. The components are JSON fields.
   */
  public record Quote(String sessionKey, long at, String text) {}

  /** A stored file. The components are JSON fields. */
  public record ExportedFile(
      String sessionKey, String name, String mediaType, String contentBase64) {}

  private final Tables tables;
  private final List<SessionEntry> entries = new ArrayList<>();
  private final List<Quote> quotes = new ArrayList<>();
  private final Map<String, Set<String>> fileIdsBySession = new TreeMap<>();

  private SenderExporter(Tables tables) {
    this.tables = tables;
  }

  public static SenderExporter collectData(Tables tables, SenderMention sender) {
    var exporter = new SenderExporter(tables);
    SenderDataQueries queries = tables.senderData(sender.getSenderId());
    QuoteRedactor redactor = SessionAnalysis.createRedactor(tables, sender);
    queries.listFileIds().forEach(exporter::addFileIds);
    for (String key : queries.listSessions()) {
      SessionAnalysis analysis = SessionAnalysis.analyzeSession(tables, key, sender, redactor);
      if (analysis.isPrivate()) {
        HistoryScanner.streamHistory(tables, key)
            .forEachOrdered(item -> exporter.addEntry(key, item));
      } else {
        analysis.changes().forEach(change -> exporter.addChange(key, change, redactor));
      }
    }
    return exporter;
  }

  private void addChange(String sessionKey, HistoryScanner.Change change, QuoteRedactor redactor) {
    HistoryItem item = change.item();
    if (change.isOwn()) {
      addEntry(sessionKey, item);
      return;
    }
    List<String> texts =
        switch (item.entry()) {
          case Entry.User user ->
              redactor.listQuotes(user.messageId().isEmpty() ? user.text() : user.context());
          case Entry.Compaction(String summary) ->
              summary.lines().filter(line -> !redactor.redactText(line).equals(line)).toList();
          default -> List.of();
        };
    texts.forEach(text -> quotes.add(new Quote(sessionKey, item.at().toEpochMilli(), text)));
  }

  /** Omits a message's context, which quotes other senders. */
  private void addEntry(String sessionKey, HistoryItem item) {
    Entry entry =
        item.entry() instanceof Entry.User user
            ? new Entry.User(user.messageId(), user.senderName(), "", user.text(), user.files())
            : item.entry();
    entries.add(new SessionEntry(sessionKey, new HistoryItem(item.position(), item.at(), entry)));
    addFileIds(sessionKey, HistoryScanner.listFileIds(entry));
  }

  private void addFileIds(String sessionKey, Collection<String> ids) {
    fileIdsBySession.computeIfAbsent(sessionKey, _ -> new TreeSet<>()).addAll(ids);
  }

  public List<SessionEntry> getEntries() {
    return entries;
  }

  public List<Quote> getQuotes() {
    return quotes;
  }

  /** Reads the files lazily, so the tables must still be open. */
  public Stream<ExportedFile> streamFiles() {
    return fileIdsBySession.entrySet().stream()
        .flatMap(session ->
            session.getValue().stream()
                .flatMap(id -> tables.files().get(session.getKey(), id).stream())
                .map(file ->
                    new ExportedFile(
                        session.getKey(),
                        file.name(),
                        file.mediaType(),
                        Base64.getEncoder().encodeToString(file.bytes()))));
  }
}
