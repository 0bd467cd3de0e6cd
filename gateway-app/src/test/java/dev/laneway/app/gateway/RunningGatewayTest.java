package dev.laneway.app.gateway;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queue modes, cancellation and invalid input, tested through a client of one gateway process. */
final class RunningGatewayTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(20);
  private static FakeModel model;
  private static GatewayProcess gateway;

  private final TestSession session = new TestSession(gateway, model);

  @BeforeAll
  static void startGateway(@TempDir Path home) {
    model = FakeModel.start();
    gateway =
        GatewayProcess.fromClasspath(home)
            .withModel(model.getBaseUrl())
            .configure("{messages: {queue: {debounceMs: 10}}}")
            .start("--verbose");
  }

  @AfterAll
  static void stopGateway() {
    gateway.close();
    model.close();
    assertThat(model.getViolations()).isEmpty();
    assertThat(gateway.readLog()).doesNotContain(GatewayProcess.TOKEN);
  }

  /** An unexpected run would reach the model before this one. */
  @AfterEach
  void assertSessionIsIdle() throws InterruptedException {
    session.sendMessages("last");
    assertThat(session.answerNextCall()).endsWith("last").doesNotContain("unwanted");
    assertThat(session.awaitEndState("last")).isEqualTo("final");
  }

  @Test
  void send_idleSession_streamsAndStoresAnswer() throws InterruptedException {
    session.startRun().streamText("Hel").streamText("lo").finishResponse();

    assertThat(session.awaitEndState("first")).isEqualTo("final");
    assertThat(
            gateway.getClient().getChatEvents(session.toRunId("first")).stream()
                .map(event -> event.path("deltaText").asText())
                .collect(joining()))
        .isEqualTo("Hello");
    assertThat(session.readHistory()).containsExactly("user: first", "assistant: Hello");
  }

  @Test
  void steer_duringToolCall_followsToolResult() throws InterruptedException {
    ModelCall call = session.startRun();
    session.sendMessages("two", "three");
    call.callTool("no_such_tool", "{}");

    ModelCall next = model.awaitNextCall();
    assertThat(next.getMessages())
        .extracting(ModelCall.RequestMessage::role)
        .containsSequence("assistant", "tool", "user");
    assertThat(TestSession.getTrailingUserText(next)).containsSubsequence("two", "three");
    next.sendAnswer("done");
    assertThat(session.awaitEndState("three")).isEqualTo("final");
  }

  @Test
  void steer_noToolCall_isAnsweredOnce() throws InterruptedException {
    ModelCall call = session.startRun();
    session.sendMessages("two");
    call.sendAnswer("one");

    assertThat(session.answerNextCall()).isEqualTo("two");
    assertThat(session.awaitEndState("two")).isEqualTo("final");
  }

  @Test
  void followup_twoMessages_runSeparately() throws InterruptedException {
    ModelCall call = session.runCommand("/queue followup").startRun();
    session.sendMessages("two", "three");
    call.sendAnswer("one");

    assertThat(List.of(session.answerNextCall(), session.answerNextCall()))
        .containsExactly("two", "three");
    assertThat(session.awaitEndState("three")).isEqualTo("final");
  }

  @ParameterizedTest
  @CsvSource({"cap:9, m1 m2 m3 m4", "cap:2 drop:old, m3 m4", "cap:2 drop:new, m1 m2"})
  void collect_withCap_mergesRemainingMessages(String options, String expected)
      throws InterruptedException {
    ModelCall call = session.runCommand("/queue collect " + options).startRun();
    session.sendMessages("m1", "m2", "m3", "m4");
    call.sendAnswer("one");

    assertThat(extractMarkers(session.answerNextCall())).isEqualTo(expected);
    List.of("m1", "m2", "m3", "m4").forEach(session::awaitEndState);
  }

  @Test
  void collect_overflow_summarizesAndAllowsCancel() throws InterruptedException {
    ModelCall call = session.runCommand("/queue collect cap:1").startRun();
    session.sendMessages("unwanted", "m1", "m2");
    assertThat(session.abortMessage("unwanted").path("aborted").asBoolean()).isTrue();
    call.sendAnswer("one");

    String prompts = session.answerNextCall();
    while (!prompts.contains("m2")) {
      prompts += session.answerNextCall();
    }
    assertThat(extractMarkers(prompts)).isEqualTo("m1 m2");
    assertThat(prompts).doesNotContain("unwanted");
    assertThat(session.awaitEndState("m2")).isEqualTo("final");
  }

  @Test
  void interrupt_activeRun_cancelsCallAndRunsNewest() throws InterruptedException {
    ModelCall call = session.runCommand("/queue interrupt").startRun();
    session.sendMessages("two");

    assertThat(call.getCancellation()).succeedsWithin(TIMEOUT);
    assertThat(session.answerNextCall()).endsWith("two");
    assertThat(List.of(session.awaitEndState("first"), session.awaitEndState("two")))
        .containsExactly("aborted", "final");
  }

  @Test
  void inlineMode_appliesToOneMessage() throws InterruptedException {
    ModelCall call = session.runCommand("/queue interrupt").runCommand("/queue reset").startRun();
    session.sendMessages("/queue interrupt two");
    assertThat(call.getCancellation()).succeedsWithin(TIMEOUT);
    ModelCall second = model.awaitNextCall();
    session.sendMessages("three");
    second.sendAnswer("two done");

    assertThat(TestSession.getTrailingUserText(second)).endsWith("two").doesNotContain("/queue");
    assertThat(session.answerNextCall()).isEqualTo("three");
    assertThat(
            List.of(session.awaitEndState("/queue interrupt two"), session.awaitEndState("three")))
        .containsOnly("final");
  }

  @Test
  void steerCommand_followupMode_steersRun() throws InterruptedException {
    ModelCall call = session.runCommand("/queue followup").startRun();
    session.sendMessages("/steer left");
    call.callTool("no_such_tool", "{}");

    assertThat(session.answerNextCall()).isEqualTo("left");
    assertThat(session.awaitEndState("/steer left")).isEqualTo("final");
  }

  @Test
  void abort_withRunId_cancelsOnlyThatMessage() throws InterruptedException {
    ModelCall call = session.runCommand("/queue collect").startRun();
    session.sendMessages("unwanted", "kept");
    session.abortMessage("unwanted");
    call.sendAnswer("one");

    assertThat(session.answerNextCall()).contains("kept").doesNotContain("unwanted");
    assertThat(List.of(session.awaitEndState("unwanted"), session.awaitEndState("kept")))
        .containsExactly("aborted", "final");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void stop_queuedMessages_startsNone(boolean byCommand) throws InterruptedException {
    ModelCall call = session.runCommand("/queue followup").startRun();
    session.sendMessages("unwanted 1", "unwanted 2");

    if (byCommand) {
      session.runCommand("/stop");
    } else {
      gateway.getClient().callMethod("chat.abort", Map.of("sessionKey", session.key));
    }

    assertThat(call.getCancellation()).succeedsWithin(TIMEOUT);
    assertThat(Stream.of("first", "unwanted 1", "unwanted 2").map(session::awaitEndState))
        .containsOnly("aborted");
  }

  @Test
  void send_duplicateIdempotencyKey_runsOnce() throws InterruptedException {
    ModelCall call = session.startRun();
    session.sendMessages("first");
    call.sendAnswer("one");
    session.awaitEndState("first");
    session.sendMessages("first");

    assertThat(session.readHistory()).containsExactly("user: first", "assistant: one");
  }

  @Test
  void mainLane_sixSessions_runsFourInFifoOrder() throws InterruptedException {
    var calls = new ArrayList<ModelCall>();
    while (calls.size() < 4) {
      calls.add(new TestSession(gateway, model).startRun());
    }
    var sixth = new TestSession(gateway, model);
    session.sendMessages("fifth");
    sixth.sendMessages("sixth");
    assertThat(hasActiveRun(session)).isFalse();

    calls.removeFirst().sendAnswer("done");
    ModelCall fifth = model.awaitNextCall();
    assertThat(fifth.getLastText()).isEqualTo("fifth");
    assertThat(List.of(hasActiveRun(session), hasActiveRun(sixth))).containsExactly(true, false);

    fifth.sendAnswer("done");
    assertThat(sixth.answerNextCall()).isEqualTo("sixth");
    calls.forEach(call -> call.sendAnswer("done"));
  }

  @Test
  void run_modelError_endsWithError() throws InterruptedException {
    session.startRun().sendError(400, "scripted refusal");

    assertThat(session.awaitEndState("first")).isEqualTo("error");
  }

  @Test
  void connect_invalidTokenOrOrigin_isRejected() {
    assertThatThrownBy(() -> GatewayClient.connect(gateway.getPort(), "wrong"))
        .isInstanceOf(GatewayClient.RequestFailedException.class);
    var foreignOrigin = Map.of("Origin", "https://elsewhere.example");
    assertThatThrownBy(
            () -> GatewayClient.connect(gateway.getPort(), GatewayProcess.TOKEN, foreignOrigin))
        .isInstanceOf(GatewayClient.RequestFailedException.class);
  }

  @Test
  void call_invalidRequest_failsOnlyThatClient() {
    try (GatewayClient other = gateway.connectClient()) {
      assertThatThrownBy(() -> other.callMethod("chat.send", Map.of("message", "hello")))
          .hasMessageContaining("idempotencyKey is required");
      assertThatThrownBy(() -> other.callMethod("no.such", Map.of()))
          .hasMessageContaining("no.such");
      other.sendFrame("{not json");
    }
  }

  @Test
  void httpGet_noToken_allowsProbesAndRejectsMetrics() throws Exception {
    session.runCommand("/status");

    assertThat(httpGet("/healthz", "").statusCode()).isEqualTo(200);
    assertThat(httpGet("/readyz", "").body()).isEqualTo("ready\n");
    assertThat(httpGet("/metrics", "").statusCode()).isEqualTo(401);
    assertThat(httpGet("/metrics", GatewayProcess.TOKEN).body())
        .containsPattern("laneway_messages_total\\{channel=\"webchat\",outcome=\"handled\"} [1-9]")
        .contains(
            "laneway_channel_up{account=\"default\",channel=\"webchat\"} 1",
            "laneway_message_duration_seconds_bucket{channel=\"webchat\",outcome=\"handled\",le=",
            "laneway_lane_capacity{lane=\"main\"} 4",
            "laneway_outbox_chunks{state=\"pending\"} 0",
            "laneway_config_in_force 1",
            "jvm_memory_used_bytes");
  }

  private static HttpResponse<String> httpGet(String path, String token) throws Exception {
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + gateway.getPort() + path));
    if (!token.isEmpty()) {
      request.header("Authorization", "Bearer " + token);
    }
    try (var http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
  }

  private static boolean hasActiveRun(TestSession testSession) {
    return gateway
        .getClient()
        .callMethod("sessions.list", Map.of())
        .path("sessions")
        .valueStream()
        .filter(session -> session.path("key").asText().equals(testSession.key))
        .findFirst()
        .orElseThrow()
        .path("hasActiveRun")
        .asBoolean();
  }

  private static String extractMarkers(String text) {
    return Pattern.compile("\\bm\\d\\b")
        .matcher(text)
        .results()
        .map(match -> match.group())
        .collect(joining(" "));
  }

  @Test
  void send_nonCanonicalKey_usesSameSession() throws InterruptedException {
    gateway
        .getClient()
        .sendMessage(
            " " + session.key.replace("agent:main", "Agent:Main") + " ",
            "loose",
            session.toRunId("loose"));
    session.answerNextCall();
    session.awaitEndState("loose");
    assertThat(session.readHistory()).containsExactly("user: loose", "assistant: done");
  }
}
