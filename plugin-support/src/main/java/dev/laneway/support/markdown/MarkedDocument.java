package dev.laneway.support.markdown;

import java.util.BitSet;
import java.util.List;

/**
 * A complete answer as plain text, including link URLs and quote prefixes, with style marks.
 *
 * @param marks ordered and nested like {@link StyledText#ranges}
 * @param blockEnds the end offsets of paragraphs, lists, tables and code blocks
 */
record MarkedDocument(String text, List<Mark> marks, BitSet blockEnds) {
  /** The prefix of each line in a {@link Style#QUOTE} mark. */
  static final String QUOTE_PREFIX = "> ";

  /** The range of a style. A link's range includes its {@link #formatUrlSuffix URL suffix}. */
  record Mark(Style style, int start, int end, String detail) {}

  static MarkedDocument ofPlainText(String text) {
    return new MarkedDocument(text, List.of(), new BitSet());
  }

  static String formatUrlSuffix(String url) {
    return " (" + url + ")";
  }
}
