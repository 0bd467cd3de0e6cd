package dev.laneway.runtime.config;

import dev.laneway.plugin.config.Setting;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@code retention} section. If it is absent, nothing is deleted. */
public record RetentionConfig(
    @Setting("How long the record of an ended message and its sends is kept, such as 90d.")
        @Nullable Duration messages,
    @Setting("How long an unused session keeps its history and files, such as 90d.")
        @Nullable Duration sessions) {
  /** Deduplication needs the message record, and WhatsApp redelivers for up to seven days. */
  private static final Duration MIN_MESSAGE_RETENTION = Duration.ofDays(8);

  /**
   * A number without a unit is milliseconds, so {@code 90} intended as days would delete every
   * session.
   */
  private static final Duration MIN_SESSION_RETENTION = Duration.ofHours(1);

  public RetentionConfig {
    if (messages != null && messages.compareTo(MIN_MESSAGE_RETENTION) < 0) {
      throw new IllegalArgumentException(
          "messages must be at least \"8d\": platforms redeliver for up to seven days, and a"
              + " deleted message would run again");
    }
    if (sessions != null && sessions.compareTo(MIN_SESSION_RETENTION) < 0) {
      throw new IllegalArgumentException("sessions must be at least \"1h\"; write days as \"90d\"");
    }
  }
}
