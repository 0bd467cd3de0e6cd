package dev.laneway.pipeline.api.settings;

import dev.laneway.plugin.config.Setting;
import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Mode;
import dev.laneway.store.model.QueueOverride;
import dev.laneway.store.model.ResolvedSettings;
import dev.laneway.store.model.SettingSource;
import dev.laneway.support.SettingDefaults;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code messages} section. */
public record MessagesConfig(
    @Setting("How a message is queued while its session has an active run.") QueueConfig queue,
    @Setting("Aggregates a sender's consecutive messages before they are queued.") Inbound inbound,
    @Setting("Group chat settings.") GroupChat groupChat) {
  public static final MessagesConfig DEFAULTS = SettingDefaults.of(MessagesConfig.class);

  /**
   * The {@code messages.queue} section. An absent key is null, so that the source of each resolved
   * value can be reported.
   */
  public record QueueConfig(
      @Setting("The queue mode; steer if absent.") @Nullable Mode mode,
      @Setting("The debounce interval; 500 ms if absent.") @Nullable Duration debounceMs,
      @Setting("The maximum number of queued messages per session; 20 if absent or below 1.")
          @Nullable Integer cap,
      @Setting("The overflow policy at the cap; summarize if absent.") @Nullable DropPolicy drop,
      @Setting("The queue mode, by channel id.") Map<String, Mode> byChannel,
      @Setting("The debounce interval, by channel id.") Map<String, Duration> debounceMsByChannel) {

    /**
     * Resolves the settings in ascending precedence: built-in, global, plugin, channel, session.
     */
    public ResolvedSettings resolve(
        String channel, @Nullable Duration pluginDebounce, QueueOverride sessionOverride) {
      Integer validCap = cap == null || cap < 1 ? null : cap;
      return ResolvedSettings.BUILT_IN
          .withOverride(new QueueOverride(mode, debounceMs, validCap, drop), SettingSource.GLOBAL)
          .withOverride(new QueueOverride(null, pluginDebounce, null, null), SettingSource.PLUGIN)
          .withOverride(
              new QueueOverride(
                  byChannel.get(channel), debounceMsByChannel.get(channel), null, null),
              SettingSource.CHANNEL)
          .withOverride(sessionOverride, SettingSource.SESSION);
    }
  }

  /** The {@code messages.inbound} section. */
  public record Inbound(
      @Setting(value = "The debounce interval for a sender's next message.", byDefault = "0")
          Duration debounceMs,
      @Setting("The inbound debounce interval, by channel id.") Map<String, Duration> byChannel) {
    public Duration getDebounce(String channel) {
      return byChannel.getOrDefault(channel, debounceMs);
    }
  }

  /** The {@code messages.groupChat} section. */
  public record GroupChat(
      @Setting("Case-insensitive regular expressions that count as a mention of the bot.")
          List<String> mentionPatterns,
      @Setting(
              value = "How many unaddressed messages the model is shown as context; 0 stores none.",
              byDefault = "50",
              min = 0,
              max = 1000)
          int historyLimit) {
    public GroupChat {
      for (String pattern : mentionPatterns) {
        Pattern _ = Pattern.compile(pattern);
      }
    }
  }
}
