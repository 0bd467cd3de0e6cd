package dev.laneway.runtime.privacy;

import dev.laneway.store.api.Store;
import dev.laneway.store.api.Tables;
import java.util.function.Predicate;

/** The writer that an erasure runs on: a gateway's, or the command line's while no gateway runs. */
interface ErasureHost {
  /** The operations of one write transaction. */
  interface Writer {
    Tables getTables();

    /** Returns false if the session has unfinished work, so that its rows must not change. */
    boolean tryLockSession(String sessionKey);

    /** Stops the delivery of an outbox row. Returns false if it is being sent. */
    boolean tryDiscardRow(long outboxNumber);

    /** Makes the session's clients discard their copy of it. */
    void publishDeletion(String sessionKey);
  }

  /** Runs {@code task} in a transaction, and returns once that has committed. */
  boolean runTransaction(Predicate<Writer> task) throws InterruptedException;

  /** Cancels the sender's unfinished messages. Returns true if there was none. */
  boolean cancelMessages(String senderId) throws InterruptedException;

  /** Ends the idle agent processes, which hold transcripts in memory. */
  void releaseAgentResources();

  /** Calls {@link Store#purgeDeletedRows}. */
  void purgeStore() throws InterruptedException;
}
