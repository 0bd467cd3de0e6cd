package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.AgentRuntime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class PromptCachingTest extends EmbeddedAgentFixture {
  @ParameterizedTest
  @CsvSource({
    "anthropic, claude, short, /cache_control/type, ephemeral",
    "anthropic, claude, long, /cache_control/ttl, 1h",
    "anthropic, claude, none, /cache_control/type, ''",
    "openrouter, anthropic/claude, short, /cache_control/type, ephemeral",
    "openrouter, meta/llama, short, /cache_control/type, ''",
    "openai, gpt, long, /prompt_cache_retention, 24h",
    "openai, gpt, none, /prompt_cache_key, ''"
  })
  void run_cacheRetention_setsProviderField(
      String provider, String model, String retention, String pointer, String expected)
      throws Exception {
    setHandlers(call -> call.sendAnswer("ok"));
    createBuiltInAgent(provider, createModelConfig(model, Map.of("cacheRetention", retention)))
        .run(session.submitPrompt("A"));
    assertThat(calls.getFirst().getBody().at(pointer).asText()).isEqualTo(expected);
    assertThat(calls.getFirst().getBody().has("cacheRetention")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"OPENAI_COMPLETIONS, 10", "ANTHROPIC_MESSAGES, 20"})
  void run_manyImages_evictsInBatches(Api api, int maxImages) throws Exception {
    AgentRuntime agent = createAgent(api);
    setHandlers(call -> call.sendAnswer("ok"));
    for (int turn = 0; turn < maxImages + 2; turn++) {
      agent.run(
          session.submitPrompt("A", new FileData(turn + ".png", "image/png", new byte[] {1})));
    }
    assertThat(calls)
        .extracting(
            call -> call.getMessages().stream().mapToInt(message -> message.images().size()).sum())
        .startsWith(1, 2, 3)
        .endsWith(maxImages - 1, maxImages, maxImages / 2 + 1, maxImages / 2 + 2);
  }

  @Test
  void run_alternatingToolSets_declaresOnlyPermittedToolsInStablePrefixes() throws Exception {
    AgentRuntime agent = createAgent(Api.ANTHROPIC_MESSAGES);
    setHandlers(call -> call.sendAnswer("ok"));
    for (int turn = 0; turn < 4; turn++) {
      session.owner = turn % 2 == 0;
      session.tools.clear();
      session.tools.add(createTool("lookup", "{}", _ -> ""));
      if (session.owner) {
        session.tools.add(createTool("administer", "{}", _ -> ""));
      }
      agent.run(session.submitPrompt("A"));
    }
    assertThat(calls.get(0).getToolNames()).containsExactly("lookup", "administer");
    assertThat(calls.get(3).getBody().toString()).contains("lookup").doesNotContain("administer");
    for (String field : List.of("tools", "system")) {
      assertThat(calls.get(2).getBody().get(field)).isEqualTo(calls.get(0).getBody().get(field));
      assertThat(calls.get(3).getBody().get(field)).isEqualTo(calls.get(1).getBody().get(field));
    }
  }
}
