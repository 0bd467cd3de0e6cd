package dev.laneway.background;

import static dev.laneway.background.TestGateway.ADA;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.background.config.SubagentsConfig;
import dev.laneway.background.config.ToolAccess;
import dev.laneway.fakes.model.ModelCall;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

final class SubagentsTest extends GatewayTestBase {
  private static final String BLOCKING_ARGUMENTS = "{\"task\":\"dig\",\"wait\":true}";

  private ModelCall awaitNextCall() throws InterruptedException {
    return gateway.model.awaitNextCall();
  }

  /**
   * Makes the agent start a subagent and answer "started", and returns the subagent's model call.
   */
  private ModelCall startDetachedChild(Runnable message) throws InterruptedException {
    message.run();
    awaitNextCall().callTool("subagent", "{\"task\":\"dig\"}");
    List<ModelCall> calls = List.of(awaitNextCall(), awaitNextCall());
    int childIndex = calls.getFirst().getLastText().endsWith("dig") ? 0 : 1;
    calls.get(1 - childIndex).sendAnswer("started");
    TestGateway.waitUntil(() -> assertThat(gateway.sentMessages).hasSize(1));
    gateway.sentMessages.clear();
    return calls.get(childIndex);
  }

  @Test
  void subagent_detached_reportsThroughParentQueue() throws Exception {
    gateway.start(BackgroundSettings.DEFAULTS);
    ModelCall child = startDetachedChild(() -> gateway.receiveDirectMessage("ada", "research"));
    assertThat(child.getMessages()).hasSize(1);
    assertThat(gateway.getHeldLanes(gateway.background.listTasks().join().getFirst().session()))
        .containsExactly("subagent");
    gateway.receiveDirectMessage("ada", "meanwhile");
    ModelCall activeCall = awaitNextCall();
    child.sendAnswer("/stop gold");
    TestGateway.waitUntil(
        () -> assertThat(gateway.getTaskStates()).containsExactly("subagent answered"));
    activeCall.sendAnswer("yes");

    ModelCall report = awaitNextCall();
    assertThat(report.getLastText()).contains("task 1", "/stop gold");
    assertThat(report.getToolNames()).isEmpty();
    report.sendAnswer("we found gold");
    gateway.awaitSent("ada: yes", "ada: we found gold");
  }

  @Test
  void subagent_waitWithOnePermitPerLane_doesNotDeadlock() throws Exception {
    gateway.start(
        createSettings(new SubagentsConfig(ToolAccess.EVERYONE, 1, 2, 5, null, Duration.ZERO)));
    gateway.model.setHandler(call -> {
      if (call.getMessages().size() == 1) {
        call.callTool("subagent", BLOCKING_ARGUMENTS);
      } else {
        call.sendAnswer("(" + call.getLastText() + ")");
      }
    });
    List.of("ada", "bob", "eve").forEach(sender -> gateway.receiveDirectMessage(sender, "go"));
    gateway.awaitIdle();

    assertThat(gateway.sentMessages)
        .hasSize(3)
        .allSatisfy(text ->
            assertThat(text)
                .endsWith(
                    "(((Error: Nothing was done: subagents nest only 2 deep, so do this"
                        + " yourself.)))"));
  }

  @Test
  void subagent_inheritsParentRole() throws Exception {
    gateway.start(
        createSettings(new SubagentsConfig(ToolAccess.EVERYONE, 8, 1, 5, null, Duration.ZERO)));

    assertThat(startDetachedChild(() -> gateway.receiveDirectMessage("bob", "go")).getToolNames())
        .containsExactly("subagent");
    assertThat(startDetachedChild(() -> gateway.receiveDirectMessage("ada", "go")).getToolNames())
        .containsExactly("subagent", "ask_session");
  }

  @Test
  void subagent_overChildLimit_isRejected() throws Exception {
    gateway.start(
        createSettings(new SubagentsConfig(ToolAccess.OWNERS, 8, 1, 1, null, Duration.ZERO)));
    startDetachedChild(() -> gateway.receiveDirectMessage("ada", "go"));
    gateway.receiveDirectMessage("ada", "again");
    awaitNextCall().callTool("subagent", BLOCKING_ARGUMENTS);

    assertThat(awaitNextCall().getLastText()).contains("already has 1 unfinished");
    assertThat(gateway.getHeldLanes(ADA)).containsExactly("main");
  }

  @Test
  void stop_cancelsDescendantsWithoutReport() throws Exception {
    gateway.start(
        createSettings(new SubagentsConfig(ToolAccess.OWNERS, 8, 2, 5, null, Duration.ZERO)));
    startDetachedChild(() -> gateway.receiveDirectMessage("ada", "go"))
        .callTool("subagent", BLOCKING_ARGUMENTS);
    ModelCall grandchild = awaitNextCall();
    gateway.receiveDirectMessage("ada", "/stop");

    grandchild.getCancellation().get(10, TimeUnit.SECONDS);
    gateway.awaitIdle();
    assertThat(gateway.getTaskStates()).containsExactly("subagent cancelled", "subagent cancelled");
    assertThat(gateway.model.getCallCount()).isEqualTo(4);
  }

