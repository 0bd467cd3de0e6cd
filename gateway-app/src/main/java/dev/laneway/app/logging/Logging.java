package dev.laneway.app.logging;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import dev.laneway.runtime.config.LoggingConfig;
import dev.laneway.support.Scrubber;
import java.nio.charset.StandardCharsets;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Configures Logback for the process. */
public final class Logging {
  private static final String APPENDER_NAME = "stderr";

  private Logging() {}

  /** Installs or replaces the standard error appender, and sets the log levels. */
  public static void configure(LoggingConfig config, Scrubber scrubber) {
    var context = (LoggerContext) LoggerFactory.getILoggerFactory();
    var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
    encoder.setLayout(new LogLayout(scrubber, config.format()));
    encoder.setCharset(StandardCharsets.UTF_8);
    var appender = new ConsoleAppender<ILoggingEvent>();
    appender.setContext(context);
    appender.setName(APPENDER_NAME);
    appender.setTarget("System.err");
    appender.setEncoder(encoder);
    appender.start();

    var root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    var previous = root.getAppender(APPENDER_NAME);
    root.addAppender(appender);
    root.detachAppender(previous);

    // Libraries log at WARN or above, because their debug output contains request bodies.
    Level level = Level.toLevel(config.level().name());
    root.setLevel(level.isGreaterOrEqual(Level.WARN) ? level : Level.WARN);
    context.getLogger("dev.laneway").setLevel(level);
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) ->
        LoggerFactory.getLogger(Logging.class).error("Uncaught exception in {}", thread, failure));
  }
}
