package dev.laneway.runtime.config;

import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.background.config.CronConfig;
import dev.laneway.background.config.TimeZoneParser;
import dev.laneway.pipeline.api.settings.AgentBinding;
import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.pipeline.api.settings.LimitsConfig;
import dev.laneway.pipeline.api.settings.MessagesConfig;
import dev.laneway.pipeline.api.settings.SessionConfig;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import dev.laneway.queue.QueueOptions;
import dev.laneway.server.GatewayConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The root configuration record. Each module declares the records of its own sections. */
public record Config(
    @Setting("The server.") GatewayConfig gateway,
    @Setting("The database.") StorageConfig storage,
    @Setting("Proxies and certificate authorities for outbound connections.") NetworkConfig network,
    @Setting(value = "The sections that plugins own.", inline = true) PluginSections pluginSections,
    @Setting("The agents.") AgentsConfig agents,
    @Setting("Routes messages to agents.") List<AgentBinding> bindings,
    @Setting("The chat platforms.") List<ChannelAccount<?>> channels,
    @Setting("Queueing, aggregation and mentions.") MessagesConfig messages,
    @Setting("Which chats share a history.") SessionConfig session,
    @Setting("Owners and approvals.") CommandsConfig commands,
    @Setting("Size, rate and usage limits.") LimitsConfig limits,
    @Setting("Additional lanes, by name.") Map<String, Lane> lanes,
    @Setting("Scheduled jobs.") CronConfig cron,
    @Setting("HTTP routes through which other systems run an agent or post to a chat.")
        HooksConfig hooks,
    @Setting("The watchdog, traces and alerts.") Diagnostics diagnostics,
    @Setting(value = "Which tools the agents are offered.", guard = true) ToolsConfig tools,
    @Setting(value = "Third-party plugins.", guard = true) PluginsConfig plugins,
    @Setting("Retention of finished messages and sessions.") RetentionConfig retention,
    @Setting("The log.") LoggingConfig logging,
    @Setting("Variables for `${NAME}` and API keys, used if they are unset in the environment.")
        Map<String, Secret> env,
    @Setting("Providers for secret references.") Secrets secrets) {

  public Config {
    Secret hookToken = hooks.token();
    if (hooks.enabled()
        && hookToken != null
        && (hookToken.equals(gateway.auth().token())
            || hookToken.equals(gateway.auth().password()))) {
      throw new IllegalArgumentException(
          "hooks.token must differ from the secret of gateway.auth, which grants full access");
    }
  }

  /** One entry of the {@code lanes} section. */
  public record Lane(
      @Setting(
              value = "The maximum number of concurrent runs in the lane.",
              byDefault = "1",
              min = 1)
          int maxConcurrent) {}

  /** The {@code diagnostics} section. */
  public record Diagnostics(
      @Setting(value = "Whether the watchdog runs.", byDefault = "true") boolean enabled,
      @Setting(
              value = "How long a session is active before the watchdog inspects it.",
              byDefault = "2m")
          Duration stuckSessionWarnMs,
      @Setting(value = "The time without progress after which a run is aborted.", byDefault = "6m")
          Duration stuckSessionAbortMs,
      @Setting("OpenTelemetry traces. A change requires a restart.") OtelConfig otel,
      @Setting("Alerts to the owners.") AlertsConfig alerts) {
    public Diagnostics {
      if (!stuckSessionWarnMs.isPositive()) {
        throw new IllegalArgumentException(
            "stuckSessionWarnMs must be greater than 0; set enabled: false to disable the"
                + " watchdog");
      }
    }
  }

  /** The {@code secrets} section. */
  public record Secrets(
      @Setting("Secret providers, by the name used in a reference's provider field.")
          Map<String, SecretProvider> providers) {}

  /** One entry of {@code secrets.providers}. */
  public record SecretProvider(
      @Setting("The source type: env or file.") String source,
      @Setting("The file, which contains JSON or a single value.") @Nullable Path path) {}

  /** Returns the sections that differ from {@code startupConfig} and cannot be reloaded. */
  public List<String> listSectionsRequiringRestart(Config startupConfig) {
    var keys = new ArrayList<String>();
    if (!gateway.equals(startupConfig.gateway)) {
      keys.add("gateway");
    }
    if (!storage.equals(startupConfig.storage)) {
      keys.add("storage");
    }
    if (!plugins.equals(startupConfig.plugins)) {
      keys.add("plugins");
    }
    if (!diagnostics.otel.equals(startupConfig.diagnostics.otel)) {
      keys.add("diagnostics.otel");
    }
    return keys;
  }

  public BackgroundSettings toBackgroundSettings() {
    AgentsConfig.Defaults defaults = agents.defaults();
    return new BackgroundSettings(
        cron.withDefaultTimezone(defaults.userTimezone()),
        defaults.heartbeat(),
        defaults.subagents(),
        defaults.sessionCalls());
  }

  /** Returns {@code agents.defaults.userTimezone}, or else the default time zone of jobs. */
  public ZoneId getUserTimeZone() {
    String name = agents.defaults().userTimezone();
    return name == null ? cron.getZone() : TimeZoneParser.parse(name);
  }

  public QueueOptions toQueueOptions() {
    var caps = new HashMap<>(QueueOptions.DEFAULTS.laneCaps());
    caps.putAll(toBackgroundSettings().getLaneCaps());
    caps.put("main", agents.defaults().maxConcurrent());
    lanes.forEach((name, lane) -> caps.put(name, lane.maxConcurrent()));
    var thresholds =
        new QueueOptions.Thresholds(
            diagnostics.stuckSessionWarnMs(), diagnostics.stuckSessionAbortMs());
    return new QueueOptions(
        caps, QueueOptions.DEFAULTS.abortGrace(), diagnostics.enabled() ? thresholds : null);
  }
}
