package dev.laneway.pipeline.session;

import dev.laneway.pipeline.api.Transaction;

/** Decides which sessions this node may modify. */
public interface SessionOwnership {
  /** The ownership of a single node, which owns every session. */
  SessionOwnership EXCLUSIVE = new SessionOwnership() {};

  /** Acquires the session for this node. Returns false if another node owns it. */
  default boolean tryAcquire(Transaction transaction, String sessionKey) {
    return true;
  }

  /** Hints that the session is about to be opened, which saves round trips. */
  default void prefetch(Transaction transaction, String sessionKey) {}

  /** Reports that the session was loaded with unfinished messages. */
  default void onRestored(String sessionKey) {}

  /** Reports that the session is no longer loaded, so its ownership can be released. */
  default void onUnloaded(String sessionKey) {}

  /** Returns true if another node can own a session. */
  default boolean isShared() {
    return false;
  }
}
