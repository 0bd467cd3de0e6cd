package dev.laneway.benchmarks.remote;

import static com.google.common.math.Quantiles.percentiles;

import dev.laneway.fakes.remote.FakeRemoteAgent;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.AgentRuntimeContext;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.remote.RemotePlugin;
import dev.laneway.support.PlatformHttp;
import dev.laneway.testkit.runtime.RuntimeGateway;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

/**
 * Measures what each remote adapter adds to a turn on the real pipeline and SQLite, over a runtime
 * that streams the same answer in process. The figures include the loopback server's time, so they
 * are upper bounds.
 */
public final class RemoteOverhead {
  private static final String FRAGMENT = "ten bytes ";
  private static final int FRAGMENT_COUNT = 20;
  private static final String ANSWER = FRAGMENT.repeat(FRAGMENT_COUNT).strip();
  private static final int WARM_UP_TURNS = 1500;
  private static final int MEASURED_TURNS = 400;
  private static final int TURNS_PER_SESSION = 10;

  private record Candidate(
      String name, RuntimeGateway gateway, Runnable prepareTurn, double[] millis) {}

  private RemoteOverhead() {}

  public static void main(String[] args) throws Exception {
    Path directory =
        Files.createTempDirectory(Files.createDirectories(Path.of("target")), "remote");
    var context = new AgentRuntimeContext("main", directory, Time.system());
    Duration timeout = Duration.ofMinutes(1);
    try (var server = new FakeRemoteAgent();
        var local =
            new RuntimeGateway(RemoteOverhead::answerLocally, directory.resolve("local.db"));
        var plain =
            new RuntimeGateway(createPlainClient(server.url()), directory.resolve("plain.db"));
        var a2a =
            new RuntimeGateway(
                RemotePlugin.createA2aRuntime(
                    new RemotePlugin.A2aConfig(server.url(), Map.of(), timeout, false), context),
                directory.resolve("a2a.db"));
        var agUi =
            new RuntimeGateway(
                RemotePlugin.createAgUiRuntime(
                    new RemotePlugin.AgUiConfig(server.url(), Map.of(), timeout), context),
                directory.resolve("ag-ui.db"))) {
      FakeRemoteAgent.Script a2aScript =
          createScript(
              "{'result':{'task':{'id':'T','contextId':'C','status':{'state':'TASK_STATE_WORKING'}}}}",
              "{'result':{'artifactUpdate':{'taskId':'T','append':true,'artifact':{'artifactId':'a','parts':[{'text':'%s'}]}}}}",
              "{'result':{'statusUpdate':{'taskId':'T','status':{'state':'TASK_STATE_COMPLETED'}}}}");
      FakeRemoteAgent.Script agUiScript =
          createScript(
              "{'type':'RUN_STARTED'}",
              "{'type':'TEXT_MESSAGE_CHUNK','messageId':'m','delta':'%s'}",
              "{'type':'RUN_FINISHED'}");
      List<Candidate> candidates =
          List.of(
              new Candidate("in process", local, () -> {}, new double[MEASURED_TURNS]),
              new Candidate(
                  "plain HTTP",
                  plain,
                  () -> server.enqueueScripts(agUiScript),
                  new double[MEASURED_TURNS]),
              new Candidate(
                  "A2A", a2a, () -> server.enqueueScripts(a2aScript), new double[MEASURED_TURNS]),
              new Candidate(
                  "AG-UI",
                  agUi,
                  () -> server.enqueueScripts(agUiScript),
                  new double[MEASURED_TURNS]));
      // Alternating exposes every candidate to the same background load.
      for (int turn = -WARM_UP_TURNS; turn < MEASURED_TURNS; turn++) {
        for (Candidate candidate : candidates) {
          candidate.millis()[Math.max(turn, 0)] =
              measureTurn(candidate, "session" + Math.floorDiv(turn, TURNS_PER_SESSION));
        }
      }

      for (Candidate candidate : candidates) {
        for (int percentile : List.of(10, 50, 99)) {
          double millis = percentiles().index(percentile).compute(candidate.millis());
          double baseline = percentiles().index(percentile).compute(candidates.getFirst().millis());
          System.out.printf(
              "%-10s p%d %.2f ms (+%.2f ms)%n",
              candidate.name(), percentile, millis, millis - baseline);
        }
      }
    }
  }

  /**
   * Returns a runtime that reads the server's response without parsing it, which shows the cost of
   * the server and of HTTP.
   */
  private static AgentRuntime createPlainClient(URI url) {
    var http = new OkHttpClient();
    Request request =
        new Request.Builder()
            .url(url.toString())
            .post(PlatformHttp.json(Map.of("text", ANSWER)))
            .build();
    return run -> {
      try (Response response = http.newCall(request).execute()) {
        response.body().bytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      answerLocally(run);
    };
  }

  private static void answerLocally(AgentRun run) throws InterruptedException {
    for (int index = 0; index < FRAGMENT_COUNT; index++) {
      run.streamDelta(FRAGMENT);
    }
    run.commitAnswer(ANSWER, TokenUsage.NONE);
  }

  private static FakeRemoteAgent.Script createScript(
      String first, String fragmentTemplate, String last) {
    List<String> events = new ArrayList<>(List.of(first));
    events.addAll(Collections.nCopies(FRAGMENT_COUNT, fragmentTemplate.replace("%s", FRAGMENT)));
    events.add(last);
    return FakeRemoteAgent.sendEvents(events.toArray(String[]::new));
  }

  private static double measureTurn(Candidate candidate, String session)
      throws InterruptedException {
    candidate.prepareTurn().run();
    long startNanos = System.nanoTime();
    RuntimeGateway.Result result =
        candidate.gateway().awaitResult(candidate.gateway().sendMessage(session, ANSWER));
    double millis = (System.nanoTime() - startNanos) / 1e6;
    if (!result.text().strip().equals(ANSWER)) {
      throw new IllegalStateException(candidate.name() + " ended with " + result);
    }
    return millis;
  }
}
