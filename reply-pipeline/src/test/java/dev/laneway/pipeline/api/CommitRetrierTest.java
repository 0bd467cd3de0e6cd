package dev.laneway.pipeline.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.doNothing;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import dev.laneway.pipeline.loop.GroupCommitLoop;
import dev.laneway.pipeline.loop.TransactionHooks;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class CommitRetrierTest {
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

  private final Store store = mock(Store.class);
  private final Store.WriteTransaction storeTransaction = mock(Store.WriteTransaction.class);
  private final List<String> committed = new ArrayList<>();
  private long nowMillis;
  private final GroupCommitLoop loop =
      new GroupCommitLoop(store, () -> Instant.EPOCH, () -> nowMillis);
  private final CommitRetrier retrier = new CommitRetrier(loop, RETRY_DELAY);

  @BeforeEach
  void stubStore() {
    when(store.begin()).thenReturn(storeTransaction);
  }

  @Test
  void runUntilCommitted_failedCommit_retriesAfterDelay() {
    doThrow(new StoreException("the disk is full")).doNothing().when(storeTransaction).commit();
    loop.post(transaction -> retrier.runUntilCommitted(transaction, createWrite("a")));

    advanceTime(RETRY_DELAY.toMillis() - 1);
    assertThat(committed).isEmpty();
    verify(storeTransaction).rollback();

    advanceTime(1);
    assertThat(committed).containsExactly("a");
  }

  @Test
  void submit_storeOutage_costsOneTransactionPerDelay() {
    doThrow(new StoreException("the disk is full")).when(storeTransaction).commit();
    loop.post(_ ->
        IntStream.range(0, 100).forEach(index -> retrier.submit(createWrite("task " + index))));

    advanceTime(3 * RETRY_DELAY.toMillis());
    verify(store, times(4)).begin();

    doNothing().when(storeTransaction).commit();
    advanceTime(RETRY_DELAY.toMillis());
    assertThat(committed).hasSize(100).doesNotHaveDuplicates();
  }

  @Test
  void submit_taskThatAlwaysThrows_doesNotBlockOthers() {
    loop.post(_ -> {
      retrier.submit(_ -> {
        throw new IllegalStateException("poison");
      });
      retrier.submit(createWrite("a"));
      retrier.submit(createWrite("b"));
    });

    advanceTime(5 * RETRY_DELAY.toMillis());

    assertThat(committed).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void submit_outsideWriterThread_throws() {
    advanceTime(0);

    assertThatThrownBy(() ->
            CompletableFuture.runAsync(
                    () -> retrier.submit(createWrite("a")), Thread::startVirtualThread)
                .join())
        .cause()
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("expected the writer thread");
  }

  private Consumer<Transaction> createWrite(String name) {
    return transaction -> {
      transaction.tables();
      transaction.afterCommit(() -> committed.add(name));
    };
  }

  private void advanceTime(long millis) {
    long end = nowMillis + millis;
    while (loop.runOnce(TransactionHooks.NONE) || nowMillis < end) {
      nowMillis += Math.min(end - nowMillis, loop.getMillisUntilWork());
    }
  }
}
