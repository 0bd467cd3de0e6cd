package dev.laneway.pipeline.api;

import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.Tool;
import java.util.List;

/** Contributes tools to every agent, subject to its tool policy. Implementations are multibound. */
@FunctionalInterface
public interface RunToolSource {
  /**
   * Returns the tools for {@code run}. A tool that needs more than {@link AgentRun} captures it.
   */
  List<Tool> getTools(PipelineRun run);
}
