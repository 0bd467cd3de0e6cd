package dev.laneway.background.config;

import dev.laneway.plugin.config.Setting;
import dev.laneway.support.SettingDefaults;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code agents.defaults.heartbeat} section. */
public record HeartbeatConfig(
    @Setting(value = "The interval between heartbeats; 0 disables them.", byDefault = "0")
        Duration every,
    @Setting("The heartbeat prompt.") @Nullable String prompt,
    @Setting(
            value = "The session whose history a heartbeat reads and appends to.",
            byDefault = "main")
        String session,
    @Setting(
            value =
                "The channel that receives heartbeat answers; none only stores them in the"
                    + " session.",
            byDefault = "none")
        String target,
    @Setting("The chat's id on that channel.") @Nullable String to,
    @Setting(value = "The account on that channel.", byDefault = "default") String accountId,
    @Setting(
            value = "The maximum number of characters besides HEARTBEAT_OK in a suppressed answer.",
            byDefault = "300",
            min = 0)
        int ackMaxChars,
    @Setting("The daily window in which heartbeats run; all day if absent.")
        @Nullable ActiveHours activeHours,
    @Setting(value = "Whether the prompt omits the session's recent history.", byDefault = "false")
        boolean isolatedSession) {

  public static final HeartbeatConfig OFF = SettingDefaults.of(HeartbeatConfig.class);

  public HeartbeatConfig {
    if (every.isPositive() && every.toSeconds() < 1) {
      throw new IllegalArgumentException(
          "every must be 0 or at least 1s; give it a unit, as in \"30m\"");
    }
    if (every.isPositive() && (target.equals("last") || target.equals("none") != (to == null))) {
      throw new IllegalArgumentException(
          "set target to a channel's name and to to a chat's id, or neither; there is no \"last\""
              + " channel");
    }
  }

  /** A daily time window, which can span midnight. */
  public record ActiveHours(
      @Setting("The start time, such as 08:00.") String start,
      @Setting("The end time, such as 22:00.") String end,
      @Setting("The window's time zone; cron.timezone if absent.") @Nullable String timezone) {

    private static final Pattern TIME_PATTERN = Pattern.compile("([01]?\\d|2[0-3]):[0-5]\\d|24:00");

    public ActiveHours {
      if (!TIME_PATTERN.matcher(start).matches()
          || !TIME_PATTERN.matcher(end).matches()
          || start.equals(end)) {
        throw new IllegalArgumentException(
            "start and end must be two different times, such as \"08:00\" and \"22:00\"");
      }
      if (timezone != null) {
        TimeZoneParser.parse(timezone);
      }
    }

    public boolean contains(Instant instant, ZoneId defaultZone) {
      LocalTime time =
          LocalTime.ofInstant(
              instant, timezone == null ? defaultZone : TimeZoneParser.parse(timezone));
      int now = time.getHour() * 100 + time.getMinute();
      int from = Integer.parseInt(start.replace(":", ""));
      int until = Integer.parseInt(end.replace(":", ""));
      return from < until ? from <= now && now < until : from <= now || now < until;
    }
  }
}
