package dev.laneway.benchmarks.gateway;

import static com.google.common.math.Quantiles.percentiles;

import dev.laneway.fakes.gateway.GatewayProcess;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/**
 * Compares a turn over each HTTP route with one over the WebSocket. Every turn has a new session.
 */
public final class HttpTurns {
  private static final String HOOK_TOKEN = "benchmark-hook-token-0123456789";
  private static final int WARM_UP_TURNS = 600;
  private static final int MEASURED_TURNS = 400;

  /**
   * {@code request} completes one turn, and returns a response that must contain {@code expected}.
   */
  private record Route(String name, Callable<String> request, String expected, double[] millis) {
    Route(String name, Callable<String> request, String expected) {
      this(name, request, expected, new double[MEASURED_TURNS]);
    }
  }

  private final OkHttpClient http = new OkHttpClient();
  private final LoadFixture fixture;

  private HttpTurns(LoadFixture fixture) {
    this.fixture = fixture;
  }

  public static void main(String[] args) throws Exception {
    try (var fixture = new LoadFixture(Path.of(args[0]), 4)) {
      fixture.gateway.configure(
          "{hooks: {enabled: true, token: '"
              + HOOK_TOKEN
              + "'}, gateway: {http: {endpoints: {chatCompletions: {enabled: true}}}}}");
      fixture.start();
      new HttpTurns(fixture).measureRoutes();
    }
  }

  private void measureRoutes() throws Exception {
    String completion =
        "{\"model\":\"main\",\"messages\":[{\"role\":\"user\",\"content\":\"hello\"}],\"stream\":";
    List<Route> routes =
        List.of(
            new Route(
                "WebSocket",
                () -> fixture.requestAnswer(UUID.randomUUID().toString(), "hello").join(),
                "done"),
            new Route(
                "hook",
                () ->
                    postJson(
                        "/hooks/agent",
                        HOOK_TOKEN,
                        "{\"message\":\"hello\",\"waitForCompletion\":true}"),
                "visible"),
            new Route(
                "completion",
                () -> postJson("/v1/chat/completions", GatewayProcess.TOKEN, completion + "false}"),
                "done"),
            new Route(
                "streamed",
                () -> postJson("/v1/chat/completions", GatewayProcess.TOKEN, completion + "true}"),
                "done"));
    // Alternating exposes every route to the same background load.
    for (int turn = -WARM_UP_TURNS; turn < MEASURED_TURNS; turn++) {
      for (Route route : routes) {
        long startNanos = System.nanoTime();
        String response = route.request().call();
        route.millis()[Math.max(turn, 0)] = (System.nanoTime() - startNanos) / 1e6;
        if (!response.contains(route.expected())) {
          throw new IllegalStateException(route.name() + " returned " + response);
        }
      }
    }

    for (Route route : routes) {
      for (int percentile : List.of(10, 50, 99)) {
        double millis = percentiles().index(percentile).compute(route.millis());
        double baseline = percentiles().index(percentile).compute(routes.getFirst().millis());
        System.out.printf(
            "%-10s p%d %.2f ms (%.2f times)%n",
            route.name(), percentile, millis, millis / baseline);
      }
    }
  }

  private String postJson(String path, String token, String json) throws IOException {
    Request request =
        new Request.Builder()
            .url("http://127.0.0.1:" + fixture.gateway.getPort() + path)
            .header("Authorization", "Bearer " + token)
            .post(RequestBody.create(json.getBytes(StandardCharsets.UTF_8)))
            .build();
    try (Response response = http.newCall(request).execute()) {
      return response.body().string();
    }
  }
}
