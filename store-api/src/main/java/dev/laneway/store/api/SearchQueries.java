package dev.laneway.store.api;

import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.StoredMessage;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Operator queries over stored and rejected messages. Lists are ordered newest first. */
public interface SearchQueries {
  /** The field that a search matches. */
  enum Field {
    /** Matches every message that a user sent. */
    ANY,
    /** Words of the sender's name; the last can be a prefix. */
    SENDER_NAME,
    /** Words of the text, matched as {@link TextIndex} describes. */
    TEXT,
    PLATFORM_ID,
    /** {@code <channel>:<id>}. */
    SENDER_ID,
    /** The platform's chat id. */
    CHAT,
    /** The session key. */
    SESSION
  }

  /** An entry of the rejection log. Its numbers are independent of message numbers. */
  record RejectedMessage(long number, RejectionLog.Rejection rejection) {}

  List<StoredMessage> findMessages(Field field, String value, int limit);

  /** Searches the entire rejection log, which stores neither text nor session keys. */
  List<RejectedMessage> findRejected(Field field, String value, int limit);

  Optional<RejectedMessage> findRejected(long number);

  /** Returns the accounts that have stored messages, in order of name. */
  List<AccountId> listAccounts();

  /** Returns the accounts that have entries in the rejection log. */
  List<AccountId> listAccountsWithRejections();

  long countUnfinished();

  List<StoredMessage> listUnfinishedFromSender(String senderId);

  /** Returns the failed fragments of the group that contains {@code message}, oldest first. */
  List<StoredMessage> listFailedFragments(StoredMessage message);

  /**
   * Returns one message number for each group that failed at or after {@code since} and follows the
   * group of {@code afterNumber}, in order of group number.
   */
  List<Long> listFailedSince(Instant since, long afterNumber, int limit);
}
