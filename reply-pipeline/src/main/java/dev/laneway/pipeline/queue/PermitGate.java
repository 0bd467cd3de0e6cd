package dev.laneway.pipeline.queue;

/** Orders the lanes of this node's dispatcher with those of other nodes. */
public interface PermitGate {
  /** The gate of a single node, whose dispatcher has every waiting session. */
  PermitGate OPEN = (_, _) -> true;

  /** Returns true if the session takes a free permit of {@code lane} now. It never throws. */
  boolean tryAdmit(String sessionKey, String lane);
}
