package dev.laneway.runtime.config;

import dev.laneway.plugin.config.Setting;
import java.time.Duration;

/** The {@code diagnostics.alerts} section. */
public record AlertsConfig(
    @Setting(
            value =
                "Whether owners are told when a channel, a provider or the storage fails and"
                    + " recovers.",
            byDefault = "true")
        boolean enabled,
    @Setting(value = "How long a failure must last before it is reported.", byDefault = "30s")
        Duration delay) {}
