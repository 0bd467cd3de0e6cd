package dev.laneway.pipeline.session;

import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.store.api.CorruptRowException;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.api.Tables;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/**
 * Reads on the write connection when a read connection is refused or lost. If that connection is
 * lost too, the node aborts and requeues its runs, so neither case fails a message.
 */
public final class FallbackReader {
  private final Store store;
  private final TransactionLoop loop;

  public FallbackReader(Store store, TransactionLoop loop) {
    this.store = store;
    this.loop = loop;
  }

  /**
   * Runs {@code query}, which must be bounded. It blocks, so the writer thread must not call it.
   */
  public <T> T readTables(Function<Tables, T> query) {
    try {
      return store.read(query);
    } catch (CorruptRowException e) {
      throw e;
    } catch (StoreException readFailure) {
      try {
        return loop.call(transaction -> query.apply(transaction.tables())).join();
      } catch (CompletionException e) {
        readFailure.addSuppressed(e);
        throw readFailure;
      }
    }
  }
}
