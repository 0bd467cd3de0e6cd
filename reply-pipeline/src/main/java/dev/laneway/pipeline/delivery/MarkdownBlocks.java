package dev.laneway.pipeline.delivery;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Markdown split into blocks for {@code streaming: "block"}. A boundary depends only on the text up
 * to the first character of the next block, so a partial reply and the complete reply have the same
 * boundaries.
 *
 * @param remainder the text after the completed blocks
 * @param openFence the code fence that is open where splitting ended; empty if there is none
 */
record MarkdownBlocks(List<String> completed, String remainder, String openFence) {
  /** Keeps a heading or a short paragraph in the same block as the text that follows it. */
  private static final int MIN_BLOCK_LENGTH = 200;

  private static final Pattern FENCE = Pattern.compile("[ \\t]*+(`{3,}+(?!.*`)|~{3,}+)(.*)");

  /**
   * Splits at blank lines outside code fences and indented text, into at most {@code maxBlocks}
   * completed blocks.
   */
  static MarkdownBlocks split(String markdown, int maxBlocks) {
    List<String> completed = new ArrayList<>();
    String openFence = "";
    boolean afterBlank = false;
    int blockStart = 0;
    int lineStart = 0;
    while (lineStart < markdown.length() && completed.size() < maxBlocks) {
      int newline = markdown.indexOf('\n', lineStart);
      int lineEnd = newline < 0 ? markdown.length() : newline;
      String line = markdown.substring(lineStart, lineEnd).stripTrailing();
      boolean opensBlock =
          afterBlank
              && openFence.isEmpty()
              && !line.isEmpty()
              && !Character.isWhitespace(line.charAt(0));
      if (opensBlock && lineStart - blockStart >= MIN_BLOCK_LENGTH) {
        completed.add(markdown.substring(blockStart, lineStart));
        blockStart = lineStart;
      }
      Matcher fence = FENCE.matcher(line);
      if (fence.matches()) {
        if (openFence.isEmpty()) {
          openFence = fence.group(1);
        } else if (fence.group(1).startsWith(openFence) && fence.group(2).isEmpty()) {
          openFence = "";
        }
      }
      afterBlank = line.isEmpty();
      lineStart = lineEnd + 1;
    }
    return new MarkdownBlocks(completed, markdown.substring(blockStart), openFence);
  }
}
