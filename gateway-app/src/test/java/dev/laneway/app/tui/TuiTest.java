package dev.laneway.app.tui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("e2e")
final class TuiTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  @Test
  void tui_realTerminal_streamsAbortsAndReconnects(@TempDir Path home) throws Exception {
    try (var model = FakeModel.start();
        var gateway = GatewayProcess.fromClasspath(home).withModel(model.getBaseUrl()).start();
        var terminal = TmuxTerminal.startLaneway(home, gateway, "tui")) {
      terminal.awaitText("agent:main:main · steer · idle");
      terminal.submitLine("/queue followup");
      terminal.awaitText("followup · idle");

      terminal.submitLine("/queue");
      terminal.awaitText("cap: 20 (built-in default)");

      terminal.submitLine("tell me a story");
      ModelCall streamingCall =
          model.awaitNextCall().streamText("Once upon a time\nthere was 100%N \033]2;owned\007");
      terminal.awaitText("Once upon a time", "there was 100%N", "working");
      terminal.typeText("and then");
      terminal.awaitText("> and then");
      streamingCall.streamText(" a queue");
      terminal.awaitText("a queue", "> and then");
      terminal.pressKey("Enter");
      terminal.submitLine("and after that");
      terminal.awaitText("1. and then (queued, followup)", "2. and after that (queued, followup)");
      assertThat(terminal.getTitle()).doesNotContain("owned");

      terminal.pressKey("Escape");
      assertThat(streamingCall.getCancellation()).succeedsWithin(TIMEOUT);
      assertThat(
              terminal.awaitText(
                  "cancelled “and after that”", "cancelled “tell me a story”", "idle"))
          .containsOnlyOnce("Once upon a time")
          .containsOnlyOnce("a queue")
          .doesNotContain("(queued");
      assertThat(model.getCallCount()).isEqualTo(1);

      terminal.submitLine("/session errands");
      terminal.awaitText("agent:main:errands · steer · idle");
      terminal.submitLine("buy milk");
      ModelCall otherSessionCall = model.awaitNextCall();
      terminal.submitLine("/stop");
      assertThat(otherSessionCall.getCancellation()).succeedsWithin(TIMEOUT);

      terminal.submitLine("buy bread");
      model.awaitNextCall().streamText("First attempt\n");
      terminal.awaitText("First attempt");
      gateway.kill();
      terminal.awaitText("reconnecting");
      terminal.submitLine("/queue followup and butter");
      terminal.awaitText("1 message to send after reconnecting");
      gateway.start();
      model.awaitNextCall().sendAnswer("Bread is bought");
      model.awaitNextCall().sendAnswer("Butter is bought");
      assertThat(terminal.awaitText("Butter is bought", "idle"))
          .containsOnlyOnce("› buy bread")
          .containsOnlyOnce("Bread is bought")
          .containsOnlyOnce("and butter");

      terminal.submitLine("/sessions");
      terminal.awaitText("2  agent:main:main  tell me a story");
      terminal.submitLine("/session 2");
      terminal.awaitText("agent:main:main · followup · idle");
      terminal.pressKey("C-d");
      terminal.awaitText("exit 0");

      assertThat(gateway.runCommand("tui"))
          .matches(
              result -> result.exitCode() == 1 && result.stderr().contains("needs a terminal"));
    }
  }
}
