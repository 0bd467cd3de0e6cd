package dev.laneway.benchmarks.gateway;

import static com.google.common.math.Quantiles.median;

import com.google.common.io.Resources;
import dev.laneway.fakes.PostgresServer;
import dev.laneway.fakes.TcpRelay;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Compares a gateway whose storage has added latency with one whose storage has none. The two
 * alternate, because the machine's speed varies. Arguments: the {@code laneway} launcher; {@code
 * distant} or {@code slow-disk}; and {@code websocket} or {@code telegram}.
 */
public final class StorageLatency {
  private static final Duration ROUND_TRIP_DELAY = Duration.ofNanos(500_000);
  private static final Duration SYNC_DELAY = Duration.ofMillis(5);
  private static final Duration WARM_UP = Duration.ofSeconds(Long.getLong("warmUp", 12));
  private static final Duration ROUND_DURATION = Duration.ofSeconds(2);
  private static final Duration SINGLE_SESSION_DURATION = Duration.ofSeconds(1);
  private static final int ROUND_COUNT = Integer.getInteger("rounds", 5);
  private static final int SESSION_COUNT = 64;

  private StorageLatency() {}

  /** A gateway, and the users who write to it. */
  private static final class Candidate implements AutoCloseable {
    final LoadFixture fixture;
    private final TelegramUsers telegram = new TelegramUsers();
    private final boolean usesTelegram;

    Candidate(Path launcher, boolean usesTelegram) throws IOException {
      this.fixture = new LoadFixture(launcher, 2 * SESSION_COUNT);
      this.usesTelegram = usesTelegram;
    }

    void start() {
      if (usesTelegram) {
        telegram.connect(fixture.gateway);
      }
      fixture.start();
      if (usesTelegram) {
        // An authenticated client would receive the events of every session.
        fixture.gateway.getClient().close();
      }
    }

    List<Double> runTurns(int userCount, Duration duration) {
      return LoadFixture.runClosedLoop(
          usesTelegram ? telegram::requestAnswer : fixture::requestAnswer,
          userCount,
          5,
          200,
          duration);
    }

    double measureTurnsPerSecond() {
      long startNanos = System.nanoTime();
      int turnCount = runTurns(SESSION_COUNT, ROUND_DURATION).size();
      return turnCount * 1000 / LoadFixture.getElapsedMillis(startNanos);
    }

    @Override
    public void close() throws IOException {
      fixture.close();
      telegram.close();
    }
  }

  public static void main(String[] arguments) throws Exception {
    if (!String.join(" ", arguments).matches(".+ (distant|slow-disk) (websocket|telegram)")) {
      throw new IllegalArgumentException(
          "expected arguments: LAUNCHER distant|slow-disk websocket|telegram");
    }
    Path launcher = Path.of(arguments[0]).toAbsolutePath();
    boolean usesTelegram = arguments[2].equals("telegram");
    try (var baseline = new Candidate(launcher, usesTelegram);
        var delayed = new Candidate(launcher, usesTelegram)) {
      if (arguments[1].equals("distant")) {
        measureDistantDatabase(baseline, delayed);
      } else {
        measureSlowDisk(baseline, delayed);
      }
    }
  }

  private static void measureDistantDatabase(Candidate baseline, Candidate delayed)
      throws IOException {
    try (var database = PostgresServer.launch();
        var network = new TcpRelay(database.getPort(), ROUND_TRIP_DELAY)) {
      String storage = "{storage: {url: '%s', schema: '%s'}}";
      baseline.fixture.gateway.configure(storage.formatted(database.getUrl(), "baseline"));
      delayed.fixture.gateway.configure(
          storage.formatted(PostgresServer.formatUrl(network.getPort()), "delayed"));
      compareCandidates(baseline, delayed, "on loopback", "0.5 ms added to a round trip");
      baseline.fixture.gateway.kill();

      database.executeQuery("ALTER SYSTEM SET log_statement = 'all'");
      database.executeQuery("SELECT pg_reload_conf()");
      reportStatementCounts(delayed, database, network, 1);
      reportStatementCounts(delayed, database, network, SESSION_COUNT);
      delayed.fixture.gateway.kill();
    }
  }

  /** Counts outside the gateway, so the figures include transaction control and periodic polls. */
  private static void reportStatementCounts(
      Candidate candidate, PostgresServer database, TcpRelay network, int userCount) {
    long statementCount = countStatements(database);
    long roundTripCount = network.getRoundTripCount();
    double turnCount = candidate.runTurns(userCount, SINGLE_SESSION_DURATION).size();
    System.out.printf(
        "%d concurrent: %.1f round trips and %.1f statements a turn%n",
        userCount,
        (network.getRoundTripCount() - roundTripCount) / turnCount,
        (countStatements(database) - statementCount) / turnCount);
  }

  private static long countStatements(PostgresServer database) {
    return database.readLog().lines().filter(line -> line.contains("LOG:  execute")).count();
  }

  private static void measureSlowDisk(Candidate baseline, Candidate delayed) throws Exception {
    Path library = delayed.fixture.gateway.getStateDirectory().resolveSibling("slow-sync.so");
    compileSlowSync(library);
    delayed.fixture.gateway.withEnvironmentVariable("LD_PRELOAD", library.toString());
    compareCandidates(baseline, delayed, "this disk", "5 ms added to a sync");
  }

  private static void compileSlowSync(Path library) throws IOException, InterruptedException {
    Path source = library.resolveSibling("slow-sync.c");
    try (OutputStream output = Files.newOutputStream(source)) {
      Resources.copy(Resources.getResource(StorageLatency.class, "slow-sync.c"), output);
    }
    List<String> command =
        List.of(
            "cc",
            "-shared",
            "-fPIC",
            "-DDELAY_MICROS=" + SYNC_DELAY.toNanos() / 1000,
            "-o",
            library.toString(),
            source.toString());
    int exitCode = new ProcessBuilder(command).inheritIO().start().waitFor();
    if (exitCode != 0) {
      throw new IOException(command + " exited with " + exitCode);
    }
  }

  private static void compareCandidates(
      Candidate baseline, Candidate delayed, String baselineLabel, String delayedLabel) {
    baseline.start();
    delayed.start();
    baseline.runTurns(SESSION_COUNT, WARM_UP);
    delayed.runTurns(SESSION_COUNT, WARM_UP);
    List<Double> baselineRates = new ArrayList<>();
    List<Double> delayedRates = new ArrayList<>();
    for (int round = 0; round < ROUND_COUNT; round++) {
      baselineRates.add(baseline.measureTurnsPerSecond());
      delayedRates.add(delayed.measureTurnsPerSecond());
    }
    reportCandidate(baselineLabel, baseline, baselineRates);
    reportCandidate(delayedLabel, delayed, delayedRates);
    System.out.printf(
        "ratio of the medians: %.0f%%%n",
        100 * median().compute(delayedRates) / median().compute(baselineRates));
  }

  private static void reportCandidate(String label, Candidate candidate, List<Double> rates) {
    System.out.printf(
        "%s: %d sessions, %.0f turns a second %s; one session, p50 %.1f ms%n",
        label,
        SESSION_COUNT,
        median().compute(rates),
        rates.stream().map(Math::round).toList(),
        median().compute(candidate.runTurns(1, SINGLE_SESSION_DURATION)));
  }
}
