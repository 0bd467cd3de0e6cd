package dev.laneway.webchat;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.StoredFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The payload of a {@code chat} event. */
record ChatEvent(
    String runId,
    String sessionKey,
    State state,
    @Nullable String deltaText,
    @Nullable Boolean replace,
    @Nullable ChatMessage message,
    @Nullable String errorMessage,
    @Nullable Outcome outcome) {

  enum State {
    DELTA,
    FINAL,
    ABORTED,
    ERROR
  }

  /**
   * Creates a delta event.
   *
   * @param replace whether {@code text} replaces the text so far, as it does after a tool call
   * @param fullText the cumulative text, or null to omit it
   */
  static ChatEvent ofDelta(RunKey run, String text, boolean replace, @Nullable String fullText) {
    return new ChatEvent(
        run.runId(),
        run.sessionKey(),
        State.DELTA,
        text,
        replace ? true : null,
        fullText == null ? null : ChatMessage.ofAssistant(fullText, List.of()),
        null,
        null);
  }

  /**
   * Creates an empty delta. OpenClaw's terminal client blocks further sends until a run has had an
   * event.
   */
  static ChatEvent ofPending(RunKey run) {
    return ofDelta(run, "", false, null);
  }

  /** Creates the single terminal event of a run. */
  static ChatEvent ofTerminal(MessageStatus status, Entry.@Nullable Assistant answer) {
    Outcome outcome = requireNonNull(status.outcome());
    State state =
        switch (outcome) {
          case ANSWERED, HANDLED, SUMMARIZED -> State.FINAL;
          case CANCELLED, SUPERSEDED -> State.ABORTED;
          case DROPPED, REFUSED, FAILED -> State.ERROR;
        };
    ChatMessage message = null;
    String error = null;
    if (state != State.FINAL) {
      error = status.notice().isEmpty() ? status.reason() : status.notice();
    } else if (answer != null) {
      message = ChatMessage.ofAssistant(answer.text(), answer.files());
    } else if (outcome == Outcome.HANDLED && !status.notice().isEmpty()) {
      message = ChatMessage.ofAssistant(status.notice(), List.of());
    }
    return new ChatEvent(
        status.id(), status.sessionKey(), state, null, null, message, error, outcome);
  }

  /**
   * Creates an event for output that answers no message, such as a reminder or a notice. Clients
   * display it as a finished run.
   */
  static ChatEvent ofUnsolicited(RunKey run, String text, List<StoredFile> files) {
    return new ChatEvent(
        run.runId(),
        run.sessionKey(),
        State.FINAL,
        null,
        null,
        ChatMessage.ofAssistant(text, files),
        null,
        null);
  }

  String extractText() {
    return message == null ? "" : message.content().getFirst().text();
  }
}
