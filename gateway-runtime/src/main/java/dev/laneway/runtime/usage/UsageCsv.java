package dev.laneway.runtime.usage;

import dev.laneway.plugin.text.Excerpts;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Formats a usage report as CSV whose text cells stay text in a spreadsheet. */
public final class UsageCsv {
  /**
   * Matches an ISO date, or text that starts with a letter and that a spreadsheet does not read as
   * a Boolean or as a date, such as {@code May 5}.
   */
  private static final Pattern SAFE_CELL =
      Pattern.compile(
          "(?is)(?!(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\W*\\d[\\d\\W]*$)"
              + "(\\p{L}.*|\\d{4}-\\d\\d-\\d\\d)?");

  /** A spreadsheet that splits at semicolons ignores quotes that do not start one of its cells. */
  private static final Pattern FORMULA_AFTER_SEMICOLON = Pattern.compile(";(?=[\\s\"]*[=+@-])");

  private UsageCsv() {}

  /** Returns a header and one record for each row. It has no total, so a column can be summed. */
  public static String formatReport(UsageReport report) {
    var lines = new StringJoiner("\n");
    lines.add(
        String.join(",", report.listLabelNames())
            + ","
            + String.join(",", report.total().toFields().keySet()));
    // Labels repeat in many rows.
    Map<String, String> quotedLabels = new HashMap<>();
    for (UsageReport.Row row : report.rows()) {
      var cells = new StringJoiner(",");
      row.labels()
          .forEach(label -> cells.add(quotedLabels.computeIfAbsent(label, UsageCsv::quoteText)));
      for (Object number : row.totals().toFields().values()) {
        cells.add(
            switch (number) {
              case null -> "unknown";
              case BigDecimal amount -> amount.toPlainString();
              default -> number.toString();
            });
      }
      lines.add(cells.toString());
    }
    return lines.toString();
  }

  static String quoteText(String text) {
    String line =
        FORMULA_AFTER_SEMICOLON
            .matcher(Excerpts.truncateToLine(text, Integer.MAX_VALUE))
            .replaceAll(";'");
    return "\""
        + (SAFE_CELL.matcher(line).matches() ? "" : "'")
        + line.replace("\"", "\"\"")
        + "\"";
  }
}
