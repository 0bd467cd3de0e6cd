package dev.laneway.pipeline.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.store.SqlStore;
import dev.laneway.store.api.Store;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fairness between timers and isolated tasks. Each loop iteration advances the clock by 1 ms. */
final class TransactionLoopTest {
  private final List<String> executed = new ArrayList<>();
  private long now;
  private Store store;
  private GroupCommitLoop loop;

  @BeforeEach
  void createLoop(@TempDir Path directory) {
    store = SqlStore.openSqlite(directory.resolve("laneway.db"));
    loop = new GroupCommitLoop(store, () -> Instant.EPOCH, () -> now);
    List.of("a", "b", "c").forEach(name -> loop.postIsolated(_ -> executed.add(name)));
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  private void runIterations(int count) {
    for (int i = 0; i < count; i++, now++) {
      loop.runOnce(TransactionHooks.NONE);
    }
  }

  @Test
  void timer_isNotStarvedByIsolatedTasks() {
    loop.timers().schedule(1, () -> executed.add("timer"));
    runIterations(4);
    assertThat(executed).containsExactly("a", "timer", "b", "c");
  }

  @Test
  void isolatedTask_isNotStarvedByTimers() {
    scheduleRecurringTimer();
    runIterations(5);
    assertThat(executed).containsExactly("tick", "a", "tick", "b", "tick", "c");
  }

  private void scheduleRecurringTimer() {
    executed.add("tick");
    loop.timers().schedule(1, this::scheduleRecurringTimer);
  }
}
