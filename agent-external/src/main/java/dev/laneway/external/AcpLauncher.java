package dev.laneway.external;

import dev.laneway.external.ExternalAgentConfig.Tools;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Launches any agent that implements the Agent Client Protocol. ACP cannot disable an agent's
 * tools, so only the Codex adapter is restricted, through Codex's own settings.
 */
record AcpLauncher(ExternalAgentConfig config, AgentDirectories directories)
    implements AgentLauncher {
  @Override
  public boolean supportsSteering() {
    return false;
  }

  @Override
  public boolean canDisableTools() {
    return isCodex();
  }

  @Override
  public boolean acceptsEmptyInput() {
    return isCodex();
  }

  @Override
  public void writeConfigFiles() throws IOException {
    if (isCodex()) {
      new CodexLauncher(config, directories).writeConfigFiles();
    }
  }

  @Override
  public AgentProtocolClient startProcess(LaunchOptions options) throws IOException {
    Map<String, String> variables = new HashMap<>(Map.of("NO_BROWSER", "1"));
    if (isCodex()) {
      variables.put("INITIAL_AGENT_MODE", CodexLauncher.getSandboxMode(options.tools()));
      variables.put(
          "CODEX_CONFIG",
          "{\"features\":{\"shell_tool\":" + (options.tools() != Tools.NONE) + "}}");
    }
    var connection =
        new AgentProcessConnection(
            directories.createCommand(options.workspace(), List.of(), variables));
    return new AcpClient(connection, options, isCodex(), config.authMethod());
  }

  private boolean isCodex() {
    return ExternalAgentConfig.isCodexAcp(config.command());
  }
}
