package dev.laneway.bot;

import static java.util.Objects.requireNonNull;

import dev.laneway.config.source.ConfigDiagnostic;
import dev.laneway.config.source.ConfigException;
import dev.laneway.config.source.ConfigNode.Mapping;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.AgentRuntimeFactory;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.config.EmptyConfig;
import dev.laneway.plugin.spi.ChatCommand;
import dev.laneway.plugin.spi.EventListener;
import dev.laneway.plugin.spi.MessageInterceptor;
import dev.laneway.plugin.spi.Plugin;
import dev.laneway.runtime.Gateway;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.installation.Installation;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/**
 * A gateway that runs inside a Java program, with the same queue, store and guarantees as {@code
 * laneway gateway}.
 *
 * {@snippet :
 * try (var laneway = Laneway.builder()
 *     .stateDirectory(Path.of("state"))
 *     .channel("telegram", Map.of("botToken", token))
 *     .agent(run -> run.reply("You said: " + run.text()))
 *     .start()) {
 *   laneway.awaitTermination();
 * }
 * }
 */
public final class Laneway implements AutoCloseable {
  private final Gateway gateway;
  private final CountDownLatch terminated = new CountDownLatch(1);

  private Laneway(Gateway gateway) {
    this.gateway = gateway;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Returns the base URL of the gateway's HTTP and WebSocket server. */
  public URI getUrl() {
    return URI.create(gateway.getServer().getUrl());
  }

  /**
   * Returns a single-use link that logs a browser in to the web app, which needs {@code
   * channel-webchat}.
   */
  public URI createLoginLink() {
    return URI.create(gateway.getServer().createOperatorLink());
  }

  /** Blocks until the gateway is closed. Meanwhile, a shutdown of the JVM closes it. */
  public void awaitTermination() throws InterruptedException {
    var hook = new Thread(this::close, "laneway-shutdown");
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      terminated.await();
    } finally {
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException _) {
        // The JVM is shutting down, and runs the hook.
      }
    }
  }

  /**
   * Waits up to 5 s for active runs and stops. Unfinished messages resume at the next start.
   * Idempotent.
   */
  @Override
  public synchronized void close() {
    if (terminated.getCount() > 0) {
      try {
        gateway.close();
      } finally {
        terminated.countDown();
      }
    }
  }

  /**
   * Configures a gateway. Values from code override those of the configuration file. Not
   * thread-safe.
   */
  public static final class Builder {
    private static final String STATE_VARIABLE = "LANEWAY_STATE_DIR";

    private final List<Plugin> plugins = new ArrayList<>();
    private final List<ChannelPlugin<?>> channels = new ArrayList<>();
    private final List<AgentRuntimeFactory<?>> runtimes = new ArrayList<>();
    private final List<Tool> tools = new ArrayList<>();
    private final List<ChatCommand> commands = new ArrayList<>();
    private final List<MessageInterceptor> interceptors = new ArrayList<>();
    private final List<EventListener> listeners = new ArrayList<>();
    private final Map<String, String> runtimeTypesByAgent = new LinkedHashMap<>();
    private final Map<String, String> pathVariables = new HashMap<>();
    private Map<String, String> environment = System.getenv();
    private Mapping values = Mapping.empty(CodeConfig.LOCATION);
    private Time time = Time.system();

    private Builder() {}

    /**
     * Sets the directory of the database. The default is {@code $LANEWAY_STATE_DIR}, or else {@code
     * laneway-state} in the working directory.
     */
    public Builder stateDirectory(Path directory) {
      pathVariables.put(STATE_VARIABLE, directory.toAbsolutePath().toString());
      return this;
    }

    /**
     * Sets the configuration file, which must exist and is reloaded when it changes. The default is
     * an optional {@code config.json5} in the state directory.
     */
    public Builder configFile(Path file) {
      pathVariables.put("LANEWAY_CONFIG_PATH", file.toAbsolutePath().toString());
      return this;
    }

    /**
     * Sets the dotted {@code key}, such as {@code messages.queue.mode}.
     *
     * @param value a string, number, boolean, enum, {@code Duration}, {@code Path}, {@code URI} or
     *     {@code Secret}, or a collection or map of these
     */
    public Builder config(String key, Object value) {
      values = CodeConfig.withValue(values, key, value);
      return this;
    }

    /** Replaces the process's environment variables, as the gateway sees them. */
    public Builder environment(Map<String, String> variables) {
      environment = Map.copyOf(variables);
      return this;
    }

    /** Replaces the system clock. */
    public Builder time(Time time) {
      this.time = requireNonNull(time, "time must not be null");
      return this;
    }

    /**
     * Enables the channel {@code id}, whose module must be on the class path, with the keys of
     * {@code channels.<id>}.
     */
    public Builder channel(String id, Map<String, ?> config) {
      return config("channels." + id, config);
    }

    /** Adds and enables a channel. */
    public Builder channel(ChannelPlugin<?> channel, Map<String, ?> config) {
      channels.add(channel);
      return channel(channel.id(), config);
    }

    /**
     * Adds a test channel that admits every sender and group chat, without a rate limit on sends.
     */
    public Builder channel(TestChannel channel) {
      return channel(
          channel.createPlugin(),
          Map.of(
              "dmPolicy",
              "open",
              "allowFrom",
              List.of("*"),
              "groupPolicy",
              "open",
              "pacing",
              false));
    }

    /** Sets the agent that answers unless a binding selects another. */
    public Builder agent(Agent agent) {
      return runtime(createRuntime(agent));
    }

    /** Adds the agent {@code id} to {@code agents.list}, where {@code bindings} can select it. */
    public Builder agent(String id, Agent agent) {
      runtimeTypesByAgent.put(id, registerRuntime(createRuntime(agent)));
      return this;
    }

    /**
     * Like {@link #agent(Agent)}, for an implementation of the full runtime API. The program must
     * close it after the gateway.
     */
    public Builder runtime(AgentRuntime runtime) {
      return config("agents.defaults.runtime", registerRuntime(runtime));
    }

    /**
     * Adds a plugin. Plugins on the class path and in the plugin directory are found without this.
     */
    public Builder plugin(Plugin plugin) {
      return addExtension(plugins, plugin);
    }

    public Builder tool(Tool tool) {
      return addExtension(tools, tool);
    }

    public Builder command(ChatCommand command) {
      return addExtension(commands, command);
    }

    public Builder interceptor(MessageInterceptor interceptor) {
      return addExtension(interceptors, interceptor);
    }

    public Builder listener(EventListener listener) {
      return addExtension(listeners, listener);
    }

    /**
     * Starts the gateway, and resumes the messages that an earlier process left unfinished.
     *
     * @throws ConfigException if the configuration is invalid, or a key from code is unknown
     * @throws IllegalArgumentException if an extension is invalid, or two have the same name
     */
    public Laneway start() {
      var variables = new HashMap<>(environment);
      variables.putAll(pathVariables);
      variables.putIfAbsent(STATE_VARIABLE, "laneway-state");
      // A free port lets several gateways run on one host. The command line reads it from the state
      // directory.
      variables.putIfAbsent("LANEWAY_GATEWAY_PORT", "0");
      var provided = new ArrayList<>(plugins);
      provided.add(
          new ApplicationPlugin(
              List.copyOf(channels),
              List.copyOf(runtimes),
              List.copyOf(tools),
              List.copyOf(commands),
              List.copyOf(interceptors),
              List.copyOf(listeners)));
      var installation = new Installation(variables, Path.of("").toAbsolutePath(), provided);
      ConfigLoader loader =
          new ConfigLoader(installation)
              .withCodeConfig(new CodeConfig(values, new LinkedHashMap<>(runtimeTypesByAgent)));
      rejectUnknownKeys(loader.load());
      // The program owns its logging configuration.
      var laneway = new Laneway(Gateway.start(installation, loader, time, _ -> {}));
      // The gateway has logged the reason. Closing interrupts the thread that reports it.
      laneway.gateway.getFatalError().thenRunAsync(laneway::close, Thread::startVirtualThread);
      return laneway;
    }

    /** A file may have keys of other programs, but an unknown key in code is always a mistake. */
    private static void rejectUnknownKeys(LoadedConfig loaded) {
      List<ConfigDiagnostic> errors =
          loaded.warnings().stream()
              .filter(warning -> warning.origin().equals(CodeConfig.LOCATION))
              .map(warning ->
                  new ConfigDiagnostic(
                      warning.origin(),
                      warning.key(),
                      warning.message().replace(", ignored", "")
                          + (warning.key().matches("channels\\.[^.]+")
                              ? " (a channel needs its module, such as"
                                  + " dev.laneway:channel-telegram, on the class path)"
                              : "")))
              .toList();
      if (!errors.isEmpty()) {
        throw new ConfigException(errors);
      }
    }

    private <T> Builder addExtension(List<T> extensions, T extension) {
      extensions.add(requireNonNull(extension, "the extension must not be null"));
      return this;
    }

    private static AgentRuntime createRuntime(Agent agent) {
      return new FunctionRuntime(requireNonNull(agent, "agent must not be null"));
    }

    /** Returns the runtime type under which {@code runtime} is registered. */
    private String registerRuntime(AgentRuntime runtime) {
      requireNonNull(runtime, "runtime must not be null");
      String type = "application-" + (runtimes.size() + 1);

      runtimes.add(AgentRuntimeFactory.of(type, EmptyConfig.class, (_, _) -> runtime));
      return type;
    }
  }
}
