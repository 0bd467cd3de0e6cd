package dev.laneway.store.model;

import dev.laneway.plugin.config.Durations;
import dev.laneway.plugin.session.SessionView;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Mode;
import dev.laneway.queue.QueueSettings;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** A message's queue settings, each with its source. */
public record ResolvedSettings(
    ResolvedValue<Mode> mode,
    ResolvedValue<Duration> debounce,
    ResolvedValue<Integer> cap,
    ResolvedValue<DropPolicy> drop) {
  public static final ResolvedSettings BUILT_IN =
      new ResolvedSettings(
          new ResolvedValue<>(QueueSettings.DEFAULTS.mode(), SettingSource.BUILT_IN),
          new ResolvedValue<>(QueueSettings.DEFAULTS.debounce(), SettingSource.BUILT_IN),
          new ResolvedValue<>(QueueSettings.DEFAULTS.cap(), SettingSource.BUILT_IN),
          new ResolvedValue<>(QueueSettings.DEFAULTS.drop(), SettingSource.BUILT_IN));

  /** Returns a copy with the non-null values of {@code override}, attributed to {@code source}. */
  public ResolvedSettings withOverride(QueueOverride override, SettingSource source) {
    return new ResolvedSettings(
        mode.withOverride(override.mode(), source),
        debounce.withOverride(override.debounce(), source),
        cap.withOverride(override.cap(), source),
        drop.withOverride(override.drop(), source));
  }

  /** Returns true if the message itself specified any setting. */
  public boolean hasInline() {
    return mode.source() == SettingSource.INLINE
        || debounce.source() == SettingSource.INLINE
        || cap.source() == SettingSource.INLINE
        || drop.source() == SettingSource.INLINE;
  }

  public QueueSettings toQueueSettings() {
    return new QueueSettings(mode.value(), debounce.value(), cap.value(), drop.value());
  }

  /** Returns each setting's formatted value and source, in the order mode, debounce, cap, drop. */
  public Map<String, SessionView.Resolved> describe(String channel) {
    Map<String, SessionView.Resolved> descriptions = new LinkedHashMap<>();
    BiConsumer<String, ResolvedValue<String>> addDescription =
        (name, setting) ->
            descriptions.put(
                name,
                new SessionView.Resolved(
                    setting.value(), setting.source().describe(name, channel)));
    addDescription.accept(
        "mode", new ResolvedValue<>(EnumNames.format(mode.value()), mode.source()));
    addDescription.accept(
        "debounce", new ResolvedValue<>(Durations.format(debounce.value()), debounce.source()));
    addDescription.accept("cap", new ResolvedValue<>(cap.value().toString(), cap.source()));
    addDescription.accept(
        "drop", new ResolvedValue<>(EnumNames.format(drop.value()), drop.source()));
    return descriptions;
  }
}
