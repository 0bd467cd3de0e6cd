package dev.laneway.background;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.background.config.CronConfig;
import dev.laneway.background.config.HeartbeatConfig;
import dev.laneway.background.config.SubagentsConfig;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.session.SessionEvent;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

final class HeartbeatTest extends GatewayTestBase {
  private void startGateway(HeartbeatConfig.ActiveHours hours) {
    gateway.start(
        new BackgroundSettings(
            CronConfig.DEFAULTS,
            new HeartbeatConfig(
                ofMinutes(30), null, "main", "chat", "ada", "default", 20, hours, false),
            SubagentsConfig.DEFAULTS,
            false));
  }

  @Test
  void heartbeat_defaultSettings_isDisabled() {
    gateway.start(BackgroundSettings.DEFAULTS);
    gateway.advanceAndDrain(Duration.ofDays(1));

    assertThat(gateway.getTaskStates()).isEmpty();
  }

  @Test
  void heartbeat_ackOnlyAnswer_isSuppressed() throws Exception {
    startGateway(null);
    for (String answer :
        List.of(
            "HEARTBEAT_OK",
            "All fine. **HEARTBEAT_OK**",
            "HEARTBEAT_OK, but the disk is nearly full",
            "The build is red")) {
      gateway.advanceAndDrain(ofMinutes(30));
      ModelCall call = gateway.model.awaitNextCall();
      assertThat(gateway.getHeldLanes("agent:main:main:heartbeat")).containsExactly("main");
      call.sendAnswer(answer);
      gateway.awaitIdle();
    }

    assertThat(gateway.sentMessages)
        .containsExactly("ada: HEARTBEAT_OK, but the disk is nearly full", "ada: The build is red");
  }

  @Test
  void heartbeat_busyLane_waitsForUserMessages() throws Exception {
    startGateway(null);
    gateway.receiveDirectMessage("ada", "one");
    ModelCall first = gateway.model.awaitNextCall();
    gateway.advanceAndDrain(ofMinutes(95));
    gateway.receiveDirectMessage("bob", "two");
    first.sendAnswer("1");
    ModelCall second = gateway.model.awaitNextCall();
    assertThat(second.getLastText()).isEqualTo("two");
    assertThat(gateway.getTaskStates()).isEmpty();

    second.sendAnswer("2");
    gateway.awaitIdle();
    gateway.advanceAndDrain(ofSeconds(1));
    assertThat(gateway.getTaskStates()).containsExactly("heartbeat running");
  }

  @Test
  void heartbeat_outsideActiveHours_doesNotRun() {
    startGateway(new HeartbeatConfig.ActiveHours("22:00", "6:00", "UTC"));
    gateway.advanceAndDrain(Duration.ofHours(13));
    assertThat(gateway.getTaskStates()).isEmpty();

    gateway.advanceAndDrain(Duration.ofHours(1));
    assertThat(gateway.getTaskStates()).containsExactly("heartbeat running");
  }

  @Test
  void heartbeat_isolated_appendsOnlyNonAckAnswers() throws Exception {
    var isolated =
        new HeartbeatConfig(
            Duration.ofMinutes(30), null, "main", "none", null, "default", 300, null, true);
    gateway.start(
        new BackgroundSettings(CronConfig.DEFAULTS, isolated, SubagentsConfig.DEFAULTS, false));
    for (String answer : List.of("HEARTBEAT_OK", "The build is red", "HEARTBEAT_OK")) {
      gateway.advanceAndDrain(Duration.ofMinutes(30));
      ModelCall call = gateway.model.awaitNextCall();
      assertThat(call.getMessages()).hasSize(1);
      assertThat(call.getLastText()).doesNotContain("red");
      call.sendAnswer(answer);
      gateway.awaitIdle();
    }

    assertThat(gateway.getAnswers("agent:main:main")).containsExactly("The build is red");
  }

  @Test
  void heartbeat_notIsolated_seesHistoryAndAppendsOnlyNonAckAnswers() throws Exception {
    var config =
        new HeartbeatConfig(
            ofMinutes(30), null, TestGateway.ADA, "none", null, "default", 300, null, false);
    gateway.start(
        new BackgroundSettings(CronConfig.DEFAULTS, config, SubagentsConfig.DEFAULTS, false));
    gateway.receiveDirectMessage("ada", "watch the build");
    gateway.model.awaitNextCall().sendAnswer("I will");
    gateway.awaitIdle();
    List<SessionEvent> events = new CopyOnWriteArrayList<>();
    gateway.conversations.watch(events::add);

    gateway.advanceAndDrain(ofMinutes(30));
    ModelCall ackCall = gateway.model.awaitNextCall();
    ackCall.sendAnswer("HEARTBEAT_OK");
    gateway.awaitIdle();
    assertThat(events).isNotEmpty().noneMatch(event -> event.sessionKey().equals(TestGateway.ADA));
    assertThat(ackCall.getLastText()).containsSubsequence("watch the build", "I will");

    gateway.advanceAndDrain(ofMinutes(30));
    gateway.model.awaitNextCall().sendAnswer("The build is red");
    gateway.awaitIdle();
    assertThat(gateway.getAnswers(TestGateway.ADA)).containsExactly("I will", "The build is red");
  }
}
