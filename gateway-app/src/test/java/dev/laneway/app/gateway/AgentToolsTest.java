package dev.laneway.app.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.app.CliRunner;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class AgentToolsTest {
  @Test
  void run_perAgentPolicy_filtersToolsAndTimesOutSubagent(@TempDir Path home) throws Exception {
    try (var model = FakeModel.start();
        var gateway =
            GatewayProcess.fromClasspath(home)
                .withModel(model.getBaseUrl())
                .configure(
                    """
                    {tools: {deny: ['cron']},
                     agents: {defaults: {subagents: {runTimeoutSeconds: 1}},
                              list: [{id: 'main'}, {id: 'support', tools: {profile: 'minimal'}}]}}
                    """);
        var _ = new CliRunner(gateway).startGateway();
        GatewayClient client = gateway.connectClient()) {
      client.sendMessage("agent:support:main", "hello", "first");
      ModelCall supportCall = model.awaitNextCall();
      assertThat(supportCall.getToolNames()).isEmpty();
      supportCall.callTool("subagent", "{\"task\":\"dig\"}");
      ModelCall afterRejectedTool = model.awaitNextCall();
      assertThat(afterRejectedTool.getLastText()).contains("no tool named");
      afterRejectedTool.sendAnswer("sorry");

      client.sendMessage("main", "hello", "second");
      ModelCall parentCall = model.awaitNextCall();
      assertThat(parentCall.getToolNames()).containsExactly("subagent");
      parentCall.callTool("subagent", "{\"task\":\"dig\",\"wait\":true}");
      assertThat(model.awaitNextCall().getCancellation()).succeedsWithin(Duration.ofSeconds(10));
      ModelCall afterTimeout = model.awaitNextCall();
      assertThat(afterTimeout.getLastText()).contains("It gave no answer");
      afterTimeout.sendAnswer("sorry");
    }
  }

  @Test
  void start_unlistedSubagentModel_reportsConfigError(@TempDir Path home) {
    var gateway =
        GatewayProcess.fromClasspath(home)
            .withModel("http://127.0.0.1:1/v1")
            .configure("{agents: {defaults: {subagents: {model: 'fake/cheap'}}}}");

    assertThat(new CliRunner(gateway).run("gateway").stderr())
        .contains("subagents.model", "fake/cheap", "models.providers");
  }
}
