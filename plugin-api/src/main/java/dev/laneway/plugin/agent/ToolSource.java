package dev.laneway.plugin.agent;

import dev.laneway.plugin.Finding;
import java.util.List;

/** Supplies tools. The set may change while the gateway runs. */
@FunctionalInterface
public interface ToolSource {
  /** The source of a plugin whose configuration enables no tool. */
  ToolSource NONE = _ -> List.of();

  /** Returns the tools for {@code run}. It is called on the run's thread and may block briefly. */
  List<Tool> getTools(AgentRun run);

  /**
   * Starts background work, such as a connection. It is called after every reload, and must be
   * idempotent and not block.
   */
  default void start() {}

  /** Checks the tools' prerequisites for {@code laneway doctor}. */
  default List<Finding> diagnose() {
    return List.of();
  }
}
