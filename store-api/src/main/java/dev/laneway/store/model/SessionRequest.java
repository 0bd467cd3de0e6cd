package dev.laneway.store.model;

import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.session.Requester;
import java.time.Instant;
import java.util.List;

/**
 * A request to a session. If another node owns the session, the request is stored until that node
 * executes it.
 */
public sealed interface SessionRequest {
  /** Stores and routes an admitted message. */
  record Deliver(AdmittedMessage message, List<Attachment> attachments) implements SessionRequest {}

  /** Enqueues an internal prompt that is already stored. */
  record EnqueueStored(long number) implements SessionRequest {}

  /** Reopens a message if its current outcome is still the failure at {@code failedAt}. */
  record Retry(long number, Instant failedAt, String requestedBy) implements SessionRequest {}

  /**
   * Uncounts one interrupted attempt of each unfinished message, because the session's owner lost
   * its database connection, which the next owner cannot distinguish from a crash.
   */
  record RefundAttempt() implements SessionRequest {}

  record Rename(String title) implements SessionRequest {}

  record Stop(Requester requester) implements SessionRequest {}

  record Cancel(String messageId, Requester requester) implements SessionRequest {}

  record CancelByNumber(long number, Requester requester) implements SessionRequest {}

  record Edit(MessageKey message, String text) implements SessionRequest {}

  record Delete(MessageKey message) implements SessionRequest {}
}
