package dev.laneway.store.api;

import java.util.List;
import java.util.function.Consumer;

/** The connection state and notification stream of a store that several nodes share. */
public interface ClusterConnection {
  /** Returns how many times the write connection, and with it every lock, has been lost. */
  long getConnectionLossCount();

  /**
   * Passes other nodes' notifications to {@code listener}, on a dedicated thread, until the store
   * is closed.
   *
   * @param onListening called after each connect or reconnect, because earlier notifications may
   *     have been missed
   */
  void listen(Consumer<List<ClusterNotification>> listener, Runnable onListening);
}
