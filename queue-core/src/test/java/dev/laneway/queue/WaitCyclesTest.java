package dev.laneway.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class WaitCyclesTest {
  /** The chain a, b, c and the existing cycle x, y. */
  private static final Map<String, String> AWAITED_BY_WAITER =
      Map.of("a", "b", "b", "c", "x", "y", "y", "x");

  @ParameterizedTest
  @CsvSource({
    "c, c, true",
    "c, b, true",
    "c, a, true",
    "a, c, false",
    "d, a, false",
    "c, x, false"
  })
  void wouldCreateCycle_isTrueIfTargetReachesWaiter(
      String waiter, String target, boolean expected) {
    assertThat(
            WaitCycles.wouldCreateCycle(
                waiter, target, node -> Optional.ofNullable(AWAITED_BY_WAITER.get(node))))
        .isEqualTo(expected);
  }
}
