package dev.laneway.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.AgentRuntimeContext;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.testkit.runtime.AgentBackend;
import dev.laneway.testkit.runtime.RuntimeContract;
import dev.laneway.testkit.runtime.RuntimeGateway;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The runtime contract, against a server on {@code @a2a-js/sdk}. */
@Tag("e2e")
final class A2aContractTest extends RuntimeContract<SdkServer> {
  private boolean steering;

  @Override
  protected SdkServer startBackend() throws IOException {
    return SdkServer.start("a2a-server.mjs");
  }

  @Override
  protected AgentRuntime createRuntime(SdkServer server, Path directory) {
    return RemotePlugin.createA2aRuntime(
        new RemotePlugin.A2aConfig(server.url(), SdkServer.HEADERS, Duration.ofHours(1), steering),
        new AgentRuntimeContext("main", directory, Time.system()));
  }

  @Test
  void restart_workingTask_reattachesWithoutSecondRequest() throws Exception {
    RuntimeGateway.SentMessage message = gateway.sendMessage("chat", "question");
    AgentBackend.BackendCall call = backend.awaitNextCall();
    call.streamText("one ");
    gateway.awaitStreamedText("one");

    restartGateway();
    await()
        .until(() -> {
          call.streamText("more ");
          return !gateway.listEvents(SessionEvent.Delta.class).isEmpty();
        });
    call.finishAnswer("end");

    assertThat(gateway.awaitResult(message).text()).matches("one (more )+end");
    assertThat(backend.getPendingCallCount()).isZero();
    assertThat(gateway.listEvents(SessionEvent.Notice.class)).isEmpty();
  }

  @Test
  void run_inputRequired_continuesTaskWithoutRepeatingArtifacts() throws Exception {
    RuntimeGateway.SentMessage message = gateway.sendMessage("chat", "book a room");
    backend.awaitNextCall().finishAnswer("Single or double?");
    assertThat(gateway.awaitResult(message).text())
        .isEqualTo("Single or double?\n\nPlease choose.");
    restartGateway();

    assertThat(completeTurn("chat", "double", "Booked"))
        .containsSubsequence("new task in chat", "continued task in chat");
    assertThat(completeTurn("chat", "thanks", "Welcome")).containsOnlyOnce("continued task");
  }

  @Test
  void steer_steeringEnabled_joinsWorkingTask() throws Exception {
    steering = true;
    restartGateway();
    RuntimeGateway.SentMessage first = gateway.sendMessage("chat", "question");
    AgentBackend.BackendCall call = backend.awaitNextCall();
    RuntimeGateway.SentMessage second = gateway.sendMessage("chat", "correction");
    await()
        .until(() ->
            gateway.listEvents(SessionEvent.Appended.class).toString().contains("correction"));

    call.finishAnswer("draft");
    AgentBackend.BackendCall steered = backend.awaitNextCall();
    steered.finishAnswer("corrected");

    assertThat(steered.getInput()).endsWith("correction").containsOnlyOnce("task in chat");
    assertThat(List.of(gateway.awaitResult(first).text(), gateway.awaitResult(second).text()))
        .containsOnly("draft\n\ncorrected");
  }
}
