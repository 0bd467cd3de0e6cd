package dev.laneway.pipeline.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.session.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** Runs the simulation with fixed seeds. {@code scripts/simulate} runs other seeds. */
final class PipelineSimulationTest {
  private static List<String> collectTrace(long seed) {
    List<String> lines = new ArrayList<>();
    new Simulation(seed, 0, lines::add).run();
    return lines;
  }

  @Test
  void simulation_thousandSeeds_holdsInvariants() {
    // The first run initializes SLF4J, which replays the events of other threads in its context.
    new Simulation(0, 0, null).run();
    LongStream.range(1, 1000).parallel().forEach(seed -> new Simulation(seed, 0, null).run());
  }

  @Test
  void simulation_crashAroundEachCommit_holdsInvariants() {
    for (long seed : List.of(0L, 1L, 2L, 3L)) {
      int crashPointCount = new Simulation(seed, 0, null).run();
      assertThat(crashPointCount).isGreaterThan(10);
      IntStream.rangeClosed(1, crashPointCount)
          .parallel()
          .forEach(crashPoint -> new Simulation(seed, crashPoint, null).run());
    }
  }

  @Test
  void simulation_sameSeed_isDeterministic() {
    assertThat(collectTrace(7)).isEqualTo(collectTrace(7)).isNotEqualTo(collectTrace(8));
  }

  @Test
  void simulation_coversEveryOutcomeAndFault() {
    Set<String> uncovered =
        new TreeSet<>(
            List.of(
                "crash before a commit",
                "crash after a commit",
                "clean shutdown",
                "a commit fails",
                "a statement fails",
                "the wall clock jumps",
                "is acknowledged as Duplicate",
                "is acknowledged as TurnedAway",
                "an edit is accepted",
                "a deletion is accepted",
                "resumes",
                "consumes",
                "requeues",
                "ignores an abort",
                "the run made no progress",
                "the run exceeded its time limit",
                "the run's thread ended without a result",
                "The outcome of this call is unknown",
                "a duplicate of",
                "probes the provider",
                "an outage notice for",
                "a poison message crashes the process",
                "is rejected as unprocessable",
                "a crash loop continues",
                "waits for a run of",
                "is acknowledged as Forwarded",
                "a write connection is lost",
                "the response to a commit is lost",
                "notifications are lost",
                "undeliverable:"));
    Stream.of(Outage.Type.values()).forEach(type -> uncovered.add("provider failure " + type));
    Stream.of(Outcome.values()).forEach(outcome -> uncovered.add("outcome=" + outcome));
    Stream.of(Failure.class.getPermittedSubclasses())
        .forEach(failure -> uncovered.add("reports " + failure.getSimpleName()));

    for (long seed = 0; seed < 500 && !uncovered.isEmpty(); seed++) {
      uncovered.removeIf(String.join("\n", collectTrace(seed))::contains);
    }

    assertThat(uncovered).isEmpty();
  }

  @Test
  void loggedException_isReportedAsViolation() {
    SimulationContext context = new SimulationContext(0, null);
    ScopedValue.where(SimulationLogProvider.CONTEXT, context)
        .run(() -> LoggerFactory.getLogger("any").error("Oops", new IllegalStateException()));

    assertThatThrownBy(context::throwIfViolated).hasMessageContaining("Oops");
  }
}
