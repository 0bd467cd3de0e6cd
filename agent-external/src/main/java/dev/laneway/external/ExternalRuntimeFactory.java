package dev.laneway.external;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.network.NetworkSettings;
import java.nio.file.Path;

/** Creates agent runtimes that run in external processes. */
public final class ExternalRuntimeFactory {
  private ExternalRuntimeFactory() {}

  /**
   * Creates a runtime, which creates no file and starts no process until its first run.
   *
   * @param agentDirectory the parent of the process's home directory and the sessions' workspaces
   */
  public static AgentRuntime createRuntime(
      ExternalAgentConfig config, Path agentDirectory, NetworkSettings network, Time time) {
    var directories = new AgentDirectories(agentDirectory.toAbsolutePath(), config, network);
    AgentLauncher launcher =
        switch (config.type()) {
          case CODEX -> new CodexLauncher(config, directories);
          case PI -> new PiLauncher(config, directories);
          case ACP -> new AcpLauncher(config, directories);
        };
    return new ExternalRuntime(config, directories, launcher, time);
  }
}
