package dev.laneway.support.markdown;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.node.Node;

/**
 * Renders a table as text. A narrow table becomes an aligned grid in a code block; each row of a
 * wide one becomes "heading: value" lines.
 */
final class TableRenderer {
  /** The approximate column count that a code block displays on a phone without wrapping. */
  private static final int MAX_GRID_WIDTH = 40;

  /** Longer headings are rendered once instead of in every row. */
  private static final int MAX_REPEATED_HEADING_LENGTH = 60;

  private static final int MAX_CELLS = 200_000;
  private static final Pattern DELIMITER_ROW = Pattern.compile("[\\s>|:-]*+");
  private static final String SEPARATOR = " | ";

  private static final Pattern UNESCAPED_PIPE = Pattern.compile("(?<!\\\\)\\|");

  private record Cell(Node node, String text, int width) {}

  private final List<List<Cell>> rows;
  private final InlineRenderer inlineRenderer;
  private final int[] columnWidths;

  private TableRenderer(List<List<Cell>> rows, InlineRenderer inlineRenderer) {
    this.rows = rows;
    this.inlineRenderer = inlineRenderer;
    this.columnWidths = new int[rows.getFirst().size()];
    for (List<Cell> row : rows) {
      for (int column = 0; column < row.size(); column++) {
        columnWidths[column] = Math.max(columnWidths[column], row.get(column).width());
      }
    }
  }

  static TableRenderer of(TableBlock table, InlineRenderer inlineRenderer) {
    List<List<Cell>> rows = new ArrayList<>();
    for (Node section = table.getFirstChild(); section != null; section = section.getNext()) {
      for (Node row = section.getFirstChild(); row != null; row = row.getNext()) {
        List<Cell> cells = new ArrayList<>();
        for (Node cell = row.getFirstChild(); cell != null; cell = cell.getNext()) {
          DocumentBuilder builder = new DocumentBuilder();
          inlineRenderer.renderChildren(cell, builder);
          String text = builder.build().text();
          cells.add(new Cell(cell, text, getDisplayWidth(text)));
        }
        rows.add(cells);
      }
    }
    return new TableRenderer(rows, inlineRenderer);
  }

  /**
   * Returns true if the tables in {@code markdown} are small enough to parse. The parser pads short
   * rows, so a few kilobytes of input could otherwise produce a million cells.
   */
  static boolean isWithinCellLimit(String markdown) {
    long cellCount = 0;
    long columnCount = 0;
    for (Iterator<String> lines = markdown.lines().iterator(); lines.hasNext(); ) {
      String line = lines.next();
      if (line.isEmpty()) {
        columnCount = 0;
      } else if (DELIMITER_ROW.matcher(line).matches()) {
        columnCount = Math.max(columnCount, line.chars().filter(c -> c == '|').count() + 1);
      }
      cellCount += columnCount;
    }
    return cellCount <= Math.min(2L * markdown.length(), MAX_CELLS);
  }

  /**
   * Returns true if a row has more cells than the header, as when inline code contains a pipe. The
   * parser would drop them.
   */
  static boolean hasSurplusCells(String source) {
    int[] cellCounts =
        source
            .lines()
            .map(String::strip)
            .mapToInt(
                row -> UNESCAPED_PIPE.split(row.startsWith("|") ? row.substring(1) : row).length)
            .toArray();
    return IntStream.of(cellCounts).skip(2).anyMatch(count -> count > cellCounts[1]);
  }

  boolean fitsAsGrid() {
    return IntStream.of(columnWidths).sum() + SEPARATOR.length() * (columnWidths.length - 1)
            <= MAX_GRID_WIDTH
        && rows.stream().flatMap(List::stream).noneMatch(cell -> cell.text().contains("\n"));
  }

  String renderGrid() {
    List<String> lines = new ArrayList<>();
    for (List<Cell> row : rows) {
      StringJoiner line = new StringJoiner(SEPARATOR);
      for (int column = 0; column < row.size(); column++) {
        Cell cell = row.get(column);
        line.add(cell.text() + " ".repeat(columnWidths[column] - cell.width()));
      }
      lines.add(line.toString().stripTrailing());
    }
    lines.add(1, IntStream.of(columnWidths).mapToObj("-"::repeat).collect(joining("-+-")));
    return String.join("\n", lines);
  }

  /** Returns one writer per row, each of which renders a paragraph. */
  List<Runnable> createRowWriters(DocumentBuilder builder) {
    List<List<Cell>> body = rows.subList(1, rows.size());
    boolean labelled =
        !body.isEmpty()
            && rows.getFirst().stream()
                .allMatch(cell -> cell.text().length() <= MAX_REPEATED_HEADING_LENGTH);
    return (labelled ? body : rows)
        .stream().<Runnable>map(row -> () -> writeRow(row, labelled, builder)).toList();
  }

  private void writeRow(List<Cell> row, boolean labelled, DocumentBuilder builder) {
    int columnCount = row.size();
    while (columnCount > 0 && row.get(columnCount - 1).text().isEmpty()) {
      columnCount--;
    }
    for (int column = 0; column < columnCount; column++) {
      if (column > 0) {
        builder.appendText(labelled ? "\n" : SEPARATOR);
      }
      String heading = rows.getFirst().get(column).text();
      if (labelled && !heading.isEmpty()) {
        builder.appendStyled(Style.BOLD, "", () -> builder.appendText(heading + ":"));
        builder.appendText(" ");
      }
      inlineRenderer.renderChildren(row.get(column).node(), builder);
    }
  }

  /**
   * Returns the width of {@code text} in a monospace font, where CJK characters and emoji take two
   * columns.
   */
  private static int getDisplayWidth(String text) {
    return text.codePoints()
        .map(c ->
            Character.getType(c) == Character.NON_SPACING_MARK
                ? 0
                : SyntaxMask.isCjk(c) || Character.isEmojiPresentation(c) ? 2 : 1)
        .sum();
  }
}
