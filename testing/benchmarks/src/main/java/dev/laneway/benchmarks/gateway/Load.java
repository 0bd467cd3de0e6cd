package dev.laneway.benchmarks.gateway;

import static com.google.common.math.Quantiles.median;
import static com.google.common.math.Quantiles.percentiles;
import static dev.laneway.benchmarks.gateway.LoadFixture.getElapsedMillis;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.laneway.benchmarks.commands.SampleStore;
import dev.laneway.fakes.PostgresServer;
import dev.laneway.fakes.gateway.IdleClients;
import dev.laneway.fakes.model.ModelCall;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Measures the gateway under load. Arguments: the {@code laneway} launcher, then the cases to run
 * (default all).
 */
public final class Load {
  private static final Duration PHASE_DURATION = Duration.ofSeconds(8);
  private static final int STREAM_COUNT = 2000;
  private static final int SOCKET_COUNT = 10_000;
  private static final int SUBSCRIBER_COUNT = 1000;
  private static final int WAITING_SESSION_COUNT = 100_000;
  private static final int MAX_IN_FLIGHT = 100;
  private static final int ROUND_COUNT = 9;

  private enum Case {
    TURNS,
    POSTGRES,
    STREAMS,
    ANSWER,
    SOCKETS,
    WAITING,
    STORED
  }

  private Load() {}

  public static void main(String[] arguments) throws Exception {
    Path launcher = Path.of(arguments[0]).toAbsolutePath();
    List<Case> requestedCases =
        Stream.of(arguments)
            .skip(1)
            .map(name -> Case.valueOf(name.toUpperCase(Locale.ROOT)))
            .toList();
    for (Case benchmarkCase : requestedCases.isEmpty() ? List.of(Case.values()) : requestedCases) {
      try (var fixture =
          new LoadFixture(launcher, benchmarkCase == Case.WAITING ? 1 : STREAM_COUNT)) {
        fixture.start();
        switch (benchmarkCase) {
          case TURNS -> measureTurns(fixture);
          case POSTGRES -> measurePostgres(fixture);
          case STREAMS -> measureStreams(fixture);
          case ANSWER -> measureLongAnswers(fixture);
          case SOCKETS -> measureIdleSockets(fixture);
          case WAITING -> measureWaitingSessions(fixture);
          case STORED -> measureLargeStore(fixture, launcher);
        }
      }
    }
  }

  private static void measurePostgres(LoadFixture fixture) throws IOException {
    try (var database = PostgresServer.launch()) {
      System.out.println("PostgreSQL on loopback");
      fixture.gateway.terminate();
      fixture.gateway.configure("{storage: {url: '%s'}}".formatted(database.getUrl()));
      fixture.start();
      measureTurns(fixture);
      fixture.gateway.terminate();
    }
  }

  private static void measureTurns(LoadFixture fixture) throws IOException {
    fixture.gateway.terminate();
    System.out.printf(
        "restart %.0f ms, then %d MB%n", fixture.start(), fixture.readResidentMegabytes());
    fixture.runClosedLoop(8, 5, 200, PHASE_DURATION);
    reportThroughput(fixture, "1 session, 200 B messages", 1, 5, 200);
    reportThroughput(fixture, "64 sessions, 200 B messages", 64, 5, 200);
    reportThroughput(fixture, "1 session, 20 KB messages", 1, 5, 20_000);
    reportThroughput(fixture, "1 session, 200-turn conversations", 1, 200, 200);
    System.out.printf("afterwards %d MB%n", fixture.readResidentMegabytes());
  }

  private static void reportThroughput(
      LoadFixture fixture, String label, int userCount, int turnsPerSession, int messageLength) {
    List<Double> turnMillis =
        fixture.runClosedLoop(userCount, turnsPerSession, messageLength, PHASE_DURATION);
    System.out.printf(
        "%s: %d turns a second, p50 %.2f ms, p99 %.1f ms%n",
        label,
        turnMillis.size() / PHASE_DURATION.toSeconds(),
        median().compute(turnMillis),
        percentiles().index(99).compute(turnMillis));
  }

  /** Each answer streams two words per second. Each word is its own send timestamp. */
  private static void measureStreams(LoadFixture fixture) throws Exception {
    fixture.runClosedLoop(8, 5, 200, PHASE_DURATION.dividedBy(2));
    fixture.model.holdCalls();
    long startNanos = System.nanoTime();
    var answers = new ArrayList<CompletableFuture<String>>();
    var calls = new ArrayList<ModelCall>();
    while (calls.size() < STREAM_COUNT) {
      IntStream.range(0, MAX_IN_FLIGHT)
          .forEach(_ -> answers.add(fixture.requestAnswer(UUID.randomUUID().toString(), "hello")));
      while (calls.size() < answers.size()) {
        calls.add(fixture.model.awaitNextCall());
      }
    }
    double allStartedMillis = getElapsedMillis(startNanos);
    Queue<Double> delays = new ConcurrentLinkedQueue<>();
    fixture.onDelta =
        delta ->
            Stream.of(delta.path("deltaText").asText().split(" ", -1))
                .filter(word -> !word.isEmpty())
                .forEach(word -> delays.add(getElapsedMillis(Long.parseLong(word))));
    for (long word = 0; word < 2 * STREAM_COUNT * PHASE_DURATION.toSeconds(); word++) {
      calls.get((int) (word % STREAM_COUNT)).streamText(System.nanoTime() + " ");
      if (word % 20 == 0) {
        Thread.sleep(5);
      }
    }
    long megabytes = fixture.readResidentMegabytes();
    calls.forEach(ModelCall::finishResponse);
    answers.forEach(CompletableFuture::join);
    System.out.printf(
        "%d streams: all at the model in %.0f ms, word delay p50 %.1f ms, p99 %.1f ms, %d MB%n",
        STREAM_COUNT,
        allStartedMillis,
        median().compute(delays),
        percentiles().index(99).compute(delays),
        megabytes);
  }

