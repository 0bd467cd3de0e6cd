package dev.laneway.runtime;

import dev.laneway.config.source.ConfigException;
import dev.laneway.pipeline.api.QueueInspector;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.agent.AgentFactory;
import dev.laneway.runtime.agent.AgentSet;
import dev.laneway.runtime.agent.RetiredAgents;
import dev.laneway.runtime.config.Config;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.snapshot.ConfigSnapshot;
import dev.laneway.runtime.snapshot.LiveConfig;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies changes to the configuration files. It builds a complete {@link ConfigSnapshot} before it
 * publishes it. After a failure the previous snapshot stays in effect, and each poll retries.
 */
final class ConfigReloader implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ConfigReloader.class);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

  private final ConfigFileWatcher watcher;
  private final LiveConfig config;
  private final SnapshotPublisher publisher;
  private final AgentFactory agentFactory;
  private final RetiredAgents retiredAgents;
  private final ChannelManager channels;
  private final Set<GatewayComponent> components;
  private final TransactionLoop loop;
  private final QueueInspector queues;
  private final LoggingConfigurer logging;
  private final Installation installation;
  private final Time time;
  private final Config startupConfig;
  private @Nullable Thread pollingThread;
  private boolean closed;

  ConfigReloader(
      ConfigFileWatcher watcher,
      LiveConfig config,
      SnapshotPublisher publisher,
      AgentFactory agentFactory,
      RetiredAgents retiredAgents,
      ChannelManager channels,
      Set<GatewayComponent> components,
      TransactionLoop loop,
      QueueInspector queues,
      LoggingConfigurer logging,
      Installation installation,
      Time time) {
    this.watcher = watcher;
    this.config = config;
    this.publisher = publisher;
    this.agentFactory = agentFactory;
    this.retiredAgents = retiredAgents;
    this.channels = channels;
    this.components = components;
    this.loop = loop;
    this.queues = queues;
    this.logging = logging;
    this.installation = installation;
    this.time = time;
    this.startupConfig = config.get();
  }

  synchronized void start() {
    pollingThread = Thread.ofVirtual().name("reload").start(this::pollUntilInterrupted);
  }

  /** Stops polling, after waiting for a reload that is in progress. */
  @Override
  public synchronized void close() {
    closed = true;
    if (pollingThread != null) {
      pollingThread.interrupt();
    }
  }

  private void pollUntilInterrupted() {
    try {
      while (true) {
        time.sleep(POLL_INTERVAL);
        pollOnce();
      }
    } catch (InterruptedException _) {
      // The reloader was closed.
    }
  }

  synchronized void pollOnce() {
    if (closed) {
      return;
    }
    try {
      if (watcher.hasStableChange()) {
        reloadConfig();
      }
    } catch (ConfigException e) {
      reportFailure(
          "The changed configuration was rejected, and the previous one stays in effect:\n"
              + e.getMessage(),
          null);
    } catch (RuntimeException e) {
      reportFailure("The configuration reload failed and is being retried; see the log.", e);
    }
    closeUnusedAgents();
  }

  private void reloadConfig() {
    ConfigSnapshot previous = config.getSnapshot();
    LoadedConfig loaded = watcher.load();
    AgentSet agents = agentFactory.createAgents(loaded, previous.agents());
    try {
      publisher.publishSnapshot(ConfigSnapshot.of(loaded, agents));
    } catch (RuntimeException e) {
      agents.closeUnshared(List.of(previous.agents()));
      throw e;
    }
    retiredAgents.add(previous.agents());

    agents.start();
    logging.configure(loaded.config().logging());
    channels.reconcileAccounts(loaded.config().channels(), loaded.network()).run();
    components.forEach(GatewayComponent::onConfigReloaded);
    reportSuccess(previous.loaded(), loaded);
  }

  private void reportSuccess(LoadedConfig previous, LoadedConfig loaded) {
    loaded.warnings().forEach(warning -> log.warn("{}", warning));
    log.info(
        "Reloaded the configuration; changed: {}", ConfigDiff.describeChanges(previous, loaded));
    List<String> sections = loaded.config().listSectionsRequiringRestart(startupConfig);
    config.recordReloadResult(
        sections.isEmpty()
            ? null
            : "Restart the gateway to apply the changes to "
                + String.join(" and ", sections)
                + ".");
    config.getReloadError().ifPresent(error -> log.warn("{}", error));
  }

  /** Schedules a retry, and logs {@code message} unless the previous attempt had the same error. */
  private void reportFailure(String message, @Nullable RuntimeException cause) {
    watcher.invalidate();
    String error = installation.getScrubber().scrub(message);
    if (!config.getReloadError().equals(Optional.of(error))) {
      log.error(error, cause);
      config.recordReloadResult(error);
    }
  }

  private void closeUnusedAgents() {
    if (retiredAgents.isEmpty()) {
      return;
    }
    try {
      retiredAgents.closeUnused(
          loop.call(_ -> queues.listActiveAgents()).join(), config.getSnapshot().agents());
    } catch (CompletionException e) {
      log.debug("Failed to list the active agents; retrying in {} ms", POLL_INTERVAL.toMillis(), e);
    }
  }
}
