package dev.laneway.benchmarks.endurance;

import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.load.DeliveryVerifier;
import dev.laneway.fakes.load.LoadGenerator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Repeatedly kills the gateway under mixed load, then verifies the delivery guarantees externally.
 *
 * <p>Arguments: the path of {@code laneway}, the kill count (default 200) and the load's random
 * seed.
 */
public final class Crashes {
  private static final int KILLS_PER_PROGRESS_LINE = 10;

  private Crashes() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments.length == 0) {
      throw new IllegalArgumentException("expected arguments: LAUNCHER [KILL_COUNT [SEED]]");
    }
    int killCount = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 200;
    long seed = arguments.length > 2 ? Long.parseLong(arguments[2]) : 1;
    Path home = Files.createTempDirectory("laneway-crashes");
    var launcher = List.of(Path.of(arguments[0]).toAbsolutePath().toString());
    DeliveryVerifier verifier;
    try (var gateway = new GatewayProcess(launcher, home);
        var loadGenerator = new LoadGenerator(gateway, seed)) {
      for (int completedCount = 0;
          completedCount < killCount;
          completedCount += KILLS_PER_PROGRESS_LINE) {
        System.out.printf("%d of %d kills%n", completedCount, killCount);
        loadGenerator.killRepeatedly(Math.min(KILLS_PER_PROGRESS_LINE, killCount - completedCount));
      }
      verifier = loadGenerator.verifyDelivery();
      System.out.println(loadGenerator.describeDraftCalls());
    }
    System.out.printf("%d kills: %s%n", killCount, verifier);
    EnduranceReport.reportResult(verifier.getFailures(), home);
  }
}
