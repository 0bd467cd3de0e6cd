package dev.laneway.app.tui;

import java.util.function.IntSupplier;
import org.jline.utils.WCWidth;

/**
 * Word-wraps a streamed answer incrementally, except in fenced code blocks. It only replaces spaces
 * with newlines, so offsets into the text remain valid.
 */
final class WordWrapper {
  private final IntSupplier columns;
  private boolean inFence;

  WordWrapper(IntSupplier columns) {
    this.columns = columns;
  }

  /**
   * Wraps {@code text}, which must start at a line boundary. The caller prints only up to the last
   * newline.
   */
  String wrap(String text) {
    StringBuilder wrapped = new StringBuilder(text);
    int start = 0;
    while (start < text.length()) {
      int newline = text.indexOf('\n', start);
      int end = newline < 0 ? text.length() : newline;
      if (text.substring(start, end).stripLeading().startsWith("```")) {
        inFence ^= newline >= 0;
      } else if (!inFence) {
        breakLine(wrapped, start, end);
      }
      start = end + 1;
    }
    return wrapped.toString();
  }

  void reset() {
    inFence = false;
  }

  private void breakLine(StringBuilder text, int start, int end) {
    int maxWidth = columns.getAsInt();
    int lineWidth = 0;
    int lastSpaceIndex = -1;
    int widthAtLastSpace = 0;
    for (int i = start; i < end; i += Character.charCount(text.codePointAt(i))) {
      lineWidth += Math.max(0, WCWidth.wcwidth(text.codePointAt(i)));
      if (text.charAt(i) == ' ') {
        lastSpaceIndex = i;
        widthAtLastSpace = lineWidth;
      }
      if (lineWidth >= maxWidth && lastSpaceIndex > start) {
        text.setCharAt(lastSpaceIndex, '\n');
        lineWidth -= widthAtLastSpace;
        lastSpaceIndex = -1;
      }
    }
  }
}
