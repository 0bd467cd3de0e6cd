package dev.laneway.pipeline.session;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.plugin.session.SessionEvent;

/** Passes this node's session events on to subscribers elsewhere. */
public interface EventRelay {
  EventRelay NONE = new EventRelay() {};

  /** Relays {@code event} if {@code transaction} commits. */
  default void relay(Transaction transaction, SessionEvent event) {}

  /** Relays an event that is not stored. Thread-safe. */
  default void relayTransient(SessionEvent event) {}

  /** Relays {@code change} if {@code transaction} commits. */
  default void relayChange(Transaction transaction, String sessionKey, SessionChange change) {}
}
