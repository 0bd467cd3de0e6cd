package dev.laneway.pipeline.simulation;

import static java.util.Objects.requireNonNull;

import dev.laneway.store.api.ApprovalTable;
import dev.laneway.store.api.ButtonMenuTable;
import dev.laneway.store.api.ClusterTable;
import dev.laneway.store.api.FileTable;
import dev.laneway.store.api.GroupContextTable;
import dev.laneway.store.api.HistoryTable;
import dev.laneway.store.api.KeyValueTable;
import dev.laneway.store.api.MessageEventTable;
import dev.laneway.store.api.MessageTable;
import dev.laneway.store.api.OutboxTable;
import dev.laneway.store.api.PreviewTable;
import dev.laneway.store.api.RejectionLog;
import dev.laneway.store.api.RetryAfterTable;
import dev.laneway.store.api.SessionTable;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.api.Tables;
import dev.laneway.store.api.UsageTable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An in-memory store that injects statement failures, commit failures and process crashes. */
final class MemoryStore implements Store, Store.WriteTransaction {
  /**
   * Simulates a process crash. The loop catches it from {@link #commit}, so {@link #rollback}
   * throws it again, before any commit or rollback hook runs.
   */
  static final class Crash extends Error {
    Crash() {
      super(null, null, false, false);
    }
  }

  /**
   * Receives each commit's writes. {@code hooksRun} is false if the process crashes right after the
   * commit.
   */
  interface TransactionListener {
    void onCommit(List<MemoryTables.Write> writes, boolean hooksRun);

    void onRollback();
  }

  private static final Map<Method, Method> IMPLEMENTATIONS = new ConcurrentHashMap<>();

  private final SimulationContext context;
  private final Scenario scenario;
  private final MemoryTables memoryTables;
  private final TransactionListener listener;
  private final Tables tables;
  private final int forcedCrashPoint;
  private int crashPointCount;
  private long diskFullUntil;
  private boolean faultInjected;
  private boolean crashed;

  MemoryStore(
      SimulationContext context,
      Scenario scenario,
      MemoryTables memoryTables,
      MemoryCluster cluster,
      int forcedCrashPoint,
      TransactionListener listener) {
    this.context = context;
    this.scenario = scenario;
    this.memoryTables = memoryTables;
    this.forcedCrashPoint = forcedCrashPoint;
    this.listener = listener;
    Map<Class<?>, Object> byType = new HashMap<>();
    byType.put(
        MessageEventTable.class,
        createProxy(
            MessageEventTable.class,
            (_, method, args) -> executeStatement(memoryTables.messageEvents, method, args)));
    byType.put(
        GroupContextTable.class,
        createProxy(
            GroupContextTable.class,
            (_, method, args) -> executeStatement(memoryTables.groupContext, method, args)));
    byType.put(
        ApprovalTable.class,
        createProxy(
            ApprovalTable.class,
            (_, method, args) -> executeStatement(memoryTables.approvals, method, args)));
    byType.put(
        ButtonMenuTable.class,
        createProxy(
            ButtonMenuTable.class,
            (_, method, args) -> executeStatement(memoryTables.buttonMenus, method, args)));
    Map.of(
            MessageTable.class,
            memoryTables.messages,
            SessionTable.class,
            memoryTables.sessions,
            HistoryTable.class,
            memoryTables.history,
            FileTable.class,
            memoryTables.files,
            UsageTable.class,
            memoryTables.usage,
            RejectionLog.class,
            memoryTables.rejections,
            KeyValueTable.class,
            memoryTables.keyValues,
            OutboxTable.class,
            memoryTables.outbox,
            RetryAfterTable.class,
            memoryTables.retryAfters,
            PreviewTable.class,
            memoryTables.previews)
        .forEach((type, table) ->
            byType.put(
                type,
                createProxy(type, (_, method, args) -> executeStatement(table, method, args))));
    byType.put(
        ClusterTable.class,
        createProxy(
            ClusterTable.class, (_, method, args) -> executeStatement(cluster, method, args)));
    this.tables =
        createProxy(
            Tables.class,
            (_, method, _) -> requireNonNull(byType.get(method.getReturnType()), method::getName));
  }

  /** Returns the number of potential crash points so far: one before and one after each commit. */
  int getCrashPointCount() {
    return crashPointCount;
  }

  @Override
  public WriteTransaction begin() {
    faultInjected = false;
    crashed = false;
    return this;
  }

  @Override
  public Tables tables() {
    return tables;
  }

  @Override
  public void commit() {
    if (context.shouldInjectFault(scenario.storeFaultRate())) {
      diskFullUntil = context.now() + context.pickOne(0, 0, 0, 2500);
      injectFailure("a commit fails");
    } else if (context.now() < diskFullUntil) {
      injectFailure("the disk is full");
    }
    if (shouldCrash()) {
      context.trace("crash before a commit");
      memoryTables.rollback();
      crashed = true;
      throw new Crash();
    }
    boolean crashesAfterCommit = shouldCrash();
    listener.onCommit(memoryTables.commit(), !crashesAfterCommit);
    if (crashesAfterCommit) {
      context.trace("crash after a commit");
      crashed = true;
      throw new Crash();
    }
  }

  /** Commits, for a caller that then loses its connection and rolls back. */
  void commitWithoutResponse() {
    context.trace("the response to a commit is lost");
    faultInjected = true;
    listener.onCommit(memoryTables.commit(), false);
  }

  private boolean shouldCrash() {
    return ++crashPointCount == forcedCrashPoint
        || context.shouldInjectFault(scenario.crashRate() / 2);
  }

  @Override
  public void rollback() {
    if (crashed) {
      throw new Crash();
    }
    context.checkInvariant(
        faultInjected,
        "transactions fail only on injected faults",
        "rollback without an injected store fault");
    memoryTables.rollback();
    listener.onRollback();
  }

  @Override
  public <T> T read(Function<Tables, T> query) {
    return query.apply(tables);
  }

  @Override
  public void close() {}

  private void injectFailure(String description) {
    context.trace(description);
    faultInjected = true;
    throw new StoreException(description);
  }

  private @Nullable Object executeStatement(Object table, Method method, Object[] args)
      throws Throwable {
    // ClusterTable.unlock releases its lock even if it fails.
    if (!method.getName().equals("unlock")
        && context.shouldInjectFault(scenario.storeFaultRate() / 10)) {
      injectFailure("a statement fails");
    }
    Method implementation = IMPLEMENTATIONS.get(method);
    if (implementation == null) {
      implementation = findImplementation(table, method);
      implementation.setAccessible(true);
      IMPLEMENTATIONS.put(method, implementation);
    }
    try {
      return implementation.invoke(table, args);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Poison.TaskException) {
        context.trace("a task throws");
        faultInjected = true;
      }
      throw e.getCause();
    }
  }

  private Method findImplementation(Object table, Method method) throws NoSuchMethodException {
    try {
      return table.getClass().getDeclaredMethod(method.getName(), method.getParameterTypes());
    } catch (NoSuchMethodException e) {
      context.checkInvariant(false, "the in-memory tables implement each statement", method);
      throw e;
    }
  }

  private static <T> T createProxy(Class<T> type, InvocationHandler handler) {
    InvocationHandler withDefaults =
        (proxy, method, args) ->
            method.isDefault() && method.getReturnType() != ClusterTable.class
                ? InvocationHandler.invokeDefault(proxy, method, args)
                : handler.invoke(proxy, method, args);
    return type.cast(
        Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, withDefaults));
  }
}
