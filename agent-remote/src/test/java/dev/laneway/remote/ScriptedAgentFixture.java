package dev.laneway.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.laneway.fakes.remote.FakeRemoteAgent;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.AgentRuntimeContext;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.testkit.runtime.RuntimeGateway;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A gateway whose remote runtime calls a scripted server. */
abstract class ScriptedAgentFixture {
  final FakeRemoteAgent server = new FakeRemoteAgent();
  @TempDir Path directory;
  RuntimeGateway gateway;

  abstract AgentRuntime createRuntime(AgentRuntimeContext context);

  @BeforeEach
  void startGateway() {
    gateway =
        new RuntimeGateway(
            createRuntime(new AgentRuntimeContext("main", directory, Time.system())),
            directory.resolve("laneway.db"));
  }

  @AfterEach
  void stopGateway() {
    gateway.close();
    server.close();
  }

  void restartGateway() {
    gateway.close();
    startGateway();
  }

  RuntimeGateway.Result runTurn(String text, FakeRemoteAgent.Script... scripts)
      throws InterruptedException {
    server.enqueueScripts(scripts);
    return gateway.awaitResult(gateway.sendMessage("chat", text));
  }

  void assertFailure(FakeRemoteAgent.Script script, String expectedNotice, String expectedDetail)
      throws InterruptedException {
    RuntimeGateway.Result result = runTurn("question", script);
    assertThat(result.outcome()).as("%s", result).isEqualTo(Outcome.FAILED);
    assertThat(result.text()).contains(expectedNotice);
    assertThat(result.detail()).contains(expectedDetail);
  }

  void awaitRequestCount(int count) {
    await().pollInterval(Duration.ofMillis(5)).until(() -> server.getRequests().size() >= count);
  }

  List<String> listRequestFields(String pointer) {
    return server.getRequests().stream().map(request -> request.at(pointer).asText()).toList();
  }

  /** Delays {@code script} until {@code signal} completes. */
  static FakeRemoteAgent.Script delayScript(
      CompletableFuture<?> signal, FakeRemoteAgent.Script script) {
    return exchange -> {
      signal.join();
      script.respond(exchange);
    };
  }
}
