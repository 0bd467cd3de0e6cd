package dev.laneway.store.api;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds, exports and deletes what one sender left. A method that is marked as a scan reads whole
 * tables, so it must not run in the write transaction.
 */
public interface SenderDataQueries {
  /**
   * The gateway's notices that name the sender or were sent to their private chats.
   *
   * @param messageNumbers other senders' messages whose notice or outcome names the sender
   */
  record Notices(List<Long> outboxNumbers, List<Long> messageNumbers) {}

  /** Returns the sessions that the sender wrote in or is quoted in. A scan. */
  List<String> listSessions();

  /**
   * Returns true if the session is the sender's direct chat, or no stored message in it is another
   * sender's.
   */
  boolean isSoleSender(String sessionKey);

  /** Returns the texts that the sender wrote, and the answers of their background tasks. A scan. */
  List<String> listTexts();

  /** Returns the numbers of the sender's messages in the session, by platform id. */
  Map<String, Long> listMessageNumbers(String sessionKey);

  /** Returns the ids of the files that the sender attached, by session. */
  Map<String, List<String>> listFileIds();

  /** Returns the scopes in which the accounts of the sender's channel have state. */
  List<String> listChannelScopes();

  /** A scan. */
  Notices findNotices();

  /** Returns the sender's rows by table, without the columns that quote others. A scan. */
  Map<String, List<Map<String, @Nullable Object>>> exportRows();

  /** Deletes the sender's pairing and scheduled jobs, so that they start no more runs. */
  void deleteAccess();

  void deleteNotices(Notices notices);

  /** Deletes every row of the session. */
  void deleteSession(String sessionKey);

  /** Replaces a history entry; a null {@code entry} deletes it. */
  void replaceEntry(String sessionKey, HistoryItem item, @Nullable Entry entry);

  /**
   * Deletes the sender's messages and files in a session that others share, and applies {@code
   * redaction} to the quotes and replies that remain outside its history.
   */
  void deleteFromSession(String sessionKey, UnaryOperator<String> redaction);

  /** Deletes the rows that belong to no session. */
  void deleteRemainingRows();
}
