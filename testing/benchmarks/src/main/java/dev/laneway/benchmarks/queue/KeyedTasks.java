package dev.laneway.benchmarks.queue;

import com.google.common.util.concurrent.ExecutionSequencer;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.MoreExecutors;
import dev.laneway.queue.CommandQueue;
import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Mode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openjdk.jmh.Main;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Measures the throughput of trivial tasks that are ordered per key, with at most four running
 * concurrently and a future for each. One thread submits a burst across the keys in round-robin
 * order and waits for all futures. All variants use the same thread pool.
 *
 * <p>The queue evicts idle keys and schedules each task separately, like Guava's {@code
 * ExecutionSequencer}. Guava's sequential executor drains one key's backlog at a time, so a busy
 * key can starve the others; it is measured with and without evicting idle keys.
 */
@State(Scope.Benchmark)
@Fork(
    value = 3,
    jvmArgsAppend = {"-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@OperationsPerInvocation(KeyedTasks.BURST_SIZE)
public class KeyedTasks {
  static final int BURST_SIZE = 100_000;
  private static final int MAX_CONCURRENCY = 4;

  @Param({"1", "1000", "100000"})
  public int keys;

  private record ActiveKey(Executor executor, int taskCount) {}

  private final Map<String, ActiveKey> activeKeys = new ConcurrentHashMap<>();
  private final ExecutorService pool = Executors.newFixedThreadPool(MAX_CONCURRENCY);
  private final Map<String, Executor> executorsByKey = new ConcurrentHashMap<>();
  private final Map<String, ExecutionSequencer> sequencers = new ConcurrentHashMap<>();
  private final CommandQueue<String, Boolean> queue =
      CommandQueue.<String, Boolean>builder(turn -> runTask(turn.messages().getFirst()))
          .mode(Mode.FOLLOWUP)
          .debounce(Duration.ZERO)
          .cap(BURST_SIZE, DropPolicy.NEW)
          .lane("main", MAX_CONCURRENCY)
          .executor(pool)
          .build();
  private List<String> keyNames = List.of();

  /** Accepts JMH command-line options. */
  public static void main(String[] args) throws IOException {
    Main.main(
        Stream.concat(Stream.of(KeyedTasks.class.getName()), Stream.of(args))
            .toArray(String[]::new));
  }

  @Setup
  public void createKeys() {
    keyNames = IntStream.range(0, keys).mapToObj(key -> "session-" + key).toList();
  }

  @TearDown
  public void close() {
    queue.close();
    pool.close();
  }

  @Benchmark
  public Object runCommandQueue() {
    return submitBurst(key -> queue.submit(key, key));
  }

  @Benchmark
  public Object runSequentialExecutors() {
    return submitBurst(key -> CompletableFuture.supplyAsync(() -> runTask(key), getExecutor(key)));
  }

  @Benchmark
  public Object runEvictingSequentialExecutors() {
    return submitBurst(
        key -> CompletableFuture.supplyAsync(() -> runTaskAndRelease(key), acquireExecutor(key)));
  }

  @Benchmark
  public Object runExecutionSequencers() {
    return submitBurst(key ->
        sequencers
            .computeIfAbsent(key, _ -> ExecutionSequencer.create())
            .submit(() -> runTask(key), pool));
  }

  private Executor acquireExecutor(String key) {
    return activeKeys.compute(
            key,
            (_, existing) ->
                existing == null
                    ? new ActiveKey(MoreExecutors.newSequentialExecutor(pool), 1)
                    : new ActiveKey(existing.executor, existing.taskCount + 1))
        .executor;
  }

  private boolean runTaskAndRelease(String key) {
    try {
      return runTask(key);
    } finally {
      activeKeys.computeIfPresent(
          key,
          (_, existing) ->
              existing.taskCount == 1
                  ? null
                  : new ActiveKey(existing.executor, existing.taskCount - 1));
    }
  }

  private Executor getExecutor(String key) {
    Executor existing = executorsByKey.get(key);
    return existing != null
        ? existing
        : executorsByKey.computeIfAbsent(key, _ -> MoreExecutors.newSequentialExecutor(pool));
  }

  private static boolean runTask(String message) {
    return message.isEmpty();
  }

  private Object submitBurst(Function<String, Future<?>> submit) {
    List<Future<?>> futures = new ArrayList<>(BURST_SIZE);
    for (int i = 0; i < BURST_SIZE; i++) {
      futures.add(submit.apply(keyNames.get(i % keys)));
    }
    // Wait in reverse order, so that this thread parks only once.
    futures.reversed().forEach(Futures::getUnchecked);
    return futures;
  }
}
