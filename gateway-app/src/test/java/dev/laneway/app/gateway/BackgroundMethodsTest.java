package dev.laneway.app.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.app.CliRunner;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("e2e")
final class BackgroundMethodsTest {
  @Test
  void cronAdd_thenKill_resumesAndTaskIsCancellable(@TempDir Path home) throws Exception {
    try (var model = FakeModel.start();
        var gateway = GatewayProcess.fromClasspath(home).withModel(model.getBaseUrl()).start()) {
      var operator = new CliRunner(gateway);
      assertThat(
              operator.runSuccessfully(
                  "cron",
                  "add",
                  "--cron",
                  "0 9 29 2 *",
                  "--tz",
                  "europe/rome",
                  "check",
                  "the build"))
          .startsWith("Added job 1.")
          .contains("02-29 09:00:00 Europe/Rome");
      gateway.getClient().callMethod("cron.run", Map.of("id", 1));
      model.awaitNextCall();
      gateway.kill();
      assertThat(operator.runExpectingFailure("tasks")).contains("No gateway is running");

      gateway.start();
      var announced = new CompletableFuture<JsonNode>();
      gateway
          .getClient()
          .onEvent((_, payload) -> {
            if (payload.path("sessionKey").asText().equals("agent:main:main")
                && payload.toString().contains("all green")) {
              announced.complete(payload);
            }
          });
      model.awaitNextCall().sendAnswer("all green");
      assertThat(announced).succeedsWithin(Duration.ofSeconds(10));
      assertThat(
              gateway
                  .getClient()
                  .callMethod("chat.history", Map.of("sessionKey", "main"))
                  .path("messages"))
          .extracting(GatewayClient::extractText)
          .containsExactly("all green");

      gateway.getClient().callMethod("cron.run", Map.of("id", 1));
      ModelCall secondCall = model.awaitNextCall();
      assertThat(operator.runSuccessfully("tasks"))
          .containsPattern("2 +cron +running .*check the build\n1 +cron +answered");
      assertThat(
              gateway
                  .getClient()
                  .callMethod("sessions.list", Map.of())
                  .findValuesAsText("derivedTitle"))
          .contains("Job: check the build");
      operator.runSuccessfully("tasks", "cancel", "2");
      assertThat(secondCall.getCancellation()).succeedsWithin(Duration.ofSeconds(10));

      assertThat(operator.runExpectingFailure("cron", "remove", "7")).contains("there is no job 7");
    }
  }

  @Test
  @Tag("e2e")
  void cronJob_guestRevoked_isPaused(@TempDir Path home) throws Exception {
    String addJobArguments = "{\"action\":\"add\",\"at\":\"1ms\",\"mode\":\"%s\",\"text\":\"Tea\"}";
    try (var model = FakeModel.start();
        var gateway =
            GatewayProcess.fromClasspath(home)
                .withModel(model.getBaseUrl())
                .configure("{cron: {tool: 'everyone'}}")
                .start()) {
      String link =
          gateway
              .getClient()
              .callMethod("invites.create", Map.of("name", "Ada"))
              .path("url")
              .asText();
      try (var guest =
          GatewayClient.connect(gateway.getPort(), link.substring(link.indexOf('=') + 1))) {
        guest.sendMessage(
            guest.callMethod("chat.info", Map.of()).path("keyPrefix").asText() + "main", "tea");
        model.awaitNextCall().callTool("cron", addJobArguments.formatted("isolated"));
        List<ModelCall> calls = List.of(model.awaitNextCall(), model.awaitNextCall());
        assertThat(calls).anyMatch(call -> call.getLastText().contains("job is due"));

        // This job waits for the guest's session, which is busy until the revocation.
        calls
            .get(calls.getFirst().getLastText().contains("job is due") ? 1 : 0)
            .callTool("cron", addJobArguments.formatted("session"));
        model.awaitNextCall();
        gateway.getClient().callMethod("invites.revoke", Map.of("name", "Ada"));
      }

      await()
          .untilAsserted(() ->
              assertThat(
                      gateway
                          .getClient()
                          .callMethod("cron.list", Map.of())
                          .findValuesAsText("next"))
                  .containsExactly("paused"));
      assertThat(model.getCallCount()).isEqualTo(4);
    }
  }
}
