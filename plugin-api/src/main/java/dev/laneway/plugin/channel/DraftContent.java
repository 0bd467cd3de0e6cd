package dev.laneway.plugin.channel;

import org.jspecify.annotations.Nullable;

/**
 * The state of a streaming answer. Both components are model output, so the channel must escape
 * them and disable mentions.
 *
 * @param markdown the whole text so far, which may be empty or exceed {@link
 *     Capabilities#textLimit}. It extends the previous text, except after a tool call or a retry
 * @param runningTool the name of the running tool, for a status line; null if none is running
 */
public record DraftContent(String markdown, @Nullable String runningTool) {
  /** Returns the text followed by a status line, for platforms without a native status. */
  public String toMarkdownWithStatus() {
    // Backticks are replaced to keep the name inside its code span.
    return runningTool == null
        ? markdown
        : markdown + "\n\nRunning `" + runningTool.replace('`', '\'') + "`…";
  }
}
