package dev.laneway.pipeline.simulation;

import dev.laneway.store.api.ClusterConnection;
import dev.laneway.store.api.ClusterNotification;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.api.Tables;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One node's connections to the shared store. The write connection can be lost between transactions
 * or during a commit. Notifications arrive in order after a delay, and are lost while the listener
 * reconnects.
 */
final class SimulatedConnection implements Store, Store.WriteTransaction, ClusterConnection {
  private final SimulationContext context;
  private final MemoryStore store;
  private final MemoryCluster cluster;
  private final int lossesPerMille;
  private final Runnable onLoss;
  private Consumer<List<ClusterNotification>> listener = _ -> {};
  private Runnable onListening = () -> {};
  private boolean listening;
  private long lastDeliveryMillis;
  private long lossCount;

  /** True from the loss of the write connection until the node detects it. */
  private boolean lost;

  /** Creates a connection. {@code onLoss} is called when the server releases its locks. */
  SimulatedConnection(
      SimulationContext context,
      Scenario scenario,
      MemoryStore store,
      MemoryCluster cluster,
      Runnable onLoss) {
    this.context = context;
    this.store = store;
    this.cluster = cluster;
    this.lossesPerMille = scenario.storeFaultRate() / 10;
    this.onLoss = onLoss;
  }

  void dropWriteConnection() {
    context.trace("a write connection is lost");
    lost = true;
    cluster.releaseLocks(this);
    onLoss.run();
  }

  void dropListener() {
    if (listening) {
      context.trace("notifications are lost");
      listening = false;
      context.schedule(context.pickOne(250, 1500), this::startListening);
    }
  }

  private void startListening() {
    listening = true;
    onListening.run();
  }

  void deliverNotifications(List<ClusterNotification> notifications) {
    if (listening) {
      int delayMillis = context.shouldInjectFault(30) ? 700 : context.pickOne(0, 1, 10);
      lastDeliveryMillis = Math.max(lastDeliveryMillis, context.now() + delayMillis);
      context.schedule(lastDeliveryMillis - context.now(), () -> listener.accept(notifications));
    }
  }

  /** Returns true if the connection that had {@code expectedLossCount} still holds its locks. */
  boolean holdsLocks(long expectedLossCount) {
    return !lost && lossCount == expectedLossCount;
  }

  @Override
  public WriteTransaction begin() {
    if (lost) {
      throw detectLoss();
    }
    store.begin();
    cluster.onBegin(this);
    return this;
  }

  private StoreException detectLoss() {
    lost = false;
    lossCount++;
    return new StoreException("the connection was lost");
  }

  @Override
  public Tables tables() {
    return store.tables();
  }

  @Override
  public void commit() {
    if (context.shouldInjectFault(lossesPerMille)) {
      store.commitWithoutResponse();
      dropWriteConnection();
      throw detectLoss();
    }
    store.commit();
  }

  @Override
  public void rollback() {
    store.rollback();
  }

  @Override
  public <T> T read(Function<Tables, T> query) {
    return store.read(query);
  }

  @Override
  public Optional<ClusterConnection> clusterConnection() {
    return Optional.of(this);
  }

  @Override
  public long getConnectionLossCount() {
    return lossCount;
  }

  @Override
  public void listen(Consumer<List<ClusterNotification>> listener, Runnable onListening) {
    this.listener = listener;
    this.onListening = onListening;
    cluster.addConnection(this);
    context.schedule(context.pickOne(0, 50), this::startListening);
  }

  @Override
  public void close() {
    cluster.removeConnection(this);
  }
}
