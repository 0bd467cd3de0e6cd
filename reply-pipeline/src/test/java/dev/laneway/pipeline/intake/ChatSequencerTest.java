package dev.laneway.pipeline.intake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.loop.GroupCommitLoop;
import dev.laneway.pipeline.loop.TransactionHooks;
import dev.laneway.store.SqlStore;
import dev.laneway.store.api.Store;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ChatSequencerTest {
  @Test
  void submit_forwardedRequestsFailItsTransactions_isNotSkipped(@TempDir Path directory) {
    var failingRequestCount = new AtomicInteger(5);
    InboxTask<String> task =
        transaction -> {
          if (failingRequestCount.getAndDecrement() > 0) {
            transaction.runCatching(() -> {
              throw new ForwardedRequestException(new IllegalStateException("poison message"));
            });
          }
          return new InboxTask.Done<>("stored");
        };
    var call =
        new InboxCall<>(
            new InboxCall.Descriptor("chat", "event", true, 0),
            _ -> {},
            task,
            _ -> _ -> new InboxTask.Done<>("skipped"));

    try (Store store = SqlStore.openSqlite(directory.resolve("laneway.db"))) {
      var loop = new GroupCommitLoop(store, () -> Instant.EPOCH, () -> 0);
      CompletableFuture<String> result = new ChatSequencer(loop).submit(call);
      while (loop.getMillisUntilWork() == 0) {
        loop.runOnce(TransactionHooks.NONE);
      }

      assertThat(result).isCompletedWithValue("stored");
    }
  }
}
