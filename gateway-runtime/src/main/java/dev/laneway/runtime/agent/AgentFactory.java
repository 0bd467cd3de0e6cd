package dev.laneway.runtime.agent;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.background.config.ToolAccess;
import dev.laneway.config.source.ConfigException;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.api.settings.ToolPolicy;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.AgentRuntimeContext;
import dev.laneway.plugin.agent.SharedResources;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.agent.ToolFactory;
import dev.laneway.plugin.agent.ToolSource;
import dev.laneway.plugin.context.PluginContext;
import dev.laneway.runtime.config.AgentConfig;
import dev.laneway.runtime.config.Config;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.config.RuntimeConfig;
import dev.laneway.runtime.extension.ActivePlugin;
import dev.laneway.runtime.extension.ActivePlugins;
import dev.laneway.runtime.extension.IsolatedRuntime;
import dev.laneway.runtime.extension.IsolatedToolSource;
import dev.laneway.runtime.extension.PluginContextFactory;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.StateDirectory;
import dev.laneway.runtime.plugin.LoadedPlugin;
import dev.laneway.runtime.plugin.PluginInvoker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Creates the agents of a configuration. It starts no process and opens no connection. */
public final class AgentFactory {
  private final StateDirectory stateDirectory;
  private final Installation installation;
  private final Time time;

  public AgentFactory(Installation installation, Time time) {
    this.stateDirectory = installation.getStateDirectory();
    this.installation = installation;
    this.time = time;
  }

  private record EffectiveToolPolicy(ToolPolicy globalPolicy, ToolPolicy agentPolicy)
      implements Predicate<String> {
    @Override
    public boolean test(String toolName) {
      return globalPolicy.allowsTool(toolName, agentPolicy);
    }
  }

  private record SendFileToolSource(Path workspace, boolean ownersOnly) implements ToolSource {
    @Override
    public List<Tool> getTools(AgentRun run) {
      return List.of(new SendFileTool(workspace, ownersOnly));
    }
  }

  /**
   * Creates the agents of {@code loaded}.
   *
   * @throws ConfigException if a model's provider or API key is missing
   */
  public AgentSet createAgents(LoadedConfig loaded) {
    return createAgents(loaded, new ResourceScope());
  }

  /**
   * Like {@link #createAgents(LoadedConfig)}, but shares the unchanged resources of {@code
   * previous}.
   */
  public AgentSet createAgents(LoadedConfig loaded, AgentSet previous) {
    return createAgents(loaded, previous.getResources());
  }

  private AgentSet createAgents(LoadedConfig loaded, ResourceScope previous) {
    var resources = new ResourceScope(previous);
    Config config = loaded.config();
    try {
      // The key is constant, because plugins are configured once.
      ActivePlugins activePlugins =
          resources.getOrCreate(
              ActivePlugins.class,
              List.of(),
              () -> ActivePlugins.configurePlugins(installation, loaded, time));
      List<PluginTools> pluginTools = createPluginTools(activePlugins, loaded, resources);
      var definitions = new HashMap<String, AgentDefinition>();
      for (var entry : config.agents().resolveAgentsById().entrySet()) {
        String agentId = entry.getKey();
        AgentConfig agent = entry.getValue();
        AgentRuntime runtime = createRuntime(agentId, agent, loaded, resources);
        validateSubagentModel(agentId, runtime, loaded);
        definitions.put(
            agentId,
            new AgentDefinition(
                runtime,
                listToolSources(agentId, agent, pluginTools),
                Duration.ZERO.equals(agent.timeoutSeconds()) ? null : agent.timeoutSeconds(),
                config.toBackgroundSettings().getLaneTimeouts(),
                new EffectiveToolPolicy(
                    config.tools().policy(), config.agents().getToolPolicy(agentId)),
                requireNonNullElse(agent.retryWindow(), AgentDefinition.DEFAULT_RETRY_WINDOW)));
      }
      return new AgentSet(Map.copyOf(definitions), pluginTools, activePlugins, resources);
    } catch (RuntimeException e) {
      resources.closeUnshared(List.of(previous));
      throw e;
    }
  }

  private List<PluginTools> createPluginTools(
      ActivePlugins plugins, LoadedConfig loaded, ResourceScope resources) {
    var tools = new ArrayList<PluginTools>();
    for (ActivePlugin plugin : plugins.getPlugins()) {
      for (ToolFactory<?> factory : plugin.extensions().tools()) {
        tools.add(createTools(plugin, factory, loaded, resources));
      }
    }
    return tools.stream().filter(created -> !created.source().equals(ToolSource.NONE)).toList();
  }

