package dev.laneway.runtime.config;

import dev.laneway.config.source.ConfigNode.Mapping;
import java.nio.file.Path;
import java.util.List;

/**
 * Reports the keys that are absent from an OpenClaw file and have a different default in Laneway.
 */
final class OpenClawDefaults {
  private record Difference(String key, String openClawBehavior, String lanewayBehavior) {}

  private static final List<Difference> DIFFERENCES =
      List.of(
          new Difference(
              "session.dmScope",
              "all direct chats share one session",
              "each sender has one session per channel"),
          new Difference(
              "session.reset",
              "conversations restart daily in 2026.7",
              "sessions are never reset automatically"),
          new Difference(
              "session.maintenance", "old sessions are pruned", "nothing is deleted by default"),
          new Difference(
              "commands.ownerAllowFrom",
              "the first sender to pair becomes the owner",
              "no chat user is an owner"),
          new Difference(
              "agents.defaults.timeoutSeconds",
              "a run ends after 48 hours",
              "only the watchdog ends a run"),
          new Difference(
              "agents.defaults.heartbeat.every",
              "a heartbeat runs every 30 minutes",
              "heartbeats are disabled"),
          new Difference(
              "tools.profile",
              "the agent has shell, file and browser tools",
              "it has none; add them with mcp.servers"));

  private OpenClawDefaults() {}

  /**
   * Returns one message for each difference, or an empty list if {@code file} is not an OpenClaw
   * file.
   */
  static List<String> listDifferences(Path file, Mapping root) {
    boolean fromOpenClaw = isOpenClawFile(file, root);
    return DIFFERENCES.stream()
        .filter(difference -> fromOpenClaw && root.get(difference.key.split("\\.", -1)) == null)
        .map(entry ->
            "%s is not set: in OpenClaw %s; here %s."
                .formatted(entry.key, entry.openClawBehavior, entry.lanewayBehavior))
        .toList();
  }

  static boolean isOpenClawFile(Path file, Mapping root) {
    return file.endsWith("openclaw.json") || root.get("meta") != null || root.get("wizard") != null;
  }
}
