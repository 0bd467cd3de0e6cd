package dev.laneway.plugin.session;

import static java.util.Objects.requireNonNull;

import java.util.List;

/** An entry in a session's history. */
public sealed interface Entry {
  /**
   * A user message.
   *
   * @param messageId the platform's message id; empty for an overflow summary
   * @param context a prefix for the model, such as the sender and the quoted message; may be empty
   * @param files images, valid UTF-8 text files, and PDFs, which also have a {@link
   *     StoredFile#toTextFile}
   */
  record User(
      String messageId, String senderName, String context, String text, List<StoredFile> files)
      implements Entry {
    /** Returns the model input: {@code context} followed by {@code text}. */
    public String prompt() {
      return context.isEmpty() ? text : context + "\n" + text;
    }
  }

  /**
   * A model response. The {@link ToolResult} of each call precedes any other later entry.
   *
   * @param messageId the platform id of the message being answered; empty for the output of a
   *     scheduled job
   * @param files the attachments that the agent added
   * @param providerData opaque data that the runtime replays to the model, such as signed
   *     reasoning; may be empty, and is never shown
   */
  record Assistant(
      String messageId,
      String text,
      List<ToolCall> calls,
      List<StoredFile> files,
      String providerData)
      implements Entry {
    public Assistant(String messageId, String text, List<ToolCall> calls, List<StoredFile> files) {
      this(messageId, text, calls, files, "");
    }
  }

  /** The result of the tool call {@code callId}. */
  record ToolResult(String callId, String tool, String text, boolean error) implements Entry {
    public ToolResult {
      requireNonNull(callId, "callId must not be null");
      requireNonNull(tool, "tool must not be null");
      requireNonNull(text, "text must not be null");
    }
  }

  /**
   * Partial output of a run that was aborted or failed, which is excluded from the model's context,
   * or a stop marker.
   */
  record Unfinished(String messageId, String text) implements Entry {
    /**
     * Returns true if this entry has no text and marks the preceding request as stopped or
     * superseded.
     */
    public boolean isStopMarker() {
      return text.isEmpty();
    }
  }

  /** A summary that replaces older entries in the model's context. */
  record Compaction(String summary) implements Entry {}

  /** Marks a session reset. Earlier entries are excluded from the model's context. */
  record Reset() implements Entry {}
}