  private <C extends Record> PluginTools createTools(
      ActivePlugin plugin, ToolFactory<C> factory, LoadedConfig loaded, ResourceScope resources) {
    PluginContext context =
        PluginContextFactory.createContext(plugin.loaded(), loaded, stateDirectory, time);
    Supplier<ToolSource> createSource =
        () -> factory.createTools(plugin.entry().getConfig(factory.getConfigType()), context);
    try {
      return resources.getOrCreate(
          PluginTools.class,
          List.of(factory, context),
          () -> {
            ToolSource source =
                ActivePlugins.invokeSetup(plugin.loaded(), plugin.invoker(), createSource);
            return new PluginTools(
                plugin.getId(),
                plugin.loaded().isBundled() ? source : new IsolatedToolSource(plugin, source));
          });
    } catch (IllegalArgumentException e) {
      throw loaded.createException(
          "plugins.entries." + plugin.getId(), String.valueOf(e.getMessage()));
    }
  }

  private AgentRuntime createRuntime(
      String agentId, AgentConfig agent, LoadedConfig loaded, ResourceScope resources) {
    RuntimeConfig<?> runtime =
        agent.runtime() != null
            ? agent.runtime()
            : RuntimeConfig.findDefault(installation.getPlugins())
                .orElseThrow(() ->
                    loaded.createException(
                        "agents",
                        "agent %s has no runtime, and dev.laneway:agent-embedded is not on the class path"
                            .formatted(agentId)));
    PluginContext pluginContext =
        PluginContextFactory.createContext(runtime.plugin(), loaded, stateDirectory, time);
    var context =
        new AgentRuntimeContext(
            agentId,
            agent.toAgentSettings(),
            stateDirectory.resolve("agents").resolve(agentId),
            pluginContext,
            resources.getOrCreate(
                SharedResources.class, List.of(pluginContext), SharedResources::new));
    try {
      return resources.getOrCreate(
          AgentRuntime.class,
          List.of(runtime, context),
          () -> instantiateRuntime(runtime, context));
    } catch (IllegalArgumentException e) {
      throw loaded.createException(
          findInvalidKey(agentId, agent, loaded, e), String.valueOf(e.getMessage()));
    }
  }

  private static AgentRuntime instantiateRuntime(
      RuntimeConfig<?> runtime, AgentRuntimeContext context) {
    LoadedPlugin plugin = runtime.plugin();
    if (plugin.isBundled()) {
      return runtime.createRuntime(context);
    }
    try (var invoker =
        new PluginInvoker(plugin.id(), plugin.plugin().getClass().getClassLoader())) {
      return ActivePlugins.invokeSetup(
          plugin,
          invoker,
          () ->
              new IsolatedRuntime(
                  runtime.createRuntime(context),
                  !plugin.id().equals(LoadedPlugin.APPLICATION_ID)));
    }
  }

  /** Returns the configuration key at which a failure to create a runtime is reported. */
  private static String findInvalidKey(
      String agentId, AgentConfig agent, LoadedConfig loaded, Throwable failure) {
    String message = String.valueOf(failure.getMessage());
    String runtimeSuffix = agent.runtime() != null && agent.model() == null ? ".runtime" : ".model";
    String suffix =
        Stream.of("systemPromptFile", "workspace")
            .filter(key -> message.startsWith("the " + key + " "))
            .map(key -> "." + key)
            .findFirst()
            .orElse(runtimeSuffix);
    return loaded.config().agents().listSectionPaths(agentId).stream()
        .map(sectionPath -> sectionPath + suffix)
        .filter(key -> loaded.findLocation(key).isPresent())
        .findFirst()
        .orElse("models");
  }

  private static void validateSubagentModel(
      String agentId, AgentRuntime runtime, LoadedConfig loaded) {
    String model = loaded.config().agents().defaults().subagents().model();
    List<String> availableModels = runtime.getModels();
    if (model != null && !availableModels.isEmpty() && !availableModels.contains(model)) {
      throw loaded.createException(
          "agents.defaults.subagents.model",
          "agent %s can use %s, not \"%s\"; add it to its provider's models in models.providers"
              .formatted(agentId, String.join(", ", availableModels), model));
    }
  }

  private List<ToolSource> listToolSources(
      String agentId, AgentConfig agent, List<PluginTools> pluginTools) {
    var sources = new ArrayList<ToolSource>();
    pluginTools.forEach(tools -> sources.add(tools.source()));
    if (agent.sendFiles() != null && agent.sendFiles() != ToolAccess.OFF) {
      Path workspace =
          requireNonNullElse(
              agent.workspace(), stateDirectory.resolve("workspace").resolve(agentId));
      sources.add(new SendFileToolSource(workspace, agent.sendFiles() == ToolAccess.OWNERS));
    }
    return List.copyOf(sources);
  }
}
