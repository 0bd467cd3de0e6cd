package dev.laneway.support.markdown;

import dev.laneway.support.markdown.MarkedDocument.Mark;
import dev.laneway.support.markdown.StyledText.Range;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Converts a range of a document to {@link StyledText}, omitting the URLs and quote prefixes that
 * the dialect renders natively.
 */
final class DocumentSlice {
  private final String document;
  private final int start;
  private final int end;

  /** The omitted characters, indexed relative to {@link #start}. */
  private final BitSet omitted = new BitSet();

  private DocumentSlice(String document, int start, int end) {
    this.document = document;
    this.start = start;
    this.end = end;
  }

  static StyledText of(String document, int start, int end, List<Mark> marks, Dialect dialect) {
    DocumentSlice slice = new DocumentSlice(document, start, end);
    List<Mark> supportedMarks = new ArrayList<>();
    for (Mark mark : marks) {
      if (dialect.shows(mark.style()) && slice.omitPlainSyntax(mark)) {
        supportedMarks.add(mark);
      }
    }
    return supportedMarks.isEmpty()
        ? StyledText.unstyled(document.substring(start, end))
        : slice.toStyledText(supportedMarks);
  }

  /**
   * Omits the plain-text syntax of {@code mark}. Returns false for a link that is split or has no
   * label, which stays plain text.
   */
  private boolean omitPlainSyntax(Mark mark) {
    if (mark.style() == Style.LINK) {
      int labelEnd = mark.end() - MarkedDocument.formatUrlSuffix(mark.detail()).length();
      if (mark.start() < start
          || mark.end() > end
          || document.substring(mark.start(), labelEnd).isBlank()) {
        return false;
      }
      omitted.set(labelEnd - start, mark.end() - start);
    } else if (mark.style() == Style.QUOTE) {
      for (int i = Math.max(mark.start(), start); i < Math.min(mark.end(), end); i++) {
        if (i == mark.start() || document.charAt(i - 1) == '\n') {
          omitted.set(i - start, i - start + MarkedDocument.QUOTE_PREFIX.length());
        }
      }
    }
    return true;
  }

  private StyledText toStyledText(List<Mark> marks) {
    int[] offsets = new int[end - start + 1];
    String text = buildVisibleText(offsets);
    List<Range> ranges = new ArrayList<>();
    for (Mark mark : marks) {
      int from = offsets[Math.clamp(mark.start(), start, end) - start];
      int to = offsets[Math.clamp(mark.end(), start, end) - start];
      // Markdown-like dialects ignore an inline delimiter that is adjacent to whitespace.
      boolean inline = mark.style() != Style.CODE_BLOCK && mark.style() != Style.QUOTE;
      while (inline && from < to && Character.isWhitespace(text.charAt(from))) {
        from++;
      }
      while (from < to && Character.isWhitespace(text.charAt(to - 1))) {
        to--;
      }
      if (from < to) {
        ranges.add(new Range(mark.style(), from, to, mark.detail()));
      }
    }
    return new StyledText(text, mergeAdjacentQuotes(ranges));
  }

  /**
   * Returns the text without omitted characters, and fills {@code offsets} with the new index of
   * each character.
   */
  private String buildVisibleText(int[] offsets) {
    int length = end - start;
    StringBuilder text = new StringBuilder(length);
    omitted.set(length); // A sentinel that terminates the last visible range.
    for (int from = 0; from < length; ) {
      int to = omitted.nextSetBit(from);
      int next = Math.min(omitted.nextClearBit(to), length);
      for (int i = from; i <= next; i++) {
        offsets[i] = text.length() + Math.min(i, to) - from;
      }
      text.append(document, start + from, start + to);
      from = next;
    }
    return text.toString();
  }

  /** Merges adjacent quote ranges, because each item of a quoted list has its own mark. */
  private static List<Range> mergeAdjacentQuotes(List<Range> ranges) {
    List<Range> merged = new ArrayList<>();
    int lastQuoteIndex = -1;
    for (Range range : ranges) {
      if (range.style() == Style.QUOTE) {
        if (lastQuoteIndex >= 0 && merged.get(lastQuoteIndex).end() + 1 == range.start()) {
          merged.set(
              lastQuoteIndex,
              new Range(Style.QUOTE, merged.get(lastQuoteIndex).start(), range.end(), ""));
          continue;
        }
        lastQuoteIndex = merged.size();
      }
      merged.add(range);
    }
    return merged;
  }
}
