package dev.laneway.store.model;

/** Why a message waits. A constant's comment states what {@link MessageEvent.Wait#detail} holds. */
public enum WaitCause {
  /** Further fragments of a paste, album or burst. */
  FRAGMENTS,
  DOWNLOADS,
  ACTIVE_RUN,
  EARLIER_MESSAGES,
  DEBOUNCE,
  /** The detail is the lane's name. */
  LANE,
  /** Any node's permit in a cluster. The detail is the lane's name. */
  SHARED_LANE,
  /** The detail is the provider's error. */
  PROVIDER,
  /** An earlier message of its session waits for a provider. */
  SUSPENDED_SESSION,
  /** Its session was loaded by another process, while the message was not in a run. */
  RESTART,
  /** The process was lost while the message was in a run. */
  CRASH,
  /** The detail is the error that rolled the transaction back. */
  ROLLBACK
}
