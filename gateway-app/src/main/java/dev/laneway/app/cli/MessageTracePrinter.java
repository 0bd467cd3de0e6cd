package dev.laneway.app.cli;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.app.cli.TerminalReport.Style;
import dev.laneway.runtime.why.MessageSummary;
import dev.laneway.runtime.why.MessageTrace;
import dev.laneway.runtime.why.Severity;
import dev.laneway.runtime.why.TextFormats;
import java.time.Duration;
import java.time.Instant;

/** Formats a message trace: sender, excerpt, summary, events and remediations. */
final class MessageTracePrinter {
  private static final int TIME_WIDTH = 14;
  private static final int STAGE_WIDTH = 10;

  private MessageTracePrinter() {}

  static void appendTrace(MessageTrace trace, Instant now, TerminalReport report) {
    MessageSummary message = trace.message();
    long receivedAt = requireNonNullElse(trace.events().getFirst().at(), message.at());
    report
        .add(Style.BOLD, "Message " + message.number())
        .add(" from " + TextFormats.formatSender(message.senderName(), message.senderId()))
        .add(
            Style.FAINT,
            ", " + TextFormats.formatDuration(Instant.ofEpochMilli(receivedAt), now) + " ago")
        .endLine();
    String excerpt = message.excerpt();
    if (excerpt != null && !excerpt.isEmpty()) {
      report.add("“" + excerpt + "”").endLine();
    }
    report
        .endLine()
        .add(Style.of(message.severity()), getSymbol(message.severity()) + " ")
        .add(Style.BOLD, trace.summary())
        .endLine()
        .endLine();

    String[] dateAndTime = TerminalReport.formatTimestamp(receivedAt).split(" ", 2);
    if (!TerminalReport.formatTimestamp(now.toEpochMilli()).startsWith(dateAndTime[0])) {
      report.add(Style.FAINT, "  " + dateAndTime[0]).endLine();
    }
    for (MessageTrace.Event event : trace.events()) {
      Long at = event.at();
      String time =
          at == null ? "" : "+" + TextFormats.formatDuration(Duration.ofMillis(at - receivedAt));
      report
          .add("  ")
          .addCell(Style.FAINT, event.type().equals("received") ? dateAndTime[1] : time, TIME_WIDTH)
          .addCell(Style.BOLD, event.type(), STAGE_WIDTH)
          .add(Style.of(event.severity()), event.detail())
          .endLine();
    }
    if (!trace.remediations().isEmpty()) {
      report.endLine();
      trace
          .remediations()
          .forEach(remediation -> report.add(Style.YELLOW, "→ ").add(remediation).endLine());
    }
  }

  private static String getSymbol(Severity severity) {
    return switch (severity) {
      case GOOD -> "✓";
      case PENDING -> "…";
      case BAD -> "✗";
      case NEUTRAL -> "•";
    };
  }
}
