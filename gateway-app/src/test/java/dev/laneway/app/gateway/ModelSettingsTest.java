package dev.laneway.app.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.app.CliRunner;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ModelSettingsTest {
  @Test
  void configFile_paramsAndThinkingDefault_reachModel(@TempDir Path home) throws Exception {
    try (var model = FakeModel.start();
        var gateway =
            GatewayProcess.fromClasspath(home)
                .configure(
                    """
                    {models: {providers: {lab: {baseUrl: '%s', apiKey: 'lab-key', models: [
                       {id: 'fake', params: {top_p: 0.5, chat_template_kwargs: {enable_thinking: true}}}]}}},
                     agents: {defaults: {model: 'lab/fake', thinkingDefault: 'high'}}}
                    """
                        .formatted(model.getBaseUrl()));
        var _ = new CliRunner(gateway).startGateway();
        GatewayClient client = gateway.connectClient()) {
      client.callMethod(
          "chat.send", Map.of("sessionKey", "main", "message", "A", "idempotencyKey", "run"));
      ModelCall chatCall = model.awaitNextCall();
      chatCall.sendAnswer("ok");
      client.awaitTerminalEvent("run");
      assertThat(chatCall.getBody().path("reasoning_effort").asText()).isEqualTo("high");
      assertThat(chatCall.getBody().path("top_p").doubleValue()).isEqualTo(0.5);
      assertThat(chatCall.getBody().at("/chat_template_kwargs/enable_thinking").booleanValue())
          .isTrue();

      model.enqueueHandlers(
          call -> call.callTool("get_status", "{}"), call -> call.sendAnswer("healthy"));
      assertThat(new CliRunner(gateway).run("doctor", "--call-models").stdout())
          .containsPattern("(?m)^ok .*lab/fake.*tool");
      assertThat(model.getCallCount()).isEqualTo(3);
    }
  }
}
