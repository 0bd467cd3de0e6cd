package dev.laneway.app.cli;

import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.runtime.usage.UsageReport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Formats a usage report as a table. */
final class UsageFormatter {
  private UsageFormatter() {}

  static String formatTable(UsageReport report) {
    String period = "from %s to %s (UTC)".formatted(report.query().since(), report.query().until());
    if (report.rows().isEmpty()) {
      return "No tokens were used " + period + ".";
    }
    List<String> labelNames = report.listLabelNames();
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        TableFormatter.formatHeadings(
            Stream.concat(
                labelNames.stream(),
                Stream.of("input", "output", "cacheRead", "cacheWrite", "cost", "cacheSavings"))));
    // Labels repeat in many rows.
    Map<String, String> cellsByLabel = new HashMap<>();
    for (UsageReport.Row row : report.rows()) {
      List<String> labelCells = new ArrayList<>();
      row.labels()
          .forEach(label ->
              labelCells.add(cellsByLabel.computeIfAbsent(label, TableFormatter::truncateCell)));
      rows.add(toTableRow(labelCells, row.totals()));
    }
    List<String> totalLabels = new ArrayList<>(Collections.nCopies(labelNames.size(), ""));
    totalLabels.set(0, "Total");
    rows.add(toTableRow(totalLabels, report.total()));
    return "Usage "
        + period
        + "\n\n"
        + TableFormatter.alignColumns(rows, labelNames.size())
        + (report.unpricedModels().isEmpty()
            ? ""
            : "\n\nPrices are missing for "
                + String.join(", ", report.unpricedModels())
                + ". Set cost: {input, output, cacheRead, cacheWrite} in"
                + " models.providers.<name>.models[].");
  }

  private static List<String> toTableRow(List<String> labelCells, UsageReport.Totals totals) {
    TokenUsage tokens = totals.tokens();
    List<String> cells = new ArrayList<>(labelCells);
    for (long count :
        List.of(
            tokens.inputTokens(),
            tokens.outputTokens(),
            tokens.cacheReadTokens(),
            tokens.cacheWriteTokens())) {
      cells.add(Long.toString(count));
    }
    cells.add(totals.cost().format());
    cells.add(totals.cacheSavings().format());
    return cells;
  }
}
