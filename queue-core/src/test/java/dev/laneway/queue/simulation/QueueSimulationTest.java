package dev.laneway.queue.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.queue.Effect;
import java.util.Collections;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code -Dseeds=N} runs N seeds, and {@code -Dseed=N} replays seed N. */
final class QueueSimulationTest {
  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void run_anySeed_preservesInvariants() {
    Long replaySeed = Long.getLong("seed");
    (replaySeed == null
            ? LongStream.range(0, Long.getLong("seeds", 2000))
            : LongStream.of(replaySeed))
        .forEach(seed -> new QueueSimulation(seed, UnaryOperator.identity()).run());
  }

  @Test
  void run_sameSeed_isDeterministic() {
    assertThat(new QueueSimulation(7, UnaryOperator.identity()).run())
        .isEqualTo(new QueueSimulation(7, UnaryOperator.identity()).run())
        .isNotEqualTo(new QueueSimulation(8, UnaryOperator.identity()).run());
  }

  @ParameterizedTest
  @CsvSource({
    "Start, 2",
    "Start, 0",
    "Removed, 2",
    "Removed, 0",
    "Requeued, 0",
    "Folded, 0",
    "Abort, 2"
  })
  void run_lostOrDuplicatedEffect_failsWithSeed(String kind, int copies) {
    UnaryOperator<Consumer<Effect<Integer>>> effectMutator =
        listener ->
            effect -> {
              int copyCount = effect.getClass().getSimpleName().equals(kind) ? copies : 1;
              Collections.nCopies(copyCount, effect).forEach(listener);
            };
    assertThatThrownBy(() ->
            LongStream.range(0, 500)
                .forEach(seed -> new QueueSimulation(seed, effectMutator).run()))
        .hasMessageContaining("Replay with -Dseed=");
  }
}