  /** The client requests cumulative text, which is the expensive case. */
  private static void measureLongAnswers(LoadFixture fixture) {
    for (int kilobytes : new int[] {200, 50, 100, 200}) {
      fixture.model.setHandler(call -> {
        IntStream.range(0, kilobytes * 100).forEach(_ -> call.streamText("ten bytes "));
        call.finishResponse();
      });
      var bytes = new AtomicLong();
      fixture.onDelta = delta -> bytes.addAndGet(delta.toString().length());
      long startNanos = System.nanoTime();
      int length = fixture.requestAnswer(UUID.randomUUID().toString(), "hello").join().length();
      System.out.printf(
          "an answer of %d KB in 10-byte fragments: %.0f ms, %d KB of deltas%n",
          length / 1000, getElapsedMillis(startNanos), bytes.get() / 1000);
    }
  }

  private static void measureIdleSockets(LoadFixture fixture) throws IOException {
    fixture.runClosedLoop(8, 5, 200, PHASE_DURATION);
    double before = median().compute(fixture.runClosedLoop(1, 5, 200, PHASE_DURATION.dividedBy(2)));
    long baselineHeapBytes = fixture.measureHeapBytes();
    try (var idle = new IdleClients(fixture.gateway.getPort(), SOCKET_COUNT)) {
      long bytesPerSocket = (fixture.measureHeapBytes() - baselineHeapBytes) / SOCKET_COUNT;
      double after =
          median().compute(fixture.runClosedLoop(1, 5, 200, PHASE_DURATION.dividedBy(2)));
      System.out.printf(
          "%d sockets: %d bytes of heap each, %d MB; a turn's p50 is %.2f ms, and %.2f ms without"
              + " them%n",
          idle.countOpenConnections(),
          bytesPerSocket,
          fixture.readResidentMegabytes(),
          after,
          before);
      idle.subscribeToSessions(SUBSCRIBER_COUNT);
      System.out.printf(
          "%d of them subscribed to every session: a turn's p50 is %.1f ms; %d sockets are open%n",
          SUBSCRIBER_COUNT,
          median().compute(fixture.runClosedLoop(1, 5, 200, PHASE_DURATION.dividedBy(2))),
          idle.countOpenConnections());
    }
  }

  private static void measureWaitingSessions(LoadFixture fixture) throws IOException {
    fixture.requestAnswer("warm-up", "hello").join();
    fixture.model.holdCalls();
    long baselineHeapBytes = fixture.measureHeapBytes();
    long startNanos = System.nanoTime();
    for (int sent = 0; sent < WAITING_SESSION_COUNT; sent += MAX_IN_FLIGHT) {
      IntStream.range(sent, sent + MAX_IN_FLIGHT)
          .mapToObj(i -> fixture.sendMessage("session-" + i, "hello", "run-" + i))
          .toList()
          .forEach(CompletableFuture::join);
    }
    System.out.printf(
        "%d waiting sessions: recorded in %.1f s, %d bytes of heap each%n",
        WAITING_SESSION_COUNT,
        getElapsedMillis(startNanos) / 1000,
        (fixture.measureHeapBytes() - baselineHeapBytes) / WAITING_SESSION_COUNT);
  }

  /** Interleaves the two stores, because machine speed varies by more than their difference. */
  private static void measureLargeStore(LoadFixture empty, Path launcher) throws IOException {
    try (var full = new LoadFixture(launcher, STREAM_COUNT)) {
      SampleStore.populateDatabase(
          full.gateway.getStateDirectory().resolve("laneway.db"), 1_000_000);
      full.start();
      List<LoadFixture> fixtures = List.of(empty, full);
      ListMultimap<LoadFixture, Double> startMillis = ArrayListMultimap.create();
      ListMultimap<LoadFixture, Double> turnMillis = ArrayListMultimap.create();
      for (int round = 0; round < ROUND_COUNT; round++) {
        for (LoadFixture fixture : fixtures) {
          fixture.gateway.terminate();
          startMillis.put(fixture, fixture.start());
        }
      }
      fixtures.forEach(fixture -> fixture.runClosedLoop(8, 5, 200, PHASE_DURATION));
      for (int round = 0; round < ROUND_COUNT; round++) {
        fixtures.forEach(fixture ->
            turnMillis.putAll(fixture, fixture.runClosedLoop(1, 5, 200, Duration.ofSeconds(1))));
      }
      fixtures.forEach(fixture ->
          System.out.printf(
              "%s: restart %.0f ms, a turn's p50 %.2f ms%n",
              fixture.equals(empty) ? "an empty store" : "a million messages",
              median().compute(startMillis.get(fixture)),
              median().compute(turnMillis.get(fixture))));
    }
  }
}
