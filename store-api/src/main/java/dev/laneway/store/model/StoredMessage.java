package dev.laneway.store.model;

import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.text.EnumNames;
import java.time.Instant;

/**
 * A message row.
 *
 * @param number assigned by the store, increasing in order of arrival
 */
public record StoredMessage(
    long number,
    String sessionKey,
    Instant receivedAt,
    MessageSource source,
    MessageContent content,
    ExecutionOptions options,
    ProcessingState state) {

  /**
   * Returns the number of the first fragment of its paste, album or burst, which can be its own
   * number.
   */
  public long getGroupNumber() {
    return state.groupNumber() == 0 ? number : state.groupNumber();
  }

  /** Returns true if the message is unfinished, is not a command, and is not in a run. */
  public boolean isWaiting() {
    return state.phase() != Phase.ENDED
        && !state.isInRun()
        && options.kind() != ExecutionOptions.Kind.COMMAND;
  }

  public boolean hasFailed() {
    OutcomeRecord outcome = state.outcome();
    return outcome != null && outcome.outcome() == Outcome.FAILED;
  }

  public StoredMessage withNumber(long number) {
    return new StoredMessage(number, sessionKey, receivedAt, source, content, options, state);
  }

  public StoredMessage with(MessageContent content) {
    return new StoredMessage(number, sessionKey, receivedAt, source, content, options, state);
  }

  public StoredMessage with(ProcessingState state) {
    return new StoredMessage(number, sessionKey, receivedAt, source, content, options, state);
  }

  /**
   * Returns the text for listings, without the bracketed line that introduces an internal prompt to
   * the model.
   */
  public String getDisplayText() {
    boolean isInternal =
        options.kind() == ExecutionOptions.Kind.BACKGROUND
            || options.kind() == ExecutionOptions.Kind.REPORT;
    return isInternal ? content.text().replaceFirst("^\\[.*]\n+", "") : content.text();
  }

  /** Returns the fields that are visible to the session's clients. */
  public MessageStatus toStatus() {
    OutcomeRecord outcome = state.outcome();
    return new MessageStatus(
        number,
        sessionKey,
        source.account().channel(),
        source.id(),
        source.senderId(),
        source.senderName(),
        content.text(),
        receivedAt,
        options.kind() == ExecutionOptions.Kind.COMMAND
            ? ""
            : EnumNames.format(options.settings().mode().value()),
        state.phase(),
        outcome == null ? null : outcome.outcome(),
        outcome == null ? "" : outcome.reason(),
        outcome == null ? "" : outcome.notice());
  }
}
