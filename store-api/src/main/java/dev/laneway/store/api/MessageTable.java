package dev.laneway.store.api;

import dev.laneway.plugin.channel.Address;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.Optional;

/** All stored messages. No query's cost grows with the number of finished messages. */
public interface MessageTable {
  /** Inserts {@code message}, ignoring its number, and returns the assigned number. */
  long insert(StoredMessage message);

  /** Stores the state of {@code message}, and leaves its other columns unchanged. */
  void updateState(StoredMessage message);

  void updateContent(long number, MessageContent content);

  Optional<StoredMessage> find(long number);

  /** {@linkplain Tables Prefetches} {@link #find(MessageKey)}. */
  default void prefetch(MessageKey key) {}

  /** Like {@link #prefetch}, and reserves a number for {@link #insert}. */
  default void prefetchInsert(MessageKey key) {}

  /** Finds a message by its deduplication key. */
  Optional<StoredMessage> find(AccountId account, String chat, String id);

  default Optional<StoredMessage> find(MessageKey message) {
    return find(message.account(), message.chat(), message.id());
  }

  /** Returns the session of a recent message from {@code address}; empty if none is found. */
  Optional<String> findSessionOfChat(AccountId account, Address address);

  /** Returns the name of the node that last updated a message; empty on a single node. */
  default Optional<String> findNode(long number) {
    return Optional.empty();
  }

  /** Returns a session's messages that have no outcome, oldest first. */
  List<StoredMessage> listUnfinished(String sessionKey);

  /**
   * Returns the keys of the sessions with unfinished messages, ordered by their oldest such
   * message.
   */
  List<String> listSessionsWithUnfinished();

  /** Returns a session's latest messages, newest first. */
  default List<StoredMessage> listLatestInSession(String sessionKey, int limit) {
    return listBefore(sessionKey, Long.MAX_VALUE, limit);
  }

  /** Returns a session's latest messages with a number below {@code number}, newest first. */
  List<StoredMessage> listBefore(String sessionKey, long number, int limit);

  /** Returns a sender's latest messages, newest first. */
  List<StoredMessage> listLatestFromSender(String senderId, int limit);
}
