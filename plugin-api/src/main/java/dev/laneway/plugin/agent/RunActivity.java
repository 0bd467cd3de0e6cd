package dev.laneway.plugin.agent;

/**
 * The current activity of a run. The watchdog reports a run without progress as long-running during
 * a {@link ModelCall}, and as stalled otherwise.
 */
public sealed interface RunActivity {
  /** A model request is in flight. */
  record ModelCall() implements RunActivity {}

  /** A tool is executing. Chats display its {@code name}, never its arguments. */
  record ToolUse(String name) implements RunActivity {}

  /** Any other progress. */
  record Status() implements RunActivity {}
}
