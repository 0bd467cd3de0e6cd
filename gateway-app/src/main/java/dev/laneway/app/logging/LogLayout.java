package dev.laneway.app.logging;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.laneway.runtime.config.LoggingConfig;
import dev.laneway.support.Scrubber;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;

/** Formats a log event, with secrets redacted. */
final class LogLayout extends LayoutBase<ILoggingEvent> {
  private static final Pattern CONTROL_CHARACTER = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");

  private final DateTimeFormatter timestampFormat =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS", Locale.ROOT)
          .withZone(ZoneId.systemDefault());
  private final Scrubber scrubber;
  private final LoggingConfig.Format format;

  LogLayout(Scrubber scrubber, LoggingConfig.Format format) {
    this.scrubber = scrubber;
    this.format = format;
  }

  @Override
  public String doLayout(ILoggingEvent event) {
    String message = scrubber.scrub(String.valueOf(event.getFormattedMessage()));
    String stackTrace =
        scrubber.scrub(ThrowableProxyUtil.asString(event.getThrowableProxy())).strip();
    return switch (format) {
      case TEXT -> formatText(event, stackTrace.isEmpty() ? message : message + "\n" + stackTrace);
      case JSON -> formatJson(event, message, stackTrace);
    };
  }

  /** Indents continuation lines, so that untrusted text cannot forge a log event. */
  private String formatText(ILoggingEvent event, String message) {
    String logger = event.getLoggerName();
    return "%s %-5s %s: %s\n"
        .formatted(
            timestampFormat.format(event.getInstant()),
            event.getLevel(),
            logger.substring(logger.lastIndexOf('.') + 1),
            CONTROL_CHARACTER.matcher(message).replaceAll("?").replace("\n", "\n    "));
  }

  private static String formatJson(ILoggingEvent event, String message, String stackTrace) {
    return "{\"time\":\"%s\",\"level\":\"%s\",\"logger\":%s,\"message\":%s%s}\n"
        .formatted(
            event.getInstant(),
            event.getLevel(),
            quoteJson(event.getLoggerName()),
            quoteJson(message),
            stackTrace.isEmpty() ? "" : ",\"exception\":" + quoteJson(stackTrace));
  }

  private static String quoteJson(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}
