package dev.laneway.embedded.mcp;

import dev.laneway.embedded.config.McpConfig;
import dev.laneway.plugin.agent.ToolFactory;
import dev.laneway.plugin.agent.ToolSource;
import dev.laneway.plugin.config.ConfigSection;
import dev.laneway.plugin.config.EmptyConfig;
import dev.laneway.plugin.context.PluginContext;
import dev.laneway.plugin.spi.Plugin;
import java.util.List;

/** Provides the {@code mcp} section and the tools of its servers. */
public final class McpPlugin implements Plugin {
  public static final ConfigSection<McpConfig> MCP =
      new ConfigSection<>("mcp", "Tools from MCP servers.", McpConfig.class);

  /** Launchers such as npx and uvx keep their caches in the home directory. */
  static final List<String> INHERITED_VARIABLES = List.of("HOME", "USERPROFILE");

  @Override
  public List<ToolFactory<?>> getTools() {
    return List.of(ToolFactory.of(EmptyConfig.class, (_, context) -> createTools(context)));
  }

  @Override
  public List<ConfigSection<?>> getConfigSections() {
    return List.of(MCP);
  }

  @Override
  public List<String> getEnvironmentVariables() {
    return INHERITED_VARIABLES;
  }

  private static ToolSource createTools(PluginContext context) {
    McpConfig config = context.getSection(MCP);
    return config.servers().isEmpty()
        ? ToolSource.NONE
        : new McpTools(config, context.environment(), context.network(), context.time());
  }
}
