package dev.laneway.embedded.mcp;

import dev.laneway.embedded.config.McpConfig;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.agent.ToolSource;
import dev.laneway.plugin.network.NetworkSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The tools of every configured MCP server, each named {@code <server>__<tool>}. */
public final class McpTools implements ToolSource, AutoCloseable {
  /** The maximum time after start-up that a run waits for a server's tools. */
  private static final Duration STARTUP_TIMEOUT = Duration.ofSeconds(10);

  private final List<McpServerSupervisor> servers;

  /**
   * Creates the tool source without starting a server.
   *
   * @param environment the gateway's environment variables, from which a server inherits the home
   *     directory
   */
  public McpTools(
      McpConfig config, Map<String, String> environment, NetworkSettings network, Time time) {
    var host = new McpHost(environment, network, time);
    servers =
        new TreeMap<>(config.servers())
            .entrySet().stream()
                .filter(server -> server.getValue().enabled())
                .map(server -> new McpServerSupervisor(server.getKey(), server.getValue(), host))
                .toList();
  }

  /** Connects to each server in the background, and reconnects until closed. */
  @Override
  public void start() {
    servers.forEach(McpServerSupervisor::start);
  }

  @Override
  public List<Tool> getTools(AgentRun run) {
    List<McpTool> tools = new ArrayList<>();
    for (McpServerSupervisor server : servers) {
      if (run.getRequester().owner() || !server.getConfig().ownersOnly()) {
        tools.addAll(server.getTools(STARTUP_TIMEOUT));
      }
    }
    return McpTool.assignUniqueNames(tools);
  }

  /** Starts the servers if necessary, and returns one check result per server. */
  @Override
  public List<Finding> diagnose() {
    start();
    return servers.stream().map(McpServerSupervisor::runDiagnostics).toList();
  }

  @Override
  public void close() {
    servers.forEach(McpServerSupervisor::close);
  }
}
