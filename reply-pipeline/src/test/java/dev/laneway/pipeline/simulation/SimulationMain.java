package dev.laneway.pipeline.simulation;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Command-line entry point. {@code SEED} prints the trace of one simulation; {@code FIRST_SEED
 * COUNT} checks a range of seeds.
 */
public final class SimulationMain {
  private static final int SEEDS_PER_REPORT = 50_000;

  private static final int MAX_EXAMPLES = 3;

  private SimulationMain() {}

  public static void main(String[] args) {
    if (args.length == 3
        && args[0].equals("--keep-going")
        && isNumber(args[1])
        && isNumber(args[2])) {
      System.exit(reportViolations(Long.parseLong(args[1]), Long.parseLong(args[2])) ? 1 : 0);
    }
    if (args.length < 1 || args.length > 2 || !Stream.of(args).allMatch(SimulationMain::isNumber)) {
      System.err.println(
          "Usage: scripts/simulate SEED, [--keep-going] FIRST_SEED COUNT, or --mutations");
      System.exit(2);
    }
    long firstSeed = Long.parseLong(args[0]);
    try {
      if (args.length == 1) {
        new Simulation(firstSeed, 0, System.out::println).run();
      } else {
        runSeeds(firstSeed, Long.parseLong(args[1]));
      }
    } catch (AssertionError violation) {
      System.out.println(violation.getMessage());
      if (violation.getCause() instanceof RuntimeException cause) {
        cause.printStackTrace(System.out);
      }
      System.exit(1);
    }
  }

  private static boolean isNumber(String argument) {
    return argument.matches("\\d{1,18}");
  }

  private static void runSeeds(long firstSeed, long count) {
    long commitCount = 0;
    for (long completed = 1; completed <= count; completed++) {
      long seed = firstSeed + completed - 1;
      commitCount += new Simulation(seed, 0, null).run() / 2;
      if (completed % SEEDS_PER_REPORT == 0 || completed == count) {
        System.out.printf("Seeds %d to %d pass, with %d commits.%n", firstSeed, seed, commitCount);
      }
    }
  }

  /**
   * Checks every seed of a range, and prints the first violations of each invariant. Returns true
   * if there is one.
   */
  private static boolean reportViolations(long firstSeed, long count) {
    Map<String, Integer> countByInvariant = new TreeMap<>();
    for (long seed = firstSeed; seed < firstSeed + count; seed++) {
      try {
        new Simulation(seed, 0, null).run();
      } catch (AssertionError violation) {
        String invariant = String.valueOf(violation.getCause().getMessage()).split(":", 2)[0];
        if (countByInvariant.merge(invariant, 1, Integer::sum) <= MAX_EXAMPLES) {
          System.out.println(violation.getMessage());
        }
      }
    }
    System.out.printf("Violations in %d seeds: %s%n", count, countByInvariant);
    return !countByInvariant.isEmpty();
  }
}
