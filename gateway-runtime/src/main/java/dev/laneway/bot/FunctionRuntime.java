package dev.laneway.bot;

import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.AgentRuntime;

/** Runs an {@link Agent}. */
record FunctionRuntime(Agent agent) implements AgentRuntime {
  @Override
  public void run(AgentRun run) throws AgentException, InterruptedException {
    Turn.executeAgent(agent, run);
  }

  @Override
  public boolean supportsSteering() {
    return true;
  }
}
