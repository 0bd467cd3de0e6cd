package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.embedded.config.ProviderConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.config.Secret;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests HTTP behaviour that is independent of the wire format. */
final class ProviderConnectionTest extends EmbeddedAgentFixture {
  private static final int STREAM_COUNT = 300;

  private AgentRuntime createAgentAt(String baseUrl, Map<String, Secret> headers) {
    var provider = new ProviderConfig(URI.create(baseUrl), null, null, headers, null, List.of());
    return createFactory(Map.of("test", provider)).createRuntime(createSettings("test/fake"));
  }

  private static FutureTask<String> createRunTask(AgentRuntime agent, FakeAgentSession session) {
    return new FutureTask<>(() -> {
      agent.run(session);
      return session.answer;
    });
  }

  /** The server reads one byte and then stalls, which blocks the handshake or the large upload. */
  @ParameterizedTest
  @CsvSource({"TLS handshake, https", "request upload, http"})
  void run_abortBeforeRequestIsSent_closesSocket(String phase, String scheme) throws Exception {
    try (var stalledServer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      stalledServer.setSoTimeout(10_000);
      FutureTask<String> run =
          createRunTask(
              createAgentAt(scheme + "://127.0.0.1:" + stalledServer.getLocalPort(), Map.of()),
              session.submitPrompt("A", new FileData("a.png", "image/png", new byte[8 << 20])));
      Thread thread = Thread.startVirtualThread(run);
      try (Socket socket = stalledServer.accept()) {
        socket.setSoTimeout(10_000);
        assertThat(socket.getInputStream().read()).isNotNegative();
        thread.interrupt();

        assertThatThrownBy(() -> run.get(5, TimeUnit.SECONDS))
            .as(phase)
            .hasCauseInstanceOf(InterruptedException.class);
        assertThat(socket.getInputStream().readAllBytes().length).isLessThan(8 << 20);
      }
    }
  }

  /** {@code STREAM_COUNT} exceeds the per-host limit of the OkHttp dispatcher. */
  @Test
  void run_manyConcurrentStreams_areNotQueued() throws Exception {
    AgentRuntime agent = createAgent(Api.OPENAI_COMPLETIONS);
    List<FutureTask<String>> runs = new ArrayList<>();
    List<ModelCall> openCalls = new ArrayList<>();
    for (int i = 0; i < STREAM_COUNT; i++) {
      runs.add(createRunTask(agent, new FakeAgentSession().submitPrompt("prompt " + i)));
      Thread.startVirtualThread(runs.getLast());
      openCalls.add(server.awaitNextCall());
    }
    openCalls.forEach(call -> call.sendAnswer(call.getLastText()));

    for (int i = 0; i < STREAM_COUNT; i++) {
      assertThat(runs.get(i).get(10, TimeUnit.SECONDS)).isEqualTo("prompt " + i);
    }
  }

  @Test
  void run_lineBreakInHeaderValue_sendsOneHeader() throws Exception {
    setHandlers(call -> call.sendAnswer("ok"));
    createAgentAt(server.getBaseUrl(), Map.of("x-team", new Secret("blue\nx-other: 1")))
        .run(session.submitPrompt("A"));

    assertThat(calls.getFirst().getHeaders())
        .containsEntry("x-team", "blue x-other: 1")
        .doesNotContainKey("x-other");
  }

  @Test
  void run_invalidHeaderName_failsWithoutRetry() {
    AgentRuntime agent = createAgentAt(server.getBaseUrl(), Map.of("x team", new Secret("blue")));

    assertThatThrownBy(() -> agent.run(session.submitPrompt("A")))
        .hasMessage("the model's server is misconfigured");
    assertThat(time.sleeps).isEmpty();
  }
}
