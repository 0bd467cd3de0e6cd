package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.plugin.agent.AgentRuntime;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TokenCalibrationTest extends EmbeddedAgentFixture {
  private static final int WINDOW_TOKENS = 16_000;

  @ParameterizedTest
  @CsvSource({"1, true", "4, false"})
  void run_reportedTokenDensity_compactsOnlyDenseText(int charsPerToken, boolean expectsSummary)
      throws Exception {
    setHandlers(call ->
        call.sendJson(
            200,
            toJson("{'choices':[{'message':{'content':'ok'}}],'usage':{'prompt_tokens':%d}}")
                .formatted(call.getBody().toString().length() / charsPerToken)));
    AgentRuntime agent =
        createAgent(
            Api.OPENAI_COMPLETIONS, new ModelConfig("fake", null, List.of(), WINDOW_TOKENS, null));
    int turnCount = 10;
    for (int turn = 0; turn < turnCount; turn++) {
      agent.run(session.submitPrompt("7".repeat(2500)));
    }
    assertThat(calls.size() > turnCount).isEqualTo(expectsSummary);
    assertThat(calls)
        .allMatch(call -> call.getBody().toString().length() / charsPerToken < WINDOW_TOKENS);
  }
}
