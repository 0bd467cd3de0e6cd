package dev.laneway.runtime.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;

import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.runtime.extension.ActivePlugins;
import java.util.HashMap;
import java.util.List;
import org.junit.jupiter.api.Test;

final class RetiredAgentsTest {
  private final RetiredAgents retiredAgents = new RetiredAgents();
  private final AgentRuntime replacedRuntime = mock(AgentRuntime.class);
  private final AgentRuntime sharedRuntime = mock(AgentRuntime.class);
  private final AgentSet previous = createSet(replacedRuntime, sharedRuntime);
  private final AgentSet current = createSet(sharedRuntime);

  @Test
  void closeUnused_agentInUse_retainsItsSet() {
    retiredAgents.add(previous);

    retiredAgents.closeUnused(List.copyOf(previous.getDefinitions().values()), current);

    assertThat(retiredAgents.isEmpty()).isFalse();
    verify(replacedRuntime, never()).close();
  }

  @Test
  void closeUnused_onlyCurrentAgentsInUse_closesUnsharedRuntimes() {
    retiredAgents.add(previous);

    retiredAgents.closeUnused(List.copyOf(current.getDefinitions().values()), current);

    assertThat(retiredAgents.isEmpty()).isTrue();
    verify(replacedRuntime).close();
    verify(sharedRuntime, never()).close();
  }

  private static AgentSet createSet(AgentRuntime... runtimes) {
    var resources = new ResourceScope();
    var definitions = new HashMap<String, AgentDefinition>();
    for (AgentRuntime runtime : runtimes) {
      resources.getOrCreate(AgentRuntime.class, List.of(runtime), () -> runtime);
      definitions.put("agent" + definitions.size(), new AgentDefinition(runtime, List.of(), null));
    }
    return new AgentSet(definitions, List.of(), mock(ActivePlugins.class), resources);
  }
}
