package dev.laneway.benchmarks.gateway;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A gateway process, a fake model and a client that does not retain events. */
final class LoadFixture implements AutoCloseable {
  private static final Pattern RSS_ROW = Pattern.compile("VmRSS:\\s+(\\d+)");
  private static final Pattern HEAP_TOTAL_ROW = Pattern.compile("(?m)^Total +\\d+ +(\\d+)");

  final FakeModel model = FakeModel.start();
  final GatewayProcess gateway;
  volatile Consumer<JsonNode> onDelta = _ -> {};
  private final Path home = Files.createTempDirectory("laneway-load");
  private @Nullable ChatClient client;

  LoadFixture(Path launcher, int maxConcurrent) throws IOException {
    model.setHandler(call -> call.sendAnswer("done"));
    gateway =
        new GatewayProcess(List.of(launcher.toString()), home)
            .withModel(model.getBaseUrl())
            .configure("{agents: {defaults: {maxConcurrent: " + maxConcurrent + "}}}");
  }

  /** Starts the gateway and returns the milliseconds until a client connected. */
  double start() {
    long startNanos = System.nanoTime();
    gateway.start();
    double millis = getElapsedMillis(startNanos);
    client = ChatClient.attach(gateway.getClient(), delta -> onDelta.accept(delta));
    return millis;
  }

  CompletableFuture<String> requestAnswer(String session, String text) {
    return requireNonNull(client, "not started").requestAnswer(session, text);
  }

  CompletableFuture<JsonNode> sendMessage(String session, String text, String runId) {
    return requireNonNull(client, "not started").sendMessage(session, text, runId);
  }

  /**
   * Simulates {@code userCount} users who each send again as soon as they are answered. Returns the
   * latency of every turn in milliseconds.
   */
  List<Double> runClosedLoop(
      int userCount, int turnsPerSession, int messageLength, Duration duration) {
    return runClosedLoop(this::requestAnswer, userCount, turnsPerSession, messageLength, duration);
  }

  /** Like {@link #runClosedLoop(int, int, int, Duration)}, through {@code client}. */
  static List<Double> runClosedLoop(
      BiFunction<String, String, CompletableFuture<String>> client,
      int userCount,
      int turnsPerSession,
      int messageLength,
      Duration duration) {
    String text = "lorem ipsum ".repeat(messageLength / 12);
    long deadline = System.nanoTime() + duration.toNanos();
    Queue<Double> turnMillis = new ConcurrentLinkedQueue<>();
    Runnable userLoop =
        () -> {
          while (System.nanoTime() < deadline) {
            String session = UUID.randomUUID().toString();
            for (int turn = 0; turn < turnsPerSession && System.nanoTime() < deadline; turn++) {
              long startNanos = System.nanoTime();
              client.apply(session, text).join();
              turnMillis.add(getElapsedMillis(startNanos));
            }
          }
        };
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      IntStream.range(0, userCount)
          .mapToObj(_ -> CompletableFuture.runAsync(userLoop, executor))
          .toList()
          .forEach(CompletableFuture::join);
    }
    return List.copyOf(turnMillis);
  }

  long readResidentMegabytes() throws IOException {
    return parseNumber(
            RSS_ROW, Files.readString(Path.of("/proc/" + gateway.getProcess().pid() + "/status")))
        >> 10;
  }

  /** Returns the live heap size after a full collection. */
  long measureHeapBytes() throws IOException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    Process histogram =
        new ProcessBuilder(jcmd, "" + gateway.getProcess().pid(), "GC.class_histogram")
            .redirectErrorStream(true)
            .start();
    return parseNumber(
        HEAP_TOTAL_ROW,
        new String(histogram.getInputStream().readAllBytes(), StandardCharsets.UTF_8));
  }

  private static long parseNumber(Pattern pattern, String text) {
    return Long.parseLong(pattern.matcher(text).results().findFirst().orElseThrow().group(1));
  }

  static double getElapsedMillis(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e6;
  }

  @Override
  public void close() throws IOException {
    gateway.close();
    model.close();
    MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
  }
}
