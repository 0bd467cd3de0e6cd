package dev.laneway.store.api;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The requests for an owner's approval. They are deleted with their message. */
public interface ApprovalTable {
  /** The decision on a request. Only {@link #PENDING} can change. */
  enum State {
    PENDING,
    APPROVED,
    DENIED,
    EXPIRED,
    /** The run ended, or made another request, before the decision. */
    CANCELLED
  }

  /**
   * What a run asks for.
   *
   * @param callId the id of the stored tool call that waits; empty if there is none
   * @param tool the tool's name; empty if the runtime describes the action in {@code text}
   * @param text the tool's arguments, or that description
   */
  record Request(String callId, String tool, String text) {}

  /**
   * One request and its decision.
   *
   * @param id the number that owners type
   * @param messageNumber the number of the message that the run was answering
   * @param requester the requester's name and id, for display
   * @param decidedBy the owner's sender id; empty unless the state is approved or denied
   * @param consumed true once a run has received the decision, or none can receive it any more
   */
  record Row(
      long id,
      String sessionKey,
      long messageNumber,
      String requester,
      Request request,
      Instant createdAt,
      Instant expiresAt,
      State state,
      String decidedBy,
      @Nullable Instant decidedAt,
      boolean consumed) {}

  void insert(Row row);

  Optional<Row> find(long id);

  /** Returns the session's request that is not consumed. A session has at most one. */
  Optional<Row> findUnconsumed(String sessionKey);

  /** Returns the pending requests of all sessions, oldest first. */
  List<Row> listPending();

  /** Returns the requests of one message, oldest first. */
  List<Row> listForMessage(long messageNumber);

  /**
   * Changes a pending request to {@code state}. Returns false if it is not pending, so that among
   * concurrent callers on all nodes only one succeeds.
   */
  boolean decide(long id, State state, String decidedBy, Instant now);

  void markConsumed(long id);
}
