package dev.laneway.benchmarks.cluster;

import static java.util.Objects.requireNonNull;

import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.ModelCall;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs three gateways under load through a {@code kill -9}, a 30 s {@code SIGSTOP}, terminated
 * connections and a database crash. It measures session failover time, and fails if an acknowledged
 * message was lost, duplicated or reordered.
 */
public final class Failover {
  private static final int USER_COUNT = 12;
  private static final Duration SEND_INTERVAL = Duration.ofMillis(400);
  private static final Duration SUSPEND_DURATION = Duration.ofSeconds(30);
  private static final Duration RECOVERY_INTERVAL = Duration.ofSeconds(4);
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final String PROBE_TEXT = "probe";

  private final BenchmarkCluster cluster;
  private final AtomicBoolean running = new AtomicBoolean(true);
  private final Map<String, Integer> acknowledgedCounts = new ConcurrentHashMap<>();
  private final BlockingQueue<ModelCall> probeCalls = new LinkedBlockingQueue<>();

  private Failover(BenchmarkCluster cluster) {
    this.cluster = cluster;
  }

  public static void main(String[] arguments) throws Exception {
    try (var cluster = new BenchmarkCluster(arguments, USER_COUNT + 2)) {
      new Failover(cluster).run();
    }
  }

  private void run() throws Exception {
    cluster.model.setHandler(call -> {
      if (call.getLastText().equals(PROBE_TEXT)) {
        probeCalls.add(call);
      } else {
        Thread.sleep(150);
        call.sendAnswer("re " + call.getLastText());
      }
    });
    for (int i = 0; i < 3; i++) {
      cluster.addNode();
    }
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      IntStream.range(0, USER_COUNT)
          .forEach(userIndex -> executor.submit(() -> sendMessages("user" + userIndex)));
      try {
        injectFaults();
      } finally {
        running.set(false);
      }
    }
    verifyResults();
  }

  private void injectFaults() throws Exception {
    Thread.sleep(RECOVERY_INTERVAL);
    GatewayProcess killed = cluster.gateways.get(0);
    measureFailover("kill -9", killed, killed::kill);
    killed.start();
    Thread.sleep(RECOVERY_INTERVAL);

    GatewayProcess paused = cluster.gateways.get(1);
    Instant pausedAt = Instant.now();
    ModelCall staleCall = measureFailover("SIGSTOP", paused, () -> sendSignal("STOP", paused));
    Thread.sleep(SUSPEND_DURATION.minus(Duration.between(pausedAt, Instant.now())));
    staleCall.sendAnswer("from the node that was paused");
    sendSignal("CONT", paused);
    Thread.sleep(RECOVERY_INTERVAL);

    cluster.database.executeQuery(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'laneway"
            + " node2'");
    Thread.sleep(RECOVERY_INTERVAL);

    cluster.database.stop();
    Thread.sleep(RECOVERY_INTERVAL);
    cluster.database.start();
    Thread.sleep(RECOVERY_INTERVAL);
  }

  /**
   * Starts a run on {@code target} and measures the time from {@code injectFault} until the run
   * calls the model again.
   */
  private ModelCall measureFailover(String fault, GatewayProcess target, Runnable injectFault)
      throws InterruptedException {
    target.getClient().sendMessage(PROBE_TEXT + fault, PROBE_TEXT);
    ModelCall first = awaitProbeCall();
    long startNanos = System.nanoTime();
    injectFault.run();
    awaitProbeCall().sendAnswer("re " + PROBE_TEXT);
    System.out.printf(
        "after %s the session moved in %.1f s%n", fault, (System.nanoTime() - startNanos) / 1e9);
    return first;
  }

  private ModelCall awaitProbeCall() throws InterruptedException {
    return requireNonNull(
        probeCalls.poll(TIMEOUT.toSeconds(), TimeUnit.SECONDS), "no failover within " + TIMEOUT);
  }

  private static void sendSignal(String name, GatewayProcess gateway) {
    try {
      new ProcessBuilder("sh", "-c", "kill -" + name + " " + gateway.getProcess().pid())
          .start()
          .onExit()
          .join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Sends numbered messages to the nodes in round-robin order, retrying each until it is
   * acknowledged.
   */
  private int sendMessages(String session) throws InterruptedException {
    int sequenceNumber = 0;
    for (int attempt = 0; running.get(); attempt++) {
      GatewayClient client = cluster.gateways.get(attempt % cluster.gateways.size()).getClient();
      var params =
          Map.of(
              "sessionKey",
              session,
              "idempotencyKey",
              session + "-" + sequenceNumber,
              "message",
              "/queue followup debounce:0 cap:1000 " + sequenceNumber);
      try {
        client.sendRequest("chat.send", params).get(1, TimeUnit.SECONDS);
        acknowledgedCounts.put(session, ++sequenceNumber);
        Thread.sleep(SEND_INTERVAL);
      } catch (ExecutionException | TimeoutException | RuntimeException _) {
        Thread.sleep(SEND_INTERVAL.dividedBy(4));
      }
    }
    return sequenceNumber;
  }

  private void verifyResults() throws InterruptedException {
    Instant deadline = Instant.now().plus(TIMEOUT);
    while (cluster.queryCount(
            "SELECT (SELECT COUNT(*) FROM laneway.messages WHERE outcome IS NULL) + (SELECT"
                + " COUNT(*) FROM laneway.forwarded_requests)")
        > 0) {
      checkState(Instant.now().isBefore(deadline), "messages are still pending after " + TIMEOUT);
      Thread.sleep(SEND_INTERVAL);
    }
    acknowledgedCounts.forEach((session, count) -> {
      List<String> history =
          cluster.database.executeQuery(
              "SELECT body FROM laneway.history WHERE session_key = 'agent:main:"
                  + session
                  + "' ORDER BY entry_index");
      // The last message may have been stored although its acknowledgement was lost.
      List<String> expected =
          IntStream.range(0, Math.max(count, history.size() / 2))
              .boxed()
              .flatMap(n -> Stream.of("" + n, "re " + n))
              .toList();
      checkState(history.equals(expected), session + " has the history " + history);
    });
    checkState(
        cluster.queryCount("SELECT COUNT(*) FROM laneway.history WHERE body LIKE 'from the node%'")
            == 0,
        "a paused node committed");
    checkState(
        cluster.queryCount("SELECT COUNT(*) FROM laneway.messages WHERE outcome <> 'answered'")
            == 0,
        "a message was not answered");
    System.out.printf(
        "%d acknowledged messages in %d sessions: each answered once, in order%n",
        acknowledgedCounts.values().stream().mapToInt(Integer::intValue).sum(),
        acknowledgedCounts.size());
  }

  private static void checkState(boolean condition, String failureMessage) {
    if (!condition) {
      throw new IllegalStateException(failureMessage);
    }
  }
}
