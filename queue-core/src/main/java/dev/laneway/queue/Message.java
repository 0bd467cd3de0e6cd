package dev.laneway.queue;

/**
 * A unit of work for a session.
 *
 * @param id unique within the session
 * @param authority the sender, and which messages this one may displace in {@link Mode#INTERRUPT}
 * @param audience a key that represents the reply address and the sender's permissions; messages
 *     share a run only if their keys are equal
 */
public record Message<P>(
    String id,
    P payload,
    Authority authority,
    Object audience,
    QueueSettings settings,
    RunSpec run) {
  public String sender() {
    return authority.sender();
  }

  boolean hasSameAudience(Message<?> other) {
    return audience.equals(other.audience);
  }
}
