package dev.laneway.runtime.privacy;

import dev.laneway.store.api.SenderDataQueries;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.SenderMention;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What one session contains of a sender.
 *
 * @param isPrivate true if the whole session is the sender's
 * @param messageNumbers the sender's stored messages in it
 */
record SessionAnalysis(
    boolean isPrivate,
    List<HistoryScanner.Change> changes,
    Set<Long> messageNumbers,
    long lastResetPosition) {
  static SessionAnalysis analyzeSession(
      Tables tables, String sessionKey, SenderMention sender, QuoteRedactor redactor) {
    SenderDataQueries queries = tables.senderData(sender.getSenderId());
    Map<String, Long> messageNumbers = queries.listMessageNumbers(sessionKey);
    var scanner = new HistoryScanner(sender, redactor, messageNumbers.keySet());
    boolean isDirect = sender.isDirectSession(sessionKey);
    List<HistoryScanner.Change> changes =
        isDirect ? List.of() : scanner.scanSession(tables, sessionKey);
    return new SessionAnalysis(
        queries.isSoleSender(sessionKey) && !scanner.hasSeenOtherSender(),
        changes,
        Set.copyOf(messageNumbers.values()),
        scanner.getLastResetPosition());
  }

  static QuoteRedactor createRedactor(Tables tables, SenderMention sender) {
    var redactor = new QuoteRedactor(sender);
    tables.senderData(sender.getSenderId()).listTexts().forEach(redactor::addText);
    return redactor;
  }
}
