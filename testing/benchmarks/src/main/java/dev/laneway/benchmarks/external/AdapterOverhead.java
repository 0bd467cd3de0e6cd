package dev.laneway.benchmarks.external;

import static com.google.common.math.Quantiles.median;
import static com.google.common.math.Quantiles.percentiles;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.external.ExternalAgentConfig;
import dev.laneway.external.ExternalRuntimeFactory;
import dev.laneway.fakes.process.ScriptedProcess;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.Requester;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Measures each adapter's overhead per turn, against a child process that answers immediately in
 * 10-byte fragments. The figures include the fake agent's time, so they are upper bounds.
 */
public final class AdapterOverhead {
  private static final String FRAGMENT = "ten bytes ";
  private static final List<Workload> WORKLOADS =
      List.of(
          new Workload("a short turn", 20, 20, 2000),
          new Workload("a 20 KB message", 2000, 20, 500),
          new Workload("a 200 KB answer", 20, 20_000, 12));

  private final Workload workload;
  private final String message;
  private @Nullable String state;
  private String answer = "";

  /** The size and number of measured turns. A warm-up of {@code turnCount / 4} precedes them. */
  private record Workload(String name, int messageFragments, int answerFragments, int turnCount) {}

  private AdapterOverhead(Workload workload) {
    this.workload = workload;
    this.message = FRAGMENT.repeat(workload.messageFragments);
  }

  public static void main(String[] args) throws Exception {
    Path directory =
        Files.createTempDirectory(Files.createDirectories(Path.of("target")), "agents");
    for (Workload workload : WORKLOADS) {
      for (ExternalAgentConfig.Type type : ExternalAgentConfig.Type.values()) {
        long[] nanos = new AdapterOverhead(workload).measureRuns(type, directory);

        System.out.printf(
            "%-5s %s: p50 %.2f ms, p99 %.2f ms%n",
            type,
            workload.name,
            median().compute(nanos) / 1e6,
            percentiles().index(99).compute(nanos) / 1e6);
      }
    }
  }

  private long[] measureRuns(ExternalAgentConfig.Type type, Path directory) throws Exception {
    long[] nanos = new long[workload.turnCount];
    try (var scriptedProcess = new ScriptedProcess();
        var runtime =
            ExternalRuntimeFactory.createRuntime(
                createConfig(type, scriptedProcess),
                directory,
                NetworkSettings.DEFAULT,
                Time.system())) {
      Thread.ofPlatform().daemon().start(() -> serveRequests(scriptedProcess));
      for (int turn = -workload.turnCount / 4; turn < workload.turnCount; turn++) {
        answer = "";
        long start = System.nanoTime();
        runtime.run(createRun());
        nanos[Math.max(turn, 0)] = System.nanoTime() - start;
        if (!answer.equals(FRAGMENT.repeat(workload.answerFragments))) {
          throw new IllegalStateException(type + " answered: " + answer);
        }
      }
    }
    return nanos;
  }

  private static ExternalAgentConfig createConfig(
      ExternalAgentConfig.Type type, ScriptedProcess scriptedProcess) {
    return new ExternalAgentConfig(
        type,
        scriptedProcess.getCommand(),
        null,
        null,
        null,
        ExternalAgentConfig.ModelProperties.UNSPECIFIED,
        null,
        null,
        Map.of(),
        null,
        ExternalAgentConfig.Tools.NONE,
        ExternalAgentConfig.Audience.OWNERS,
        Duration.ofMinutes(6),
        Duration.ofMinutes(10),
        1);
  }

  /** Returns a run that stores nothing, to exclude the pipeline's cost. */
  private AgentRun createRun() {
    Object providerCall =
        Proxy.newProxyInstance(
            ProviderCall.class.getClassLoader(),
            new Class<?>[] {ProviderCall.class},
            (_, _, _) -> null);
    return (AgentRun)
        Proxy.newProxyInstance(
            AgentRun.class.getClassLoader(),
            new Class<?>[] {AgentRun.class},
            (_, method, arguments) ->
                switch (method.getName()) {
                  case "getSessionKey" -> "benchmark";
                  case "getRequester" -> new Requester("someone", true);
                  case "isResumed" -> false;
                  case "tryBeginProviderCall" -> Optional.of(providerCall);
                  case "getPrompt" -> List.of(new Entry.User("1", "Ada", "", message, List.of()));
                  case "loadState" -> Optional.ofNullable(state);
                  case "saveState" -> {
                    state = (String) arguments[0];
                    yield null;
                  }
                  case "commitAnswer" -> {
                    answer = (String) arguments[0];
                    yield false;
                  }
                  default -> null;
                });
  }

  private void serveRequests(ScriptedProcess scriptedProcess) {
    try (ScriptedProcess.Instance agent = scriptedProcess.awaitStart()) {
      for (JsonNode request = agent.readMessage(); request != null; request = agent.readMessage()) {
        handleRequest(agent, request);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void handleRequest(ScriptedProcess.Instance agent, JsonNode request) throws IOException {
    switch (request.path("method").asText(request.path("type").asText())) {
      case "turn/start" -> {
        agent.sendResponse(request, "'result':{'turn':{'id':'U'}}");
        streamAnswer(
            agent, "{'method':'item/agentMessage/delta','params':{'turnId':'U','delta':'…'}}");
        agent.writeLines(
            "{'method':'turn/completed','params':{'turn':{'id':'U','status':'completed'}}}");
      }
      case "prompt" -> {
        agent.sendResponse(request, "'success':true");
        streamAnswer(
            agent,
            "{'type':'message_update','assistantMessageEvent':{'type':'text_delta','delta':'…'}}");
        agent.writeLines("{'type':'agent_settled'}");
      }
      case "session/prompt" -> {
        streamAnswer(
            agent,
            "{'method':'session/update','params':{'sessionId':'S','update':"
                + "{'sessionUpdate':'agent_message_chunk','content':{'text':'…'}}}}");
        agent.sendResponse(request, "'result':{'stopReason':'end_turn'}");
      }
      case "initialized" -> {}
      default ->
          agent.sendResponse(
              request, "'result':{'protocolVersion':1,'sessionId':'S','thread':{'id':'T'}}");
    }
  }

  private void streamAnswer(ScriptedProcess.Instance agent, String event) throws IOException {
    agent.writeLines(
        Collections.nCopies(workload.answerFragments, event.replace("…", FRAGMENT))
            .toArray(String[]::new));
  }
}
