package dev.laneway.pipeline.loop;

import dev.laneway.pipeline.api.CollateralRollbackException;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.store.api.CorruptRowException;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.api.Tables;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@link Transaction} that begins its database transaction on first use of the tables. */
final class LoopTransaction implements Transaction {
  private static final Logger log = LoggerFactory.getLogger(LoopTransaction.class);

  private final Store store;
  private final Instant now;
  private final Thread owner = Thread.currentThread();
  private final List<Scoped<Runnable>> deferredWrites = new ArrayList<>();
  private final List<Consumer<Transaction>> prefetches = new ArrayList<>();
  private final List<Runnable> commitHooks = new ArrayList<>();
  private final List<Scoped<Consumer<RuntimeException>>> rollbackHooks = new ArrayList<>();
  private Store.@Nullable WriteTransaction storeTransaction;
  private @Nullable RuntimeException failure;
  private boolean ended;

  // A scope is one call of runCatching. Scopes attribute a failure to the code that caused it.
  private int lastScope;
  private int currentScope;
  private int failedScope;

  private record Scoped<T>(int scope, T action) {}

  LoopTransaction(Store store, Instant now) {
    this.store = store;
    this.now = now;
  }

  @Override
  public Instant now() {
    return now;
  }

  @Override
  public Tables tables() {
    checkActive();
    if (failure != null) {
      throw failure;
    }
    if (storeTransaction == null) {
      storeTransaction = store.begin();
      prefetches.forEach(this::runPrefetch);
    }
    return storeTransaction.tables();
  }

  /** Runs {@code prefetch} when the database transaction begins, unless it has already begun. */
  void addPrefetch(Consumer<Transaction> prefetch) {
    prefetches.add(prefetch);
  }

  /** A prefetch is only a hint, so its exception must not fail the task that is running. */
  private void runPrefetch(Consumer<Transaction> prefetch) {
    try {
      prefetch.accept(this);
    } catch (RuntimeException e) {
      log.debug("Ignoring the exception of a prefetch", e);
    }
  }

  @Override
  public void beforeCommit(Runnable write) {
    checkActive();
    deferredWrites.add(new Scoped<>(currentScope, write));
  }

  @Override
  public void afterCommit(Runnable hook) {
    checkActive();
    commitHooks.add(hook);
  }

  @Override
  public void onRollback(Consumer<RuntimeException> hook) {
    checkActive();
    rollbackHooks.add(new Scoped<>(currentScope, hook));
  }

  @Override
  public void runCatching(Runnable action) {
    runInScope(++lastScope, action);
  }

  private void runInScope(int scope, Runnable action) {
    int outerScope = currentScope;
    currentScope = scope;
    try {
      action.run();
    } catch (RuntimeException e) {
      recordFailure(e);
    } catch (OutOfMemoryError | StackOverflowError | LinkageError e) {
      recordFailure(new IllegalStateException(e));
    } finally {
      currentScope = outerScope;
    }
  }

  private void recordFailure(RuntimeException cause) {
    if (failure == null) {
      failure = cause;
      failedScope = currentScope;
    }
  }

  @Nullable RuntimeException getFailure() {
    return failure;
  }

  void commitOrRollback() {
    for (int i = 0; i < deferredWrites.size() && failure == null; i++) {
      runInScope(deferredWrites.get(i).scope(), deferredWrites.get(i).action());
    }
    ended = true;
    if (storeTransaction != null && failure == null) {
      runCatching(storeTransaction::commit);
    }
    if (storeTransaction != null && failure != null) {
      storeTransaction.rollback();
    }
  }

  /** Runs the commit hooks or the rollback hooks. One that throws does not skip the others. */
  void runCompletionHooks() {
    RuntimeException cause = failure;
    if (cause == null) {
      commitHooks.forEach(LoopTransaction::runHook);
    } else {
      // A store failure concerns every task. Any other concerns only the scope that threw it.
      RuntimeException othersCause =
          cause instanceof StoreException && !(cause instanceof CorruptRowException)
              ? cause
              : new CollateralRollbackException(cause);
      rollbackHooks.forEach(hook ->
          runHook(() -> hook.action().accept(hook.scope() == failedScope ? cause : othersCause)));
    }
  }

  private static void runHook(Runnable hook) {
    try {
      hook.run();
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError | LinkageError e) {
      log.error("A transaction's completion hook threw an exception", e);
    }
  }

  private void checkActive() {
    if (ended || !owner.equals(Thread.currentThread())) {
      throw new IllegalStateException(
          "a transaction was used after its end, or outside the writer thread " + owner);
    }
  }
}
