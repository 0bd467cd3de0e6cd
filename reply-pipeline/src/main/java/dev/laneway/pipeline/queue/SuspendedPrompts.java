package dev.laneway.pipeline.queue;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.store.model.StoredMessage;
import java.util.Optional;

/**
 * Edits the history entry of a message whose run was suspended before the model produced anything,
 * or that a retry has reopened.
 */
final class SuspendedPrompts {
  static final String DELETED_TEXT = "[The sender deleted this message.]";

  /**
   * Exceeds the number of entries in one turn's prompt, unless that collected very many messages.
   */
  private static final int MAX_SCANNED_ENTRIES = 200;

  private SuspendedPrompts() {}

  /** Returns the position of {@code message} in the history, if only user entries follow it. */
  static Optional<Long> findUnansweredPosition(Transaction transaction, StoredMessage message) {
    boolean isReopened = message.state().startedAt() == null;
    if (!message.state().inHistory() || (message.state().suspendedMillis() == 0 && !isReopened)) {
      return Optional.empty();
    }
    return transaction
        .tables()
        .history()
        .listBefore(message.sessionKey(), Long.MAX_VALUE, MAX_SCANNED_ENTRIES)
        .reversed()
        .stream()
        .takeWhile(item -> item.entry() instanceof Entry.User)
        .filter(item ->
            item.entry() instanceof Entry.User user
                && user.messageId().equals(message.source().id())
                && user.text().equals(message.content().text()))
        .map(HistoryItem::position)
        .findFirst();
  }

  /** Replaces the text of the entry that {@link #findUnansweredPosition} finds, if any. */
  static void replaceText(Transaction transaction, StoredMessage message, String text) {
    findUnansweredPosition(transaction, message)
        .ifPresent(position ->
            transaction.tables().history().updateUserText(message.sessionKey(), position, text));
  }
}
