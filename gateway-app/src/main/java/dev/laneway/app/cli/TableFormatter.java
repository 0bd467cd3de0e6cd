package dev.laneway.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.laneway.plugin.text.Excerpts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Formats records or JSON objects as aligned columns. */
final class TableFormatter {
  private static final int MAX_CELL_WIDTH = 100;
  private static final int COLUMN_GAP = 2;

  private TableFormatter() {}

  /**
   * Returns a header row and one row for each element of {@code list}, with control characters
   * removed.
   */
  static String format(Object list, String emptyText, String... fields) {
    JsonNode objects = new ObjectMapper().valueToTree(list);
    if (objects.isEmpty()) {
      return emptyText;
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(formatHeadings(Stream.of(fields)));
    for (JsonNode object : objects) {
      rows.add(Stream.of(fields).map(field -> formatCell(field, object.path(field))).toList());
    }
    return alignColumns(rows, fields.length);
  }

  static List<String> formatHeadings(Stream<String> fields) {
    return fields
        .map(field -> field.replaceAll("\\p{Upper}", " $0").toUpperCase(Locale.ROOT))
        .toList();
  }

  /** Aligns the first {@code leftAlignedCount} columns to the left, and the others to the right. */
  static String alignColumns(List<List<String>> rows, int leftAlignedCount) {
    int[] widths = new int[rows.getFirst().size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length()));
    }
    var lines = new StringJoiner("\n");
    for (List<String> row : rows) {
      var line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        String cell = row.get(column);
        int padding = widths[column] - cell.length();
        int leftPadding = column < leftAlignedCount ? 0 : padding;
        line.repeat(' ', leftPadding).append(cell).repeat(' ', padding - leftPadding + COLUMN_GAP);
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines.toString();
  }

  static String truncateCell(String text) {
    return Excerpts.truncateToLine(text, MAX_CELL_WIDTH);
  }

  /**
   * Formats a field named {@code at} or ending in {@code At} as a timestamp, and truncates any
   * other.
   */
  private static String formatCell(String field, JsonNode value) {
    return field.equals("at") || field.endsWith("At")
        ? TerminalReport.formatTimestamp(value.asLong())
        : truncateCell(value.asText());
  }
}
