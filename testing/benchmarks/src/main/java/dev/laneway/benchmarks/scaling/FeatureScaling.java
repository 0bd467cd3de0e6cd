package dev.laneway.benchmarks.scaling;

import com.google.common.base.Stopwatch;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Times each feature through a gateway process at a size and at ten times that size. A ratio well
 * above 10 shows superlinear work.
 *
 * <p>Arguments: the {@code laneway} launcher, then the groups to run (default all).
 */
public final class FeatureScaling {
  private static final int SIZE_FACTOR = 10;
  private static final int WARM_UP_FACTOR = 3;

  private enum Group {
    QUEUE,
    CONVERSATION,
    INTEGRATION,
    OPERATION,
    DOCUMENT
  }

  /**
   * Uses a feature once. It can stop or reset the running {@code stopwatch} to exclude its set-up.
   */
  @FunctionalInterface
  interface Operation {
    void run(int size, Stopwatch stopwatch) throws Exception;
  }

  private FeatureScaling() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments.length == 0) {
      throw new IllegalArgumentException("expected arguments: LAUNCHER [GROUP...]");
    }
    Path launcher = Path.of(arguments[0]).toAbsolutePath();
    List<Group> groups =
        Stream.of(arguments)
            .skip(1)
            .map(name -> Group.valueOf(name.toUpperCase(Locale.ROOT)))
            .toList();
    for (Group group : groups.isEmpty() ? List.of(Group.values()) : groups) {
      switch (group) {
        case QUEUE -> QueueCases.measureAll(launcher);
        case CONVERSATION -> ConversationCases.measureAll(launcher);
        case INTEGRATION -> IntegrationCases.measureAll(launcher);
        case OPERATION -> OperationCases.measureAll(launcher);
        case DOCUMENT -> DocumentCases.measureAll(launcher);
      }
    }
  }

  /**
   * Prints the times of {@code operation} at {@code size} and at ten times {@code size}, after a
   * warm-up.
   */
  static void measureFeature(String label, int size, Operation operation) throws Exception {
    measureMillis(operation, WARM_UP_FACTOR * size);
    double smallMillis = measureMillis(operation, size);
    double largeMillis = measureMillis(operation, SIZE_FACTOR * size);
    System.out.printf(
        "%-48s n = %,7d: %,6.0f ms, 10n: %,6.0f ms, ratio %4.1f%n",
        label, size, smallMillis, largeMillis, largeMillis / smallMillis);
  }

  private static double measureMillis(Operation operation, int size) throws Exception {
    var stopwatch = Stopwatch.createStarted();
    operation.run(size, stopwatch);
    return stopwatch.elapsed().toNanos() / 1e6;
  }
}
