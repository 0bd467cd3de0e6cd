package dev.laneway.support.markdown;

import dev.laneway.plugin.channel.Chunk;
import dev.laneway.support.markdown.MarkedDocument.Mark;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Splits a document into chunks. Each candidate is formatted and then measured, so a dialect need
 * not predict the length of its markup.
 */
final class ChunkSplitter {
  private static final Pattern GRAPHEME_CLUSTER = Pattern.compile("\\X");
  private static final double MARGIN_PER_RETRY = 0.05;

  private final MarkedDocument document;
  private final String text;
  private final Dialect dialect;
  private final int limit;
  private final BitSet insideLink = new BitSet();
  private final List<Chunk> chunks = new ArrayList<>();

  /** The marks that start before the current chunk and extend into it. */
  private final List<Mark> openMarks = new ArrayList<>();

  private int nextMarkIndex;

  ChunkSplitter(MarkedDocument document, Dialect dialect, int limit) {
    if (limit < 1) {
      throw new IllegalArgumentException("limit must be positive, got " + limit);
    }
    this.document = document;
    this.text = document.text().stripTrailing();
    this.dialect = dialect;
    this.limit = limit;
    for (Mark mark : document.marks()) {
      if (mark.style() == Style.LINK) {
        insideLink.set(mark.start(), mark.end());
      }
    }
  }

  List<Chunk> splitDocument() {
    int start = skipWhitespace(0);
    while (start < text.length()) {
      updateOpenMarks(start);
      start = skipWhitespace(addChunk(start));
    }
    return chunks;
  }

  /** Adds the chunk at {@code start} and returns its end offset. */
  private int addChunk(int start) {
    int maxLength = limit;
    for (int retryCount = 0; ; retryCount++) {
      int end = findSplitOffset(start, maxLength);
      String plain = text.substring(start, end).stripTrailing();
      StyledText styled =
          DocumentSlice.of(text, start, start + plain.length(), getMarksBefore(end), dialect);
      if (styled.text().isBlank() && (plain.isBlank() || plain.strip().equals(">"))) {
        return end;
      }
      String formatted = dialect.format(styled);
      double limitRatio = computeLimitRatio(styled, formatted, plain);
      if (limitRatio <= 1) {
        chunks.add(new Chunk(formatted, plain));
        return end;
      }
      if (end == text.offsetByCodePoints(start, 1)) {
        chunks.add(Chunk.ofPlain(plain)); // Even one code point exceeds the limit with markup.
        return end;
      }
      // The margin grows with retryCount, to converge when markup is concentrated at the start.
      maxLength = (int) ((end - start) / (limitRatio * (1 + retryCount * MARGIN_PER_RETRY)));
    }
  }

  /** Returns the highest ratio of the candidate's size to any of the platform's limits. */
  private double computeLimitRatio(StyledText styled, String formatted, String plain) {
    Measure measure = dialect.measure();
    int size = measure.length(measure.countsMarkup() ? formatted : plain);
    if (measure.countsMarkup() && size <= limit) {
      size = Math.max(size, measure.length(dialect.format(StyledText.unstyled(plain))));
    }
    return Math.max((double) size / limit, dialect.load(styled, formatted));
  }

  /**
   * Returns the preferred split offset within {@code maxLength} of {@code start}, advancing by at
   * least one code point.
   */
  private int findSplitOffset(int start, int maxLength) {
    if (maxLength >= text.length() - start) {
      return text.length();
    }
    int maxOffset = start + maxLength;
    // Prefer a lower-priority boundary to a chunk shorter than a third of maxLength.
    int minOffset = start + maxLength / 3 + 1;
    List<IntPredicate> boundariesByPriority =
        List.of(
            document.blockEnds()::get,
            offset -> text.charAt(offset) == '\n',
            offset -> isSentenceBoundary(offset) && !insideLink.get(offset),
            offset -> text.charAt(offset) == ' ' && !insideLink.get(offset),
            offset -> text.charAt(offset) == ' ');
    for (IntPredicate boundary : boundariesByPriority) {
      for (int offset = maxOffset; offset >= minOffset; offset--) {
        if (boundary.test(offset)) {
          return offset;
        }
      }
    }
    return findGraphemeBoundary(start, maxOffset);
  }

  private boolean isSentenceBoundary(int offset) {
    char before = text.charAt(offset - 1);
    return (text.charAt(offset) == ' ' && ".!?".indexOf(before) >= 0) || "。！？".indexOf(before) >= 0;
  }

  /**
   * Returns the last grapheme cluster boundary up to {@code maxOffset}, or a code point boundary if
   * the first cluster is longer.
   */
  private int findGraphemeBoundary(int start, int maxOffset) {
    // Whether maxOffset is a boundary depends on the next code point.
    Matcher cluster =
        GRAPHEME_CLUSTER.matcher(text).region(start, Math.min(text.length(), maxOffset + 3));
    int boundary = start;
    while (cluster.find() && cluster.end() <= maxOffset) {
      boundary = cluster.end();
    }
    return boundary > start
        ? boundary
        : Math.max(
            text.offsetByCodePoints(start, 1),
            Character.isLowSurrogate(text.charAt(maxOffset)) ? maxOffset - 1 : maxOffset);
  }

  /** Skips the whitespace at {@code splitOffset}, preserving the indentation of the next line. */
  private int skipWhitespace(int splitOffset) {
    int lineStart = -1;
    int offset = splitOffset;
    for (; offset < text.length() && Character.isWhitespace(text.charAt(offset)); offset++) {
      if (text.charAt(offset) == '\n') {
        lineStart = offset + 1;
      }
    }
    return splitOffset == 0 ? Math.max(lineStart, 0) : lineStart >= 0 ? lineStart : offset;
  }

  private void updateOpenMarks(int start) {
    List<Mark> marks = document.marks();
    while (nextMarkIndex < marks.size() && marks.get(nextMarkIndex).start() < start) {
      openMarks.add(marks.get(nextMarkIndex++));
    }
    openMarks.removeIf(mark -> mark.end() <= start);
  }

  private List<Mark> getMarksBefore(int end) {
    List<Mark> result = new ArrayList<>(openMarks);
    List<Mark> marks = document.marks();
    for (int offset = nextMarkIndex;
        offset < marks.size() && marks.get(offset).start() < end;
        offset++) {
      result.add(marks.get(offset));
    }
    return result;
  }
}
