package dev.laneway.external;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class RealPiTest extends ExternalAgentContract {
  RealPiTest() {
    super(ExternalAgentConfig.Type.PI, "pi");
    modelProperties =
        new ExternalAgentConfig.ModelProperties(
            null,
            1_000_000,
            null,
            List.of(ExternalAgentConfig.InputType.TEXT, ExternalAgentConfig.InputType.IMAGE));
  }

  @Override
  void callShell(ModelCall call, String command) {
    call.callTool("bash", "{\"command\":\"" + command + "\"}");
  }

  @ParameterizedTest
  @EnumSource(ExternalAgentConfig.Api.class)
  void run_configuredApi_usesOutputLimitAndResumesAfterOutage(ExternalAgentConfig.Api api)
      throws Exception {
    modelProperties = new ExternalAgentConfig.ModelProperties(api, 16_000, null, List.of());
    FakeExternalSession session = createSession();
    FakeExternalSession.Run run = session.submitPrompt("A");
    awaitNextCall().sendError(503, "down");
    assertThat(run.awaitFailure()).isInstanceOf(ProviderUnavailableException.class);

    session.resumed = true;
    ModelCall call = completeTurn(session, "A");

    String limitField =
        switch (api) {
          case OPENAI_COMPLETIONS -> "max_completion_tokens";
          case OPENAI_RESPONSES -> "max_output_tokens";
          case ANTHROPIC_MESSAGES -> "max_tokens";
        };
    assertThat(call.getBody().path(limitField).asInt()).isEqualTo(4000);
    assertThat(call.getMessages())
        .extracting(ModelCall.RequestMessage::text)
        .containsOnlyOnce("A")
        .hasSize(api == ExternalAgentConfig.Api.OPENAI_RESPONSES ? 2 : 1);
  }

  @Test
  void run_instructions_areInSystemPrompt() throws Exception {
    instructions = "Speak like a sailor.";
    assertThat(completeTurn(createSession(), "A").getSystemPrompt()).contains(instructions);
  }
}
