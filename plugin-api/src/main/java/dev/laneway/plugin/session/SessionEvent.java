package dev.laneway.plugin.session;

import org.jspecify.annotations.Nullable;

/**
 * An event in a session. All except {@link Delta} and {@link ToolStarted} are published after the
 * commit.
 */
public sealed interface SessionEvent {
  String sessionKey();

  /** A message was stored or edited, or entered a non-terminal phase. */
  record MessageChanged(MessageStatus status) implements SessionEvent {
    @Override
    public String sessionKey() {
      return status.sessionKey();
    }
  }

  /**
   * A message reached its outcome. It is published once per message.
   *
   * @param answer the agent's answer; if several messages share one, only the first event has it
   */
  record MessageEnded(MessageStatus status, Entry.@Nullable Assistant answer)
      implements SessionEvent {
    @Override
    public String sessionKey() {
      return status.sessionKey();
    }
  }

  /**
   * A fragment of streamed text. None follows the message's {@link MessageEnded}.
   *
   * @param offset the character offset of {@code text} in the draft; 0 starts a new draft
   */
  record Delta(String sessionKey, String messageId, int offset, String text)
      implements SessionEvent {}

  /** A tool started executing. */
  record ToolStarted(String sessionKey, String messageId, String tool) implements SessionEvent {}

  /** An entry was appended to the history. */
  record Appended(String sessionKey, HistoryItem item) implements SessionEvent {}

  /** A gateway notice to the session's users that does not end any message. */
  record Notice(String sessionKey, String text) implements SessionEvent {}
}
