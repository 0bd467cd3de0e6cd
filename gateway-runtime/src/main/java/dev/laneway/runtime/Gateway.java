package dev.laneway.runtime;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.google.inject.ProvisionException;
import com.google.inject.Scopes;
import com.google.inject.matcher.Matchers;
import com.google.inject.spi.ProvisionListener;
import dev.laneway.pipeline.api.Pipeline;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.agent.AgentSet;
import dev.laneway.runtime.agent.RetiredAgents;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.runtime.installation.PortLockFile;
import dev.laneway.runtime.lifecycle.Closeables;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.server.GatewayServer;
import dev.laneway.server.ListenException;
import dev.laneway.store.api.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running gateway. It starts and stops the components that {@link GatewayModule} creates. */
public final class Gateway implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Gateway.class);

  /** Shorter than the 10 s that a container runtime allows between SIGTERM and SIGKILL. */
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(5);

  private final LiveConfig config;
  private final Store store;
  private final GatewayServer server;
  private final PortLockFile portFile;
  private final Pipeline pipeline;
  private final ChannelManager channels;
  private final ConfigReloader reloader;
  private final RetiredAgents retiredAgents;
  private final FormatMonitor formatMonitor;
  private final Set<GatewayComponent> components;

  Gateway(
      LiveConfig config,
      Store store,
      GatewayServer server,
      PortLockFile portFile,
      Pipeline pipeline,
      ChannelManager channels,
      ConfigReloader reloader,
      RetiredAgents retiredAgents,
      FormatMonitor formatMonitor,
      Set<GatewayComponent> components) {
    this.config = config;
    this.store = store;
    this.server = server;
    this.portFile = portFile;
    this.pipeline = pipeline;
    this.channels = channels;
    this.reloader = reloader;
    this.retiredAgents = retiredAgents;
    this.formatMonitor = formatMonitor;
    this.components = components;
  }

  /**
   * Starts a gateway. An invalid configuration, a locked database and a port in use are all
   * detected before any stored message is changed or any platform is contacted.
   */
  public static Gateway start(
      Installation installation, ConfigLoader loader, Time time, LoggingConfigurer logging) {
    var watcher = new ConfigFileWatcher(loader);
    LoadedConfig loaded = watcher.load();
    logging.configure(loaded.config().logging());
    installation.getPlugins().getLoadErrors().forEach(error -> log.error("{}", error));
    loaded.warnings().forEach(warning -> log.warn("{}", warning));

    Gateway gateway =
        createGateway(new GatewayModule(installation, loaded, watcher, time, logging));
    try {
      gateway.startComponents();
    } catch (RuntimeException e) {
      gateway.closeResources();
      throw e;
    }
    return gateway;
  }

  /**
   * Builds the graph. If a provider throws, closes what was created and rethrows the original
   * exception.
   */
  private static Gateway createGateway(GatewayModule module) {
    var tracker = new CloseableTracker();
    Injector injector =
        Guice.createInjector(module, binder -> binder.bindListener(Matchers.any(), tracker));
    try {
      Gateway gateway = injector.getInstance(Gateway.class);
      // Stage.PRODUCTION would continue after a failure, and reopen the store for each dependent
      // binding.
      injector.getBindings().values().stream()
          .filter(Scopes::isSingleton)
          .forEach(binding -> binding.getProvider().get());
      return gateway;
    } catch (ProvisionException e) {
      Closeables.closeInReverse(tracker.closeables);
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private static final class CloseableTracker implements ProvisionListener {
    private final List<AutoCloseable> closeables = new CopyOnWriteArrayList<>();

    @Override
    public <T> void onProvision(ProvisionInvocation<T> invocation) {
      if (invocation.provision() instanceof AutoCloseable closeable) {
        closeables.add(closeable);
      }
    }
  }

  private void startComponents() {
    try {
      server.bindPort();
    } catch (ListenException e) {
      throw new OperatorException(String.valueOf(e.getMessage()), e);
    }
    publishPort();
    components.forEach(GatewayComponent::registerEndpoints);
    config.getSnapshot().agents().start();
    Runnable startChannels =
        channels.reconcileAccounts(
            config.get().channels(), config.getSnapshot().loaded().network());
    pipeline.start().join();
    startChannels.run();
    components.forEach(GatewayComponent::start);
    server.startAccepting();
    reloader.start();
  }

  /**
   * Only logs a failure, so that the gateway starts on a full disk and can report that condition.
   */
  private void publishPort() {
    try {
      portFile.publishPort(server.getPort());
    } catch (IOException e) {
      log.warn(
          "Failed to write the port file, so CLI commands cannot locate this gateway: {}",
          e.toString());
    }
  }

  /**
   * Returns a stage that completes with the reason if the gateway cannot continue, because another
   * node has migrated the database. The caller must then close the gateway.
   */
  public CompletionStage<? extends RuntimeException> getFatalError() {
    return formatMonitor.getFailure();
  }

  public LiveConfig getConfig() {
    return config;
  }

  public GatewayServer getServer() {
    return server;
  }

  /**
   * Waits up to 5 s for active runs, and leaves all other unfinished messages for the next start.
   */
  @Override
  public void close() {
    log.info(
        "Stopping; waiting up to {} s for active runs. Unfinished messages resume at the next"
            + " start",
        DRAIN_TIMEOUT.toSeconds());
    reloader.close();
    Closeables.closeInReverse(List.copyOf(components));
    try {
      pipeline.drain(DRAIN_TIMEOUT);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    components.forEach(GatewayComponent::onPipelineDrained);
    closeResources();
    log.info("Stopped");
  }

  private void closeResources() {
    Closeables.closeInReverse(List.of(server, pipeline, portFile));
    AgentSet agents = config.getSnapshot().agents();
    retiredAgents.closeUnused(List.of(), agents);
    Closeables.closeInReverse(List.of(store, agents));
  }
}
