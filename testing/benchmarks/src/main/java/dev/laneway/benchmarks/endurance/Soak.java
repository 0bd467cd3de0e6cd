package dev.laneway.benchmarks.endurance;

import com.google.common.math.Quantiles;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.load.DeliveryVerifier;
import dev.laneway.fakes.load.LoadGenerator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs a gateway under light mixed load, with one new session per second and all connections
 * dropped every minute. Fails if the live heap, thread count or file handle count grows. It reads
 * {@code /proc}, so it requires Linux. Class histograms are written next to the log.
 *
 * <p>Arguments: the path of {@code laneway} and the duration in minutes (default 30).
 */
public final class Soak {
  private static final Duration SEND_INTERVAL = Duration.ofMillis(333);
  private static final int MESSAGES_PER_MINUTE = 180;
  private static final Pattern TOTAL_ROW = Pattern.compile("(?m)^Total +\\d+ +(\\d+)");

  /** Matches filler objects, which are garbage that the collector did not compact. */
  private static final Pattern FILLER_ROW = Pattern.compile("(\\d+) +\\S*jdk.internal.vm.Filler");

  private static final Pattern VIRTUAL_THREAD_ROW =
      Pattern.compile("(\\d+) +\\d+ +java.lang.VirtualThread ");

  private record ResourceSample(
      long heapKb, long threadCount, long virtualThreadCount, long fileHandleCount) {}

  private Soak() {}

  public static void main(String[] arguments) throws Exception {
    int minutes = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 30;
    if (arguments.length == 0 || minutes < 3) {
      throw new IllegalArgumentException(
          "expected arguments: LAUNCHER [MINUTES], with MINUTES >= 3");
    }
    Path home = Files.createTempDirectory("laneway-soak");
    var launcher = List.of(Path.of(arguments[0]).toAbsolutePath().toString());
    var samples = new ArrayList<ResourceSample>();
    var violations = new ArrayList<String>();
    try (var gateway = new GatewayProcess(launcher, home);
        var loadGenerator = new LoadGenerator(gateway, 1)) {
      for (int minute = 1; minute <= minutes; minute++) {
        loadGenerator.dropConnections();
        generateLoad(loadGenerator);
        samples.add(takeSample(gateway.getProcess().pid(), home.resolve("histogram-" + minute)));
        System.out.printf("minute %d: %s%n", minute, samples.getLast());
      }
      DeliveryVerifier verifier = loadGenerator.verifyDelivery();
      System.out.printf(
          "%s; %d s of CPU%n",
          verifier, gateway.getProcess().info().totalCpuDuration().orElseThrow().toSeconds());
      violations.addAll(verifier.getFailures());
    }
    detectGrowth("live heap (kB)", samples, ResourceSample::heapKb, 512).ifPresent(violations::add);
    detectGrowth("threads", samples, ResourceSample::threadCount, 3).ifPresent(violations::add);
    detectGrowth("virtual threads", samples, ResourceSample::virtualThreadCount, 5)
        .ifPresent(violations::add);
    detectGrowth("file handles", samples, ResourceSample::fileHandleCount, 5)
        .ifPresent(violations::add);
    EnduranceReport.reportResult(violations, home);
  }

  private static void generateLoad(LoadGenerator loadGenerator) throws InterruptedException {
    for (int i = 0; i < MESSAGES_PER_MINUTE; i++) {
      // Discord cannot backfill a new user's first message after a connection that is not
      // resumable.
      if (i % 3 == 2 && i > MESSAGES_PER_MINUTE / 10) {
        loadGenerator.sendFromNewUser();
      } else {
        loadGenerator.sendRandomMessage();
      }
      Thread.sleep(SEND_INTERVAL);
    }
  }

  /**
   * Compares the medians of the second and last thirds of {@code samples}. The first third is cache
   * warm-up.
   */
  private static Optional<String> detectGrowth(
      String metricName,
      List<ResourceSample> samples,
      ToLongFunction<ResourceSample> metric,
      long tolerance) {
    int third = samples.size() / 3;
    long before = computeMedian(samples.subList(third, 2 * third), metric);
    long after = computeMedian(samples.subList(2 * third, samples.size()), metric);
    System.out.printf("%s: %d, then %d%n", metricName, before, after);
    return after - before > tolerance
        ? Optional.of(metricName + " grew by " + (after - before))
        : Optional.empty();
  }

  private static long computeMedian(
      List<ResourceSample> samples, ToLongFunction<ResourceSample> metric) {
    return Math.round(Quantiles.median().compute(samples.stream().mapToLong(metric).toArray()));
  }

  private static ResourceSample takeSample(long pid, Path histogram)
      throws IOException, InterruptedException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    new ProcessBuilder(jcmd, String.valueOf(pid), "GC.class_histogram")
        .redirectErrorStream(true)
        .redirectOutput(histogram.toFile())
        .start()
        .waitFor();
    String histogramText = Files.readString(histogram);
    long fillerBytes =
        FILLER_ROW
            .matcher(histogramText)
            .results()
            .mapToLong(row -> Long.parseLong(row.group(1)))
            .sum();
    return new ResourceSample(
        (parseNumber(TOTAL_ROW, histogramText) - fillerBytes) / 1000,
        countProcEntries(pid, "task"),
        parseNumber(VIRTUAL_THREAD_ROW, histogramText),
        countProcEntries(pid, "fd"));
  }

  private static long parseNumber(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.find()) {
      throw new IllegalStateException("jcmd printed no histogram: " + text);
    }
    return Long.parseLong(matcher.group(1));
  }

  private static long countProcEntries(long pid, String directory) throws IOException {
    try (Stream<Path> entries = Files.list(Path.of("/proc", String.valueOf(pid), directory))) {
      return entries.count();
    }
  }
}
