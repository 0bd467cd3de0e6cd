package dev.laneway.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class AwaitingTest extends QueueFixture {
  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void await_laneFull_releasesPermitsToChildren(int cap) {
    setLaneCaps(Map.of("main", cap));
    IntStream.range(0, cap).forEach(i -> sendTo("parent" + i));
    clearEffects();
    for (int i = 0; i < cap; i++) {
      sendTo("child" + i);
      assertThat(dispatcher.await(runs.get("parent" + i), "child" + i)).isTrue();
      assertEffects("start child" + i);
    }
    for (int i = 0; i < cap; i++) {
      finishRun("child" + i);
      dispatcher.rejoin(runs.get("parent" + i));
      assertEffects("idle child" + i, "rejoined parent" + i);
    }
  }

  @Test
  void rejoin_precedesNewRunsInFifoOrder() {
    setLaneCaps(Map.of());
    sendTo("a", "b", "busy", "new");
    dispatcher.await(runs.get("a"), "x");
    dispatcher.await(runs.get("b"), "y");
    dispatcher.rejoin(runs.get("a"));
    dispatcher.rejoin(runs.get("b"));
    assertThat(dispatcher.lanes().getFirst().waiting()).containsExactly("a", "b", "new");
  }

  @Test
  void await_cycle_returnsFalse() {
    sendTo("a", "b", "c");
    assertThat(dispatcher.await(runs.get("a"), "a")).isFalse();
    assertThat(dispatcher.await(runs.get("a"), "b")).isTrue();
    assertThat(dispatcher.await(runs.get("b"), "c")).isTrue();
    assertThat(dispatcher.await(runs.get("c"), "a")).isFalse();
    assertThat(dispatcher.lanes().getFirst().running()).containsExactly("c");
  }

  @Test
  void await_whileRejoining_returnsFalse() {
    setLaneCaps(Map.of());
    sendTo("a", "b");
    dispatcher.await(runs.get("a"), "b");
    dispatcher.rejoin(runs.get("a"));
    assertThat(dispatcher.await(runs.get("a"), "c")).isFalse();
  }

  @Test
  void stop_whileRejoining_cancelsPermitRequest() {
    setLaneCaps(Map.of());
    sendTo("a", "b", "c");
    dispatcher.await(runs.get("a"), "b");
    dispatcher.rejoin(runs.get("a"));
    dispatcher.stop("a", ANN);
    clearEffects();
    finishRun("b");
    assertEffects("start c", "idle b");
  }

  @Test
  void rejoin_duringDrain_grantsPermit() {
    Run<String> run = startRun();
    dispatcher.await(run, "child");
    dispatcher.drain();
    sendTo("new");
    dispatcher.rejoin(run);
    assertEffects("rejoined chat");
  }
}
