package dev.laneway.pipeline.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import dev.laneway.store.api.Store;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

final class WriterThreadTest {
  @Test
  void task_throwsError_reportsDeath() {
    var loop = new GroupCommitLoop(mock(Store.class), InstantSource.system(), () -> 0);
    var death = new CompletableFuture<Throwable>();
    var error = new AssertionError("a broken invariant");
    WriterThread.start(loop, TransactionHooks.NONE, death::complete);

    loop.post(_ -> {
      throw error;
    });

    assertThat(death.join()).isSameAs(error);
  }

  @Test
  void task_throwsException_failsOnlyItsOwnCall() {
    var loop = new GroupCommitLoop(mock(Store.class), InstantSource.system(), () -> 0);
    List<String> committed = new ArrayList<>();
    loop.run(transaction -> transaction.afterCommit(() -> committed.add("before")));
    CompletableFuture<Void> failing =
        loop.run(_ -> {
          throw new IllegalStateException("poison");
        });
    loop.run(transaction -> transaction.afterCommit(() -> committed.add("after")));

    WriterThread.start(loop, TransactionHooks.NONE, Throwable::printStackTrace).stop();

    assertThat(committed).containsExactly("before", "after");
    assertThat(failing.exceptionNow()).hasMessage("poison");
  }

  @Test
  void postDeferred_noOtherTask_stillRuns() {
    var loop = new GroupCommitLoop(mock(Store.class), InstantSource.system(), () -> 0);
    var committed = new CompletableFuture<Boolean>();
    var writer = WriterThread.start(loop, TransactionHooks.NONE, Throwable::printStackTrace);

    loop.postDeferred(transaction -> transaction.afterCommit(() -> committed.complete(true)));

    assertThat(committed.join()).isTrue();
    writer.stop();
  }

  @Test
  void hasOnlyDeferredTask_anotherTaskIsReady_isFalse() {
    var loop = new GroupCommitLoop(mock(Store.class), InstantSource.system(), () -> 0);

    loop.postDeferred(_ -> {});
    assertThat(loop.hasOnlyDeferredTask()).isTrue();

    loop.post(_ -> {});
    assertThat(loop.hasOnlyDeferredTask()).isFalse();
  }
}
