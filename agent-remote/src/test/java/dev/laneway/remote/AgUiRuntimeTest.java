package dev.laneway.remote;

import static dev.laneway.fakes.remote.FakeRemoteAgent.sendDocument;
import static dev.laneway.fakes.remote.FakeRemoteAgent.sendEndlessly;
import static dev.laneway.fakes.remote.FakeRemoteAgent.sendEvents;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.AgentRuntimeContext;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.testkit.runtime.RuntimeGateway;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The AG-UI events and faults that the contract's server does not produce. */
final class AgUiRuntimeTest extends ScriptedAgentFixture {
  private static final String STARTED = "{'type':'RUN_STARTED'}";
  private static final String TEXT = "{'type':'TEXT_MESSAGE_CHUNK','messageId':'m1','delta':'hi'}";
  private static final String FINISHED = "{'type':'RUN_FINISHED'}";

  private Duration turnTimeout = Duration.ofHours(1);

  @Override
  AgentRuntime createRuntime(AgentRuntimeContext context) {
    return RemotePlugin.createAgUiRuntime(
        new RemotePlugin.AgUiConfig(server.url(), Map.of(), turnTimeout), context);
  }

  @Test
  void run_malformedOrEndlessOutput_failsOnlyItsMessage() throws Exception {
    assertFailure(sendEvents(STARTED, "{'type':"), "malformed output", "JSON object");
    assertFailure(sendEvents(STARTED, TEXT), "malformed output", "without RUN_FINISHED");
    assertFailure(
        sendEvents("{'type':'TEXT_MESSAGE_CONTENT','messageId':'m','delta':1}"),
        "malformed output",
        "delta");
    assertFailure(
        sendEvents("{'type':'RUN_ERROR','message':'quota'}"), "reported an error", "quota");
    assertFailure(sendEndlessly(STARTED, "no line break"), "too much output", "a line");
    assertFailure(
        sendEndlessly(STARTED, "data: {'type':'RAW'}\n\n"), "too much output", "without content");

    assertThat(runTurn("question", sendEvents(TEXT, FINISHED)).text()).isEqualTo("hi");
  }

  @Test
  void run_silentServer_failsAtTurnTimeout() throws Exception {
    turnTimeout = Duration.ofMillis(1);
    restartGateway();
    var release = new CompletableFuture<Boolean>();

    assertFailure(delayScript(release, sendEvents()), "did not finish in time", "turnTimeout");
    release.complete(true);
  }

  @Test
  void run_unreachableServer_isTransientFailure() {
    server.close();
    RuntimeGateway.SentMessage message = gateway.sendMessage("chat", "question");

    await()
        .until(() ->
            gateway.listEvents(SessionEvent.MessageChanged.class).stream()
                .map(event -> event.status().phase())
                .dropWhile(phase -> phase != Phase.RUNNING)
                .anyMatch(Phase.QUEUED::equals));

    assertThat(gateway.findResult(message)).isEmpty();
  }

  @Test
  void run_lostConnection_repeatsWithNotice() throws Exception {
    assertThat(runTurn("question", _ -> {}, sendEvents(TEXT, FINISHED)).text()).isEqualTo("hi");

    assertThat(gateway.listEvents(SessionEvent.Notice.class))
        .singleElement()
        .asString()
        .contains("sent again");
  }

  @Test
  void run_badGateway_repeatsWithNotice() throws Exception {
    assertThat(
            runTurn("question", sendDocument(502, "upstream closed"), sendEvents(TEXT, FINISHED))
                .text())
        .isEqualTo("hi");

    assertThat(gateway.listEvents(SessionEvent.Notice.class))
        .singleElement()
        .asString()
        .contains("sent again");
  }

  @Test
  void run_laterTurn_replaysSnapshotIdsInSameThread() throws Exception {
    String snapshot =
        "{'type':'MESSAGES_SNAPSHOT','messages':[{'id':'u','role':'user'},"
            + "{'id':'a1','role':'assistant','toolCalls':[{'id':'c','function':{'name':'f','arguments':'{}'}}]},"
            + "{'id':'t','role':'tool','toolCallId':'c','content':'42'},{'id':'a2','role':'assistant','content':'final'}]}";
    assertThat(runTurn("first", sendEvents(TEXT, snapshot, FINISHED)).text()).isEqualTo("final");
    restartGateway();

    runTurn("second", sendEvents(TEXT, FINISHED));

    JsonNode request = server.getRequests().getLast();
    assertThat(
            request
                .path("messages")
                .valueStream()
                .limit(4)
                .map(message -> message.path("id").asText()))
        .containsExactly(listRequestFields("/messages/0/id").getFirst(), "a1", "t", "a2");
    assertThat(request.at("/messages/3/content").asText()).isEqualTo("final");
    assertThat(Set.copyOf(listRequestFields("/threadId"))).hasSize(1);
    assertThat(request.at("/forwardedProps/laneway/sender/name").asText())
        .isEqualTo(RuntimeGateway.SENDER_NAME);
    assertThat(request.at("/forwardedProps/laneway/chat/id").asText()).isEqualTo("chat");
  }

  @Test
  void run_afterInterrupts_resolvesOnlyThoseThatAcceptText() throws Exception {
    String interrupted =
        "{'type':'RUN_FINISHED','outcome':{'type':'interrupt','interrupts':["
            + "{'id':'city','reason':'input_required','message':'Where?'},{'id':'pay','reason':'tool_call','message':'Pay?'}]}}";
    assertThat(runTurn("book", sendEvents(interrupted)).text()).isEqualTo("Where?\n\nPay?");

    runTurn("Rome", sendEvents(TEXT, FINISHED));
    runTurn("thanks", sendEvents(TEXT, FINISHED));

    assertThat(
            server
                .getRequests()
                .get(1)
                .path("resume")
                .valueStream()
                .map(entry -> entry.valueStream().map(JsonNode::asText).toList()))
        .containsExactlyInAnyOrder(
            List.of("city", "resolved", "Rome"), List.of("pay", "cancelled"));
    assertThat(server.getRequests().getLast().has("resume")).isFalse();
  }

  @Test
  void config_invalidUrlOrHeader_isRejected() {
    assertThatThrownBy(
            () -> new RemotePlugin.AgUiConfig(URI.create("ftp://127.0.0.1"), Map.of(), turnTimeout))
        .hasMessageContaining("url");
    assertThatThrownBy(() ->
            new RemotePlugin.AgUiConfig(
                server.url(), Map.of("a", new Secret("secret\n")), turnTimeout))
        .hasMessageContaining("headers.a")
        .hasMessageNotContaining("secret");
  }
}
