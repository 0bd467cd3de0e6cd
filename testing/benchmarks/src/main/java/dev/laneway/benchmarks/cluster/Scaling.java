package dev.laneway.benchmarks.cluster;

import static com.google.common.math.Quantiles.median;

import dev.laneway.benchmarks.gateway.ChatClient;
import dev.laneway.fakes.model.ModelCall;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Measures throughput on one, two and four nodes, and the CPU time per turn of the database and the
 * nodes. Arguments: the {@code laneway} launcher, and optionally {@code saturated}.
 *
 * <p>By default the model takes 500 ms and one node receives all requests, so that lane permits are
 * the bottleneck; then it measures the latency of a stop request for a run on another node. With
 * {@code saturated}, the model answers immediately and the users are spread over the nodes.
 */
public final class Scaling {
  private static final List<Integer> NODE_COUNTS = List.of(1, 2, 4);
  private static final Duration MEASUREMENT_DURATION = Duration.ofSeconds(5);
  private static final int TURNS_PER_SESSION = 5;
  private static final int STOP_COUNT = 51;

  private enum Workload {
    PERMIT_BOUND(Duration.ofMillis(500), 16, 96, Duration.ofSeconds(4)),
    SATURATED(Duration.ZERO, 64, 64, Duration.ofSeconds(9));

    final Duration modelLatency;
    final int permitsPerNode;
    final int userCount;
    final Duration warmUp;

    Workload(Duration modelLatency, int permitsPerNode, int userCount, Duration warmUp) {
      this.modelLatency = modelLatency;
      this.permitsPerNode = permitsPerNode;
      this.userCount = userCount;
      this.warmUp = warmUp;
    }
  }

  private Scaling() {}

  public static void main(String[] arguments) throws Exception {
    Workload workload =
        List.of(arguments).contains("saturated") ? Workload.SATURATED : Workload.PERMIT_BOUND;
    try (var cluster = new BenchmarkCluster(arguments, workload.permitsPerNode)) {
      cluster.model.setHandler(call -> {
        Thread.sleep(workload.modelLatency);
        call.sendAnswer("done");
      });
      for (int nodeCount : NODE_COUNTS) {
        while (cluster.gateways.size() < nodeCount) {
          cluster.addNode();
        }
        measureThroughput(cluster, workload);
      }
      if (workload == Workload.PERMIT_BOUND) {
        System.out.printf("stop from another node, p50: %.1f ms%n", measureStopMillis(cluster));
      }
    }
  }

  private static void measureThroughput(BenchmarkCluster cluster, Workload workload)
      throws InterruptedException, IOException {
    int receiverCount = workload == Workload.SATURATED ? cluster.gateways.size() : 1;
    List<ChatClient> clients =
        cluster.gateways.stream()
            .map(gateway -> ChatClient.attach(gateway.getClient(), _ -> {}))
            .toList();
    var turnCount = new AtomicLong();
    var running = new AtomicBoolean(true);
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < workload.userCount; i++) {
        ChatClient client = clients.get(i % receiverCount);
        executor.execute(() -> {
          String session = "";
          for (int turn = 0; running.get(); turn++) {
            session = turn % TURNS_PER_SESSION == 0 ? UUID.randomUUID().toString() : session;
            client.requestAnswer(session, "lorem ipsum ".repeat(16)).join();
            turnCount.incrementAndGet();
          }
        });
      }
      try {
        Thread.sleep(workload.warmUp);
        Duration databaseTime = cluster.database.getCpuTime();
        Duration nodeTime = getNodeCpuTime(cluster);
        turnCount.set(0);
        Thread.sleep(MEASUREMENT_DURATION);
        double turns = turnCount.get();
        System.out.printf(
            "%d nodes: %.1f turns a second; CPU a turn: %.2f ms in the database, %.2f ms in the"
                + " nodes%n",
            cluster.gateways.size(),
            turns / MEASUREMENT_DURATION.toSeconds(),
            cluster.database.getCpuTime().minus(databaseTime).toMillis() / turns,
            getNodeCpuTime(cluster).minus(nodeTime).toMillis() / turns);
      } finally {
        running.set(false);
      }
    }
  }

  private static Duration getNodeCpuTime(BenchmarkCluster cluster) {
    return cluster.gateways.stream()
        .map(gateway -> gateway.getProcess().info().totalCpuDuration().orElseThrow())
        .reduce(Duration.ZERO, Duration::plus);
  }

  private static double measureStopMillis(BenchmarkCluster cluster) throws InterruptedException {
    cluster.model.holdCalls();
    long[] nanos = new long[STOP_COUNT];
    for (int i = 0; i < STOP_COUNT; i++) {
      cluster.gateways.get(1).getClient().sendMessage("stopped" + i, "hello");
      ModelCall call = cluster.model.awaitNextCall().streamText("so far");
      long requestNanos = System.nanoTime();
      cluster
          .gateways
          .get(2)
          .getClient()
          .sendRequest("chat.abort", Map.of("sessionKey", "stopped" + i));
      call.getCancellation().join();
      nanos[i] = System.nanoTime() - requestNanos;
    }
    return median().compute(nanos) / 1e6;
  }
}
