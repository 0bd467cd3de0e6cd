package dev.laneway.app.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.process.NodeScript;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests the real openclaw-node library, which authenticates as a device and calls {@code agent}.
 */
@Tag("e2e")
final class OpenClawNodeTest {

  private static final String SCRIPT =
      """
      import { OpenClawClient } from "openclaw-node";
      const client = new OpenClawClient({ url: process.env.URL, token: process.env.TOKEN, autoReconnect: false });
      console.log((await client.connect()).identity.id.split("-")[0]);
      console.log(await client.chatSync("hello", { sessionKey: "x" }));
      console.log((await client.sessions.history("x")).messages.map(({ role }) => role).join());
      console.log((await client.sessions.list()).sessions[0].key, (await client.health()).ok);
      await client.disconnect();
      """;

  @Test
  void chatSync_returnsAnswer(@TempDir Path home) throws Exception {
    try (var model = FakeModel.start();
        var gateway = GatewayProcess.fromClasspath(home).withModel(model.getBaseUrl()).start()) {
      model.setHandler(call -> call.streamText("re ").sendAnswer(call.getLastText()));

      assertThat(
              NodeScript.runScript(
                  SCRIPT,
                  home,
                  Map.of(
                      "URL", "ws://127.0.0.1:" + gateway.getPort(), "TOKEN", GatewayProcess.TOKEN)))
          .containsExactly("device", "re hello", "user,assistant", "agent:main:x true");
    }
  }
}
