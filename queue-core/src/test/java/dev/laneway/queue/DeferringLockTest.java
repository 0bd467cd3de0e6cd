package dev.laneway.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class DeferringLockTest {
  private final DeferringLock lock = new DeferringLock();
  private int count;

  private void incrementCount() {
    lock.runLocked(() -> count++);
  }

  @Test
  void runLocked_platformAndVirtualThreads_losesNoUpdate() {
    try (var platformThreads = Executors.newFixedThreadPool(4);
        var virtualThreads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < 4; i++) {
        platformThreads.execute(() -> IntStream.range(0, 250_000).forEach(_ -> incrementCount()));
      }
      IntStream.range(0, 10_000).forEach(_ -> virtualThreads.execute(this::incrementCount));
    }

    assertThat(count).isEqualTo(1_010_000);
  }

  @Test
  void runLocked_interruptedThread_waitsAndKeepsInterruptStatus() throws Exception {
    var stillInterrupted = new CompletableFuture<Boolean>();
    Runnable waiterTask =
        () -> {
          Thread.currentThread().interrupt();
          incrementCount();
          stillInterrupted.complete(Thread.interrupted());
        };

    lock.runLocked(() -> {
      Thread waiter = Thread.ofPlatform().start(waiterTask);
      while (waiter.getState() != Thread.State.WAITING && waiter.isAlive()) {
        Thread.onSpinWait();
      }
      assertThat(count).isZero();
    });

    assertThat(stillInterrupted.get()).isTrue();
  }

  @Test
  void deferCallback_runsInOrderAfterUnlock() {
    List<String> events = new ArrayList<>();
    Runnable lockOnOtherThread = () -> lock.runLocked(() -> events.add("other thread"));

    lock.runLocked(() -> {
      lock.deferCallback(() -> CompletableFuture.runAsync(lockOnOtherThread).join());
      lock.deferCallbackFirst(() -> events.add("first callback"));
      events.add("critical section");
    });

    assertThat(events).containsExactly("critical section", "first callback", "other thread");
  }
}
