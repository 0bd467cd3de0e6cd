package dev.laneway.external;

import dev.laneway.external.ExternalAgentConfig.Tools;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.support.agent.TurnInput;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Starts the processes of one type of external agent, with restricted permissions. */
interface AgentLauncher {
  /** See {@link AgentRuntime#supportsSteering}. */
  boolean supportsSteering();

  /** See {@link AgentRuntime#needsDebouncedSteering}. */
  default boolean needsDebouncedSteering() {
    return false;
  }

  /** Returns true if the agent can be started without tools. */
  default boolean canDisableTools() {
    return true;
  }

  /** Returns true if the agent continues a failed turn when it receives {@link TurnInput#EMPTY}. */
  default boolean acceptsEmptyInput() {
    return true;
  }

  /** Writes the configuration files that all of the agent's processes share. */
  void writeConfigFiles() throws IOException;

  /** Starts a process and returns its protocol client. */
  AgentProtocolClient startProcess(LaunchOptions options) throws IOException;

  /**
   * The options of one process.
   *
   * @param threadId the id of the agent thread to resume, or null for a new one
   */
  record LaunchOptions(Path workspace, Tools tools, @Nullable String threadId) {}
}
