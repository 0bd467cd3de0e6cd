package dev.laneway.background.config;

import dev.laneway.plugin.config.Setting;
import dev.laneway.support.SettingDefaults;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** The {@code cron} section. */
public record CronConfig(
    @Setting(value = "Whether jobs run.", byDefault = "true") boolean enabled,
    @Setting(
            value =
                "The maximum number of concurrent runs in each of the cron and cron-nested lanes.",
            byDefault = "8",
            min = 1)
        int maxConcurrentRuns,
    @Setting(
            "The default time zone of jobs, such as Europe/Rome; agents.defaults.userTimezone if"
                + " absent, or else the host's.")
        @Nullable String timezone,
    @Setting(
            value = "The senders whose runs can call the cron tool.",
            byDefault = "owners",
            guard = true)
        ToolAccess tool,
    @Setting(
            value = "The maximum number of jobs that the agent can create for one sender.",
            byDefault = "25",
            min = 1)
        int maxJobsPerSender) {

  public static final CronConfig DEFAULTS = SettingDefaults.of(CronConfig.class);

  public CronConfig {
    if (timezone != null) {
      TimeZoneParser.parse(timezone);
    }
  }

  /** Returns this configuration with {@code defaultTimezone} if it has no time zone. */
  public CronConfig withDefaultTimezone(@Nullable String defaultTimezone) {
    return timezone != null
        ? this
        : new CronConfig(enabled, maxConcurrentRuns, defaultTimezone, tool, maxJobsPerSender);
  }

  public ZoneId getZone() {
    return timezone == null ? ZoneId.systemDefault() : TimeZoneParser.parse(timezone);
  }
}
