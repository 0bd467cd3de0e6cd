package dev.laneway.benchmarks.scaling;

import static com.google.common.base.Preconditions.checkState;
import static dev.laneway.benchmarks.scaling.FeatureScaling.measureFeature;
import static dev.laneway.benchmarks.scaling.ScalingFixture.ANSWER;

import com.google.common.base.Stopwatch;
import com.google.common.io.Resources;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.remote.FakeRemoteAgent;
import dev.laneway.plugin.spi.Plugin;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.IntStream;

/** Tools, interceptors, remote agents and the HTTP routes. */
record IntegrationCases(ScalingFixture fixture, FakeRemoteAgent remoteAgent, HttpClient http) {
  private static final String HOOK_TOKEN = "benchmark-hook-token-0123456789";
  private static final String COMPLETIONS = "/v1/chat/completions";
  private static final String FRAGMENT = "ten bytes ";
  private static final int TURN_COUNT = 10;

  static void measureAll(Path launcher) throws Exception {
    try (var fixture = new ScalingFixture(launcher);
        var remoteAgent = new FakeRemoteAgent();
        var http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      fixture.start(
          """
          {hooks: {enabled: true, token: '%s'}, gateway: {http: {endpoints: {chatCompletions: {enabled: true}}}},
           agents: {list: [{id: 'main'}, {id: 'a2a', runtime: {type: 'a2a', url: '%2$s'}},
             {id: 'ag-ui', runtime: {type: 'ag-ui', url: '%2$s'}}]}}
          """
              .formatted(HOOK_TOKEN, remoteAgent.url()));
      var cases = new IntegrationCases(fixture, remoteAgent, http);
      measureFeature("A2A: events", 1500, (count, _) -> cases.runA2aTurn(count));
      measureFeature("AG-UI: events", 1500, (count, _) -> cases.runAgUiTurn(count));
      measureFeature(
          "Hooks: characters, in 10 requests", 40_000, (length, _) -> cases.postHooks(length));
      measureFeature(
          "Completions: messages, in 10 requests",
          1000,
          (count, _) -> cases.postTranscripts(count));
      measureFeature(
          "Completions: streamed fragments", 1500, (count, _) -> cases.streamCompletion(count));
    }
    try (var fixture = new ScalingFixture(launcher)) {
      installPlugin(fixture.gateway.getStateDirectory().resolve("plugins"));
      fixture.start("{}");
      measureFeature(
          "Interceptor: streamed fragments",
          1000,
          (count, _) -> {
            fixture.streamFragments(Collections.nCopies(count, "a sk-key "));
            fixture.sendWebMessage(fixture.createSessionKey("main"), List.of());
            fixture.awaitWebOutcome("[redacted] " + ANSWER);
          });
    }
    measureFeature(
        "MCP: tools, in 10 turns",
        200,
        (count, stopwatch) -> offerTools(launcher, new ToolServer(count, 5), stopwatch));
    measureFeature(
        "MCP: schema properties, in 10 turns",
        2000,
        (count, stopwatch) -> offerTools(launcher, new ToolServer(1, count), stopwatch));
  }

  private void runA2aTurn(int eventCount) throws InterruptedException {
    runRemoteTurn(
        "a2a",
        eventCount,
        "{'result':{'artifactUpdate':{'taskId':'T','append':true,'artifact':{'artifactId':'a','parts':[{'text':'%s'}]}}}}",
        "{'result':{'statusUpdate':{'taskId':'T','status':{'state':'TASK_STATE_COMPLETED'}}}}");
  }

  private void runAgUiTurn(int eventCount) throws InterruptedException {
    runRemoteTurn(
        "ag-ui",
        eventCount,
        "{'type':'TEXT_MESSAGE_CHUNK','messageId':'m','delta':'%s'}",
        "{'type':'RUN_FINISHED'}");
  }

  private void runRemoteTurn(String agentId, int eventCount, String textEvent, String lastEvent)
      throws InterruptedException {
    List<String> events =
        new ArrayList<>(Collections.nCopies(eventCount, textEvent.replace("%s", FRAGMENT)));
    events.addAll(List.of(textEvent.replace("%s", ANSWER), lastEvent));
    remoteAgent.enqueueScripts(FakeRemoteAgent.sendEvents(events.toArray(String[]::new)));
    fixture.runWebTurn(agentId);
  }

  private void postHooks(int length) throws IOException, InterruptedException {
    for (int index = 0; index < TURN_COUNT; index++) {
      postJson(
          "/hooks/agent",
          Map.of("message", FRAGMENT.repeat(length / 10), "waitForCompletion", true),
          "visible");
    }
  }

  private void postTranscripts(int messageCount) throws IOException, InterruptedException {
    List<Map<String, String>> messages =
        IntStream.rangeClosed(0, messageCount)
            .mapToObj(index ->
                Map.of(
                    "role", index % 2 == 0 ? "user" : "assistant", "content", "message\n" + index))
            .toList();
    for (int index = 0; index < TURN_COUNT; index++) {
      postJson(COMPLETIONS, Map.of("model", "main", "messages", messages), ANSWER);
    }
  }

  private void streamCompletion(int fragmentCount) throws IOException, InterruptedException {
    fixture.streamFragments(Collections.nCopies(fragmentCount, FRAGMENT));
    postJson(
        COMPLETIONS,
        Map.of(
            "model",
            "main",
            "stream",
            true,
            "messages",
            List.of(Map.of("role", "user", "content", "hello"))),
        ANSWER);
  }

  private void postJson(String path, Map<String, Object> body, String expected)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + fixture.gateway.getPort() + path))
            .header(
                "Authorization",
                "Bearer " + (path.equals(COMPLETIONS) ? GatewayProcess.TOKEN : HOOK_TOKEN))
            .timeout(Duration.ofMinutes(1))
            .POST(HttpRequest.BodyPublishers.ofString(Json.tree(body).toString()))
            .build();
    String text = http.send(request, HttpResponse.BodyHandlers.ofString()).body();
    checkState(text.contains(expected), "%s returned %s", path, text);
  }

  private static void installPlugin(Path directory) throws IOException {
    String classFile = RedactingPlugin.class.getName().replace('.', '/') + ".class";
    try (var jar =
        new JarOutputStream(
            Files.newOutputStream(Files.createDirectories(directory).resolve("redacting.jar")))) {
      jar.putNextEntry(new JarEntry(classFile));
      Resources.copy(Resources.getResource(classFile), jar);
      jar.putNextEntry(new JarEntry("META-INF/services/" + Plugin.class.getName()));
      jar.write(RedactingPlugin.class.getName().getBytes(StandardCharsets.UTF_8));
    }
  }

  /** The first turn also waits for the tool list. */
  private static void offerTools(Path launcher, ToolServer tools, Stopwatch stopwatch)
      throws IOException, InterruptedException {
    try (tools;
        var fixture = new ScalingFixture(launcher)) {
      fixture.start(tools.formatConfig());
      fixture.model.setHandler(call ->
          call.sendAnswer(call.getToolNames().contains("test__tool0") ? ANSWER : "No tools."));
      stopwatch.reset().start();
      for (int index = 0; index < TURN_COUNT; index++) {
        fixture.runWebTurn("main");
      }
      stopwatch.stop();
    }
  }
}