  @Test
  void stop_waitingParent_cancelsParentAndChild() throws Exception {
    gateway.start(BackgroundSettings.DEFAULTS);
    gateway.receiveDirectMessage("ada", "go");
    awaitNextCall().callTool("subagent", BLOCKING_ARGUMENTS);
    ModelCall child = awaitNextCall();
    gateway.receiveDirectMessage("ada", "/stop");

    child.getCancellation().get(10, TimeUnit.SECONDS);
    gateway.awaitIdle();
    assertThat(gateway.model.getCallCount()).isEqualTo(2);
  }

  @Test
  void cancelTask_groupChat_requiresCreatorOrOwner() throws Exception {
    gateway.start(BackgroundSettings.DEFAULTS);
    ModelCall child = startDetachedChild(() -> gateway.receiveGroupMessage("ada", "go"));
    gateway.receiveGroupMessage("bob", "/stop");
    gateway.receiveGroupMessage("bob", "/tasks cancel 1");
    gateway.receiveDirectMessage("bob", "/tasks cancel 1");
    gateway.receiveGroupMessage("bob", "/tasks");
    TestGateway.waitUntil(() ->
        assertThat(gateway.sentMessages).contains("room/topic: - 1: subagent, running, `dig`"));

    gateway.receiveGroupMessage("ada", "/TASKS cancel #1");
    child.getCancellation().get(10, TimeUnit.SECONDS);
  }

  @Test
  void subagent_parentInterruptedByRestart_reportsThroughQueue() throws Exception {
    gateway.start(BackgroundSettings.DEFAULTS);
    gateway.receiveDirectMessage("ada", "go");
    awaitNextCall().callTool("subagent", BLOCKING_ARGUMENTS);
    awaitNextCall();
    gateway.stop();
    gateway.model.setHandler(call ->
        call.sendAnswer(
            call.getLastText().endsWith("dig")
                ? "gold"
                : call.getLastText().endsWith("gold") ? "we found gold" : "cut off"));
    gateway.start(BackgroundSettings.DEFAULTS);
    gateway.awaitIdle();

    assertThat(gateway.sentMessages).endsWith("ada: cut off", "ada: we found gold");
  }

  @Test
  void askSession_usesNestedLaneAndRejectsCycle() throws Exception {
    gateway.start(createSettings(SubagentsConfig.DEFAULTS));
    gateway.receiveDirectMessage("ada", "ask the helper");
    awaitNextCall()
        .callTool("ask_session", "{\"session\":\"agent:helper:main\",\"message\":\"status?\"}");
    ModelCall helper = awaitNextCall();
    assertThat(gateway.getHeldLanes("agent:helper:main")).containsExactly("nested");
    assertThat(gateway.getHeldLanes(ADA)).isEmpty();

    helper.callTool("ask_session", "{\"session\":\"" + ADA + "\",\"message\":\"and you?\"}");
    helper = awaitNextCall();
    assertThat(helper.getLastText()).contains("neither could go on");
    helper.sendAnswer("all green");
    ModelCall parent = awaitNextCall();
    parent.sendAnswer("it says " + parent.getLastText());
    gateway.awaitSent("ada: it says all green");
  }

  @Test
  void subagent_steeredRun_belongsToSteeringSender() throws Exception {
    gateway.start(
        createSettings(new SubagentsConfig(ToolAccess.EVERYONE, 8, 1, 5, null, Duration.ZERO)));
    gateway.receiveGroupMessage("bob", "hello");
    ModelCall firstCall = awaitNextCall();
    gateway.receiveGroupMessage("eve", "research");
    firstCall.sendAnswer("hi");
    awaitNextCall().callTool("subagent", BLOCKING_ARGUMENTS);
    ModelCall child = awaitNextCall();

    gateway.receiveGroupMessage("bob", "/tasks cancel 1");
    assertThat(gateway.getTaskStates()).containsExactly("subagent running");
    gateway.receiveGroupMessage("eve", "/tasks cancel 1");
    child.getCancellation().get(10, TimeUnit.SECONDS);
  }

  @Test
  void report_queueOverflow_isNotSummarized() throws Exception {
    gateway.start(BackgroundSettings.DEFAULTS);
    ModelCall child = startDetachedChild(() -> gateway.receiveDirectMessage("ada", "research"));
    gateway.receiveDirectMessage("ada", "meanwhile");
    ModelCall activeCall = awaitNextCall();
    String findings = "sand ".repeat(100) + "gold";
    child.sendAnswer(findings);
    TestGateway.waitUntil(
        () -> assertThat(gateway.getTaskStates()).containsExactly("subagent answered"));

    gateway.receiveDirectMessage("ada", "/queue followup cap:1 debounce:0 one");
    gateway.receiveDirectMessage("ada", "/queue followup cap:1 debounce:0 drop:old two");
    activeCall.sendAnswer("yes");

    ModelCall report = awaitNextCall();
    assertThat(report.getLastText()).endsWith(findings);
    report.sendAnswer("we found gold");
    assertThat(awaitNextCall().getLastText()).isEqualTo("two");
  }
}
