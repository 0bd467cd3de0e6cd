package dev.laneway.store.api;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.store.model.AccountId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One outbound platform message.
 *
 * @param number assigned by the store, increasing in order of insertion
 * @param messageNumber the number of the message that it answers; 0 if that message was not stored
 * @param inReplyTo the platform's id of that message, if a native reply can refer to it
 * @param firstChunk true for the first row of an answer
 */
public record OutboxRow(
    long number,
    long messageNumber,
    String sessionKey,
    AccountId account,
    Address address,
    @Nullable String inReplyTo,
    boolean firstChunk,
    Payload payload,
    Instant createdAt,
    Status status) {

  /** The content to send. */
  public sealed interface Payload {
    /** A rendered chunk. After it is sent, only its plain text is retained. */
    record Text(Chunk chunk) implements Payload {}

    /** A reference to a file in the row's session. */
    record File(String id, String name) implements Payload {}

    /**
     * Markdown that was stored without rendering. The row is replaced by its chunks before it is
     * sent.
     */
    record Unrendered(String markdown) implements Payload {}

    /**
     * A message with buttons.
     *
     * @param content a {@link Text} that keeps its markup after it is sent, or {@link Unrendered}
     *     Markdown whose last chunk gets the buttons
     * @param menuId the {@link ButtonMenuTable.Row#id} of the buttons
     */
    record WithButtons(Payload content, String menuId) implements Payload {}

    /** The removal of a closed menu's buttons from the message that displays them. */
    record ButtonRemoval(String menuId) implements Payload {}
  }

  /** The delivery state of a row. */
  public enum State {
    PENDING,
    /** An attempt had an unknown result. The row is sent again. */
    UNCERTAIN,
    SENT,
    UNDELIVERABLE;

    public boolean isUnsent() {
      return this == PENDING || this == UNCERTAIN;
    }
  }

  /**
   * The delivery state and attempt history of a row.
   *
   * @param unknownResultCount the number of attempts with an unknown result; a duplicate is
   *     possible only if this is positive
   * @param lastError the error of the latest failed attempt, or the reason for a delay; empty if
   *     none
   * @param platformId the platform's id of the sent message; empty if unsent
   * @param discarded true if an operator or a stop discarded the row, which excludes it from the
   *     open rows
   */
  public record Status(
      State state,
      int attemptCount,
      int unknownResultCount,
      String lastError,
      String platformId,
      Instant updatedAt,
      Instant expiresAt,
      boolean discarded) {

    public static Status pending(Instant now, Instant expiresAt) {
      return new Status(State.PENDING, 0, 0, "", "", now, expiresAt, false);
    }

    public Status withAttempt() {
      return new Status(
          state,
          attemptCount + 1,
          unknownResultCount,
          lastError,
          platformId,
          updatedAt,
          expiresAt,
          discarded);
    }

    public Status markSent(String id, Instant now) {
      return new Status(
          State.SENT, attemptCount, unknownResultCount, lastError, id, now, expiresAt, false);
    }

    public Status markDelayed(String error, Instant now) {
      return new Status(
          state, attemptCount, unknownResultCount, error, platformId, now, expiresAt, discarded);
    }

    public Status markUncertain(String error, Instant now) {
      return new Status(
          State.UNCERTAIN,
          attemptCount,
          unknownResultCount + 1,
          error,
          platformId,
          now,
          expiresAt,
          false);
    }

    public Status markUndeliverable(String reason, Instant now) {
      return new Status(
          State.UNDELIVERABLE,
          attemptCount,
          unknownResultCount,
          reason,
          platformId,
          now,
          expiresAt,
          false);
    }

    public Status markDiscarded(String reason, Instant now) {
      return new Status(
          State.UNDELIVERABLE,
          attemptCount,
          unknownResultCount,
          reason,
          platformId,
          now,
          expiresAt,
          true);
    }

    public Status markForRetry(Instant now, Instant newExpiry) {
      State unsent = unknownResultCount > 0 ? State.UNCERTAIN : State.PENDING;
      return new Status(
          unsent, attemptCount, unknownResultCount, lastError, "", now, newExpiry, false);
    }
  }

  public OutboxRow with(Status status) {
    return with(payload, status);
  }

  public OutboxRow with(Payload payload, Status status) {
    return new OutboxRow(
        number,
        messageNumber,
        sessionKey,
        account,
        address,
        inReplyTo,
        firstChunk,
        payload,
        createdAt,
        status);
  }

  /** Returns a new row for the same answer and address. */
  public OutboxRow createSibling(boolean firstChunk, Payload payload, Status status) {
    return new OutboxRow(
        0,
        messageNumber,
        sessionKey,
        account,
        address,
        inReplyTo,
        firstChunk,
        payload,
        createdAt,
        status);
  }
}
