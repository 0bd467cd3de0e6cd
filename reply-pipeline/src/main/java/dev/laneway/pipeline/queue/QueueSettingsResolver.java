package dev.laneway.pipeline.queue;

import dev.laneway.pipeline.account.AccountRegistry;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.store.model.QueueOverride;
import dev.laneway.store.model.ResolvedSettings;
import java.time.Duration;
import java.util.function.Supplier;

/** Resolves queue settings from the current configuration and the channel plugin's defaults. */
public final class QueueSettingsResolver {
  private final Supplier<PipelineSettings> settings;
  private final AccountRegistry accounts;

  public QueueSettingsResolver(Supplier<PipelineSettings> settings, AccountRegistry accounts) {
    this.settings = settings;
    this.accounts = accounts;
  }

  public ResolvedSettings resolve(String channel, QueueOverride sessionOverride) {
    Duration pluginDebounce =
        accounts
            .findByChannel(channel)
            .flatMap(connected -> connected.traits().defaultDebounce())
            .orElse(null);
    return settings.get().messages().queue().resolve(channel, pluginDebounce, sessionOverride);
  }
}
