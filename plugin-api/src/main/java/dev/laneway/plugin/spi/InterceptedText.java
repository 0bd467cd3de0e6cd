package dev.laneway.plugin.spi;

import static java.util.Objects.requireNonNull;

/**
 * A text that has not been stored or sent yet.
 *
 * @param origin for outbound text and tool results, that of the message being answered
 */
public record InterceptedText(Kind kind, String text, MessageOrigin origin) {
  public InterceptedText {
    requireNonNull(kind, "kind must not be null");
    requireNonNull(text, "text must not be null");
    requireNonNull(origin, "origin must not be null");
  }

  public InterceptedText withText(String text) {
    return new InterceptedText(kind, text, origin);
  }

  /** What the text is. */
  public enum Kind {
    /** A message, including a command and an unaddressed message of a group chat. */
    MESSAGE,
    EDIT,
    /** The message that a message replies to. */
    QUOTE,
    /** The title or an earlier message of a thread. */
    THREAD_HISTORY,
    /** The text of an inbound file, or the transcript of a voice note. */
    ATTACHMENT,
    /** The name of an inbound file. */
    FILE_NAME,
    /** The display name of a message's sender, or of a quoted message's. */
    SENDER_NAME,
    TOOL_RESULT,
    /** One string or number in the arguments of a tool call. */
    TOOL_ARGUMENT,
    /** An answer, or the text that precedes a tool call. */
    ANSWER,
    /** The beginning of an answer that is being streamed. */
    PREVIEW,
    /** A runtime's notice, error or approval request, or the reply of a plugin's command. */
    NOTICE,
    /** The name of a file that is attached to an answer, or its content if that is UTF-8 text. */
    OUTBOUND_FILE;

    public boolean isInbound() {
      return switch (this) {
        case MESSAGE,
            EDIT,
            QUOTE,
            THREAD_HISTORY,
            ATTACHMENT,
            FILE_NAME,
            SENDER_NAME,
            TOOL_RESULT ->
            true;
        case TOOL_ARGUMENT, ANSWER, PREVIEW, NOTICE, OUTBOUND_FILE -> false;
      };
    }
  }
}
