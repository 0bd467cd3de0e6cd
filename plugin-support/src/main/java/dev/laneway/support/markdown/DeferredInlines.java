package dev.laneway.support.markdown;

import java.util.function.Consumer;
import org.commonmark.node.CustomNode;
import org.commonmark.node.HtmlInline;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.commonmark.parser.Parser;

/**
 * A block's inline content, which is parsed in segments while it is rendered.
 *
 * <p>The syntax tree of dense markup takes 100 bytes per character. If it outlives a garbage
 * collection, copying it costs more than parsing it. A segment's tree is garbage before the next is
 * built.
 */
final class DeferredInlines extends CustomNode {
  /** The number of inline delimiters without a blank line from which parsing is deferred. */
  private static final int MIN_DELIMITER_COUNT = 2000;

  /** After this many attempts to end a segment, each twice as long, it extends to the end. */
  private static final int MAX_ATTEMPTS = 5;

  /** Precedes a segment, so that it is parsed as a paragraph and keeps its leading whitespace. */
  private static final String PREFIX = "x";

  private final String source;
  private final Parser inlineParser;
  private final int segmentLength;

  /**
   * Creates the node.
   *
   * @param inlineParser a parser whose only block type is the paragraph
   */
  DeferredInlines(String source, Parser inlineParser, int segmentLength) {
    this.source = source;
    this.inlineParser = inlineParser;
    this.segmentLength = segmentLength;
  }

  /**
   * Returns true if {@code markdown} is dense, and has no link reference definition, which segments
   * would not see.
   */
  static boolean isApplicable(String markdown) {
    int delimiterCount = 0;
    for (int index = 0;
        index < markdown.length() && delimiterCount < MIN_DELIMITER_COUNT;
        index++) {
      char character = markdown.charAt(index);
      if (character == '\n' && markdown.startsWith("\n", index + 1)) {
        delimiterCount = 0;
      } else if (isDelimiter(character)) {
        delimiterCount++;
      }
    }
    return delimiterCount == MIN_DELIMITER_COUNT && !markdown.contains("]:");
  }

  /**
   * Passes each segment's parent node to {@code consumer}. A segment ends only where no markup is
   * open.
   */
  void forEachSegment(Consumer<Node> consumer) {
    int start = 0;
    int attemptCount = 0;
    while (start < source.length()) {
      int end =
          attemptCount < MAX_ATTEMPTS
              ? findWordEnd(start + (segmentLength << attemptCount++))
              : source.length();
      Node segment = parseSegment(start, end);
      if (end == source.length() || !hasOpenMarkup(segment)) {
        consumer.accept(segment);
        start = end;
        attemptCount = 0;
      }
    }
  }

  /**
   * Returns the first offset from {@code minOffset} at which whitespace follows a word, or the
   * length of the source.
   */
  private int findWordEnd(int minOffset) {
    for (int offset = minOffset; offset < source.length(); offset++) {
      char previous = source.charAt(offset - 1);
      if ((source.charAt(offset) == ' ' || source.charAt(offset) == '\n')
          && previous > ' '
          && previous != '\\') {
        return offset;
      }
    }
    return source.length();
  }

  private Node parseSegment(int start, int end) {
    String prefix = start == 0 ? PREFIX + " " : PREFIX;
    Node paragraph = inlineParser.parse(prefix + source.substring(start, end)).getFirstChild();
    Text first = (Text) paragraph.getFirstChild();
    first.setLiteral(
        first.getLiteral().substring(Math.min(prefix.length(), first.getLiteral().length())));
    if (first.getLiteral().isEmpty()) {
      first.unlink();
    }
    return paragraph;
  }

  /** Returns true if later text could close a delimiter, a tag or a formula in {@code parent}. */
  private static boolean hasOpenMarkup(Node parent) {
    for (Node node = parent.getFirstChild(); node != null; node = node.getNext()) {
      if (node instanceof Text text
          ? hasOpenMarkup(text.getLiteral())
          : (node instanceof HtmlInline || hasOpenMarkup(node))) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasOpenMarkup(String literal) {
    for (int index = 0; index < literal.length(); index++) {
      if (isDelimiter(literal.charAt(index))) {
        return true;
      }
    }
    return literal.lastIndexOf(SyntaxMask.FORMULA_START)
        > literal.lastIndexOf(SyntaxMask.FORMULA_END);
  }

  private static boolean isDelimiter(char character) {
    return switch (character) {
      case '*', '_', '~', '`', '[', '<' -> true;
      default -> false;
    };
  }
}
