package dev.laneway.store.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An event in the processing of a message that its row does not show. */
public sealed interface MessageEvent {
  Instant at();

  /** A notice to the sender that an attachment was unreadable, or was read only in part. */
  record AttachmentNotice(Instant at, String text) implements MessageEvent {}

  /**
   * The start of a wait.
   *
   * @param detail depends on {@code cause}; empty if it has none
   */
  record Wait(Instant at, WaitCause cause, String detail) implements MessageEvent {}

  /**
   * The reopening of a failed message. The components after {@code requestedBy} archive the failed
   * attempt.
   *
   * @param startedAt null if the attempt never entered a run
   * @param detail for operators only; empty if none
   */
  record Retry(
      Instant at,
      String requestedBy,
      @Nullable Instant startedAt,
      Instant failedAt,
      String reason,
      String detail)
      implements MessageEvent {}
}
