package dev.laneway.app.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sends SIGKILL and SIGTERM to a gateway process. */
@Tag("e2e")
final class RestartTest {
  @Test
  void restart_afterSigkillAndSigterm_losesNoMessage(@TempDir Path home) throws Exception {
    try (var model = FakeModel.start();
        var gateway = GatewayProcess.fromClasspath(home).withModel(model.getBaseUrl()).start()) {
      var session = new TestSession(gateway, model).runCommand("/queue followup debounce:0");
      List<String> queued = IntStream.rangeClosed(1, 10).mapToObj(n -> "message " + n).toList();
      session.startRun().streamText("half an ans");
      queued.forEach(session::sendMessages);

      gateway.kill();
      gateway.start();

      ModelCall resumed = model.awaitNextCall();
      assertThat(TestSession.getTrailingUserText(resumed)).isEqualTo("first");
      gateway.getProcess().destroy();
      await().until(() -> gateway.readLog().contains("Stopping"));
      session.sendMessages("while stopping");
      resumed.sendAnswer("in time");
      assertThat(session.awaitEndState("first")).isEqualTo("final");
      assertThat(gateway.getClient().awaitClose()).isEqualTo(1012);
      assertThat(gateway.terminate()).isEqualTo(143);
      assertThat(model.getCallCount()).isEqualTo(2);

      gateway.start();

      for (String text : queued) {
        assertThat(session.answerNextCall()).isEqualTo(text);
      }
      assertThat(session.answerNextCall()).isEqualTo("while stopping");
      assertThat(session.awaitEndState("while stopping")).isEqualTo("final");
      assertThat(session.readHistory())
          .hasSize(24)
          .startsWith("user: first", "assistant: in time", "user: message 1", "assistant: done");
      assertThat(model.getViolations()).isEmpty();
      assertThat(gateway.readLog()).contains("Stopped").doesNotContain("WARN", "ERROR");
    }
  }
}
