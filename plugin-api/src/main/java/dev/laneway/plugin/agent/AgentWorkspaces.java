package dev.laneway.plugin.agent;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.UUID;

/**
 * The working directories below {@link AgentRuntimeContext#directory}. When a sender is erased, the
 * gateway deletes those of the sender's private sessions, and every file outside them that contains
 * the sender's label.
 */
public final class AgentWorkspaces {
  private AgentWorkspaces() {}

  public static Path resolveRoot(Path agentDirectory) {
    return agentDirectory.resolve("workspaces");
  }

  public static Path resolveSessionDirectory(Path agentDirectory, String sessionKey) {
    return resolveRoot(agentDirectory)
        .resolve(UUID.nameUUIDFromBytes(sessionKey.getBytes(StandardCharsets.UTF_8)).toString());
  }
}
