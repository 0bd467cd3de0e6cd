package dev.laneway.pipeline.intake;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.session.Stopped;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.SessionRequest;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Passes requests to the node that owns their session. */
public interface RequestForwarder {
  /** The forwarder of a single node, which owns every session. */
  RequestForwarder NONE = new RequestForwarder() {};

  /** Stores {@code request} for the owning node. The future completes with that node's result. */
  default CompletableFuture<Stopped> forward(
      Transaction transaction, String sessionKey, SessionRequest request) {
    throw new IllegalStateException("no other node can own the session " + sessionKey);
  }

  /**
   * Passes the requests that were forwarded to an owned session to {@code executor}, oldest first.
   */
  default void drainRequests(
      Transaction transaction, String sessionKey, Function<SessionRequest, Stopped> executor) {}

  /** Returns the session key of a message that was forwarded and is not stored as a message yet. */
  default Optional<String> findForwardedSession(Transaction transaction, MessageKey message) {
    return Optional.empty();
  }
}
