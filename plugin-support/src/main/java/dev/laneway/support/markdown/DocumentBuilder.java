package dev.laneway.support.markdown;

import dev.laneway.support.markdown.MarkedDocument.Mark;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Builds a {@link MarkedDocument} sequentially, handling block separators and line prefixes. */
final class DocumentBuilder {
  private final StringBuilder text = new StringBuilder();
  private final List<Mark> marks = new ArrayList<>();
  private final BitSet blockEnds = new BitSet();
  private final Set<Style> activeStyles = EnumSet.noneOf(Style.class);
  private String linePrefix = "";
  private int pendingNewlines;

  /** Requests at least {@code count} newlines before the next block. */
  void requestNewlines(int count) {
    pendingNewlines = Math.max(pendingNewlines, count);
  }

  /**
   * Appends the block that {@code contentWriter} writes.
   *
   * @param firstLinePrefix the indentation and list marker of the first line
   */
  void appendBlock(boolean quoted, String firstLinePrefix, Runnable contentWriter) {
    if (!text.isEmpty()) {
      blockEnds.set(text.length(), pendingNewlines > 1);
      text.repeat('\n', Math.max(1, pendingNewlines));
    }
    pendingNewlines = 0;
    String quotePrefix = quoted ? MarkedDocument.QUOTE_PREFIX : "";
    linePrefix = quotePrefix + " ".repeat(firstLinePrefix.length());
    Runnable blockWriter =
        () -> {
          text.append(quotePrefix).append(firstLinePrefix);
          contentWriter.run();
        };
    if (quoted) {
      appendStyled(Style.QUOTE, "", blockWriter);
    } else {
      blockWriter.run();
    }
  }

  boolean isActive(Style style) {
    return activeStyles.contains(style);
  }

  void appendText(String masked) {
    String fragment = SyntaxMask.unmaskSyntax(masked);
    text.append(linePrefix.isEmpty() ? fragment : fragment.replace("\n", "\n" + linePrefix));
  }

  /**
   * Applies {@code style} to the output of {@code contentWriter}, unless that style is already
   * active or inline code is.
   */
  void appendStyled(Style style, String detail, Runnable contentWriter) {
    if (isActive(Style.CODE) || !activeStyles.add(style)) {
      contentWriter.run();
      return;
    }
    int start = text.length();
    int markIndex = marks.size();
    contentWriter.run();
    activeStyles.remove(style);
    marks.add(markIndex, new Mark(style, start, text.length(), detail));
  }

  MarkedDocument build() {
    return new MarkedDocument(text.toString(), marks, blockEnds);
  }
}
