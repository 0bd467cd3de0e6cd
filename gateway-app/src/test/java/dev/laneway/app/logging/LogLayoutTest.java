package dev.laneway.app.logging;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import dev.laneway.fakes.Json;
import dev.laneway.runtime.config.LoggingConfig;
import dev.laneway.support.Scrubber;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class LogLayoutTest {
  private static final String TOKEN = "1000:AAH-secret";

  private final Scrubber scrubber = new Scrubber();

  @ParameterizedTest
  @EnumSource
  void doLayout_secretsInMessageAndCause_areRedacted(LoggingConfig.Format format) {
    scrubber.add(List.of(TOKEN, "Bearer sk-0123456789", "none"));
    var failure =
        new IOException(
            "GET /bot" + URLEncoder.encode(TOKEN, StandardCharsets.UTF_8),
            new IOException("key sk-0123456789"));

    String line =
        formatEvent(
            format, "none for " + TOKEN + " at pg://me:hunter2@db?password=hunter3", failure);

    assertThat(line)
        .contains("none for *** at pg://me:***@db?password=***", "GET /bot***", "key ***")
        .doesNotContain("AAH", "sk-0", "hunter");
  }

  @Test
  void doLayout_multilineText_isIndentedAndSanitized() {
    assertThat(formatEvent(LoggingConfig.Format.TEXT, "a\nERROR b\u001b[2J", null))
        .endsWith(" INFO  Thing: a\n    ERROR b?[2J\n");
  }

  @Test
  void doLayout_json_writesOneLine() {
    String line = formatEvent(LoggingConfig.Format.JSON, "a\n\"b\"", new IOException("c"));

    assertThat(line).hasLineCount(1);
    assertThat(Json.parse(line).path("message").asText()).isEqualTo("a\n\"b\"");
    assertThat(Json.parse(line).path("exception").asText()).startsWith("java.io.IOException: c");
  }

  private String formatEvent(LoggingConfig.Format format, String message, Throwable failure) {
    var logger = new LoggerContext().getLogger("dev.laneway.Thing");
    return new LogLayout(scrubber, format)
        .doLayout(new LoggingEvent("", logger, Level.INFO, message, failure, null));
  }
}
