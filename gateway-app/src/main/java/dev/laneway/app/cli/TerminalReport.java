package dev.laneway.app.cli;

import dev.laneway.app.terminal.TerminalSanitizer;
import dev.laneway.runtime.why.Severity;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Builds styled terminal output. Control characters in the supplied text are removed. */
final class TerminalReport {
  private static final DateTimeFormatter TIMESTAMP_FORMAT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  /** A text style and its ANSI SGR parameter. */
  enum Style {
    PLAIN(0),
    BOLD(1),
    FAINT(2),
    RED(31),
    GREEN(32),
    YELLOW(33);

    private final int code;

    Style(int code) {
      this.code = code;
    }

    static Style of(Severity severity) {
      return switch (severity) {
        case GOOD -> GREEN;
        case PENDING -> YELLOW;
        case BAD -> RED;
        case NEUTRAL -> PLAIN;
      };
    }
  }

  private final boolean ansiEnabled;
  private final StringBuilder text = new StringBuilder();

  TerminalReport(boolean ansiEnabled) {
    this.ansiEnabled = ansiEnabled;
  }

  /** Formats {@code epochMillis} in the system time zone. */
  static String formatTimestamp(long epochMillis) {
    return TIMESTAMP_FORMAT.format(
        Instant.ofEpochMilli(epochMillis).atZone(ZoneId.systemDefault()));
  }

  TerminalReport add(Style style, String content) {
    String sanitized = TerminalSanitizer.sanitizeLine(content);
    text.append(
        ansiEnabled && style != Style.PLAIN
            ? "\033[" + style.code + "m" + sanitized + "\033[0m"
            : sanitized);
    return this;
  }

  TerminalReport add(String content) {
    return add(Style.PLAIN, content);
  }

  /** Appends {@code content} padded to {@code width} columns, with at least one trailing space. */
  TerminalReport addCell(Style style, String content, int width) {
    return add(style, content).add(" ".repeat(Math.max(1, width - content.length())));
  }

  TerminalReport endLine() {
    text.append('\n');
    return this;
  }

  String render() {
    return text.toString().stripTrailing();
  }
}
