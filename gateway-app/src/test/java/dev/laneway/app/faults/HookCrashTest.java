package dev.laneway.app.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.support.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Requests with a delivery target across {@code kill -9}. */
@Tag("e2e")
final class HookCrashTest {
  private static String postHook(GatewayFixture fixture, String key, boolean waits)
      throws IOException {
    GatewayFixture.HttpResult result =
        fixture.httpPost(
            "/hooks/agent",
            Map.of("authorization", "Bearer " + HooksTest.HOOK_TOKEN, "idempotency-key", key),
            "{\"message\":\"%s\",\"channel\":\"telegram\",\"to\":\"7\",\"waitForCompletion\":%s}"
                .formatted(key, waits));
    assertThat(result.status()).as(result.body()).isEqualTo(200);
    return Json.MAPPER.readTree(result.body()).path("runId").asText();
  }

  @Test
  void hook_retriedAcrossKills_isDeliveredOnce(@TempDir Path home) throws Exception {
    try (var fixture = new GatewayFixture(home)) {
      fixture.gateway.configure(HooksTest.HOOKS_CONFIG).start();
      fixture.sendTelegramMessage(7, "hello");
      fixture.awaitSentText(7, "re hello");
      fixture.model.holdCalls();
      String runId = postHook(fixture, "hook", false);
      fixture.model.awaitNextCall();
      fixture
          .gateway
          .getClient()
          .callMethod(
              "agent",
              Map.of(
                  "message",
                  "socket",
                  "idempotencyKey",
                  "socket",
                  "deliver",
                  true,
                  "channel",
                  "telegram",
                  "to",
                  "7"));
      fixture.model.awaitNextCall();

      fixture.gateway.kill();
      fixture.enableEcho();
      fixture.gateway.start();
      assertThat(postHook(fixture, "hook", true)).isEqualTo(runId);
      fixture.awaitSentText(7, "re socket");
      // Waiting for a later row of the chat ensures that no send is in flight at the next kill.
      postHook(fixture, "barrier", true);
      int callCount = fixture.model.getCallCount();

      fixture.gateway.kill();
      fixture.gateway.start();
      assertThat(postHook(fixture, "hook", true)).isEqualTo(runId);
      postHook(fixture, "last", true);

      assertThat(fixture.model.getCallCount()).isEqualTo(callCount + 1);
      assertThat(fixture.listSentTexts(7))
          .containsExactlyInAnyOrder("re hello", "re hook", "re socket", "re barrier", "re last");
    }
  }
}
