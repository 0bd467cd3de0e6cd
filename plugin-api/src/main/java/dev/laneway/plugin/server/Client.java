package dev.laneway.plugin.server;

/** An authenticated WebSocket connection. It is thread-safe. */
public interface Client {
  /** Returns the identity shared by all connections of one user or device. */
  String id();

  String name();

  boolean has(Scope scope);

  /** Returns true if the client declared {@code capability} in its handshake. */
  boolean declares(String capability);

  /**
   * Sends {@code event} with a record or map as its {@code payload}. A slow consumer is
   * disconnected.
   */
  void emit(String event, Object payload);

  /**
   * Sends {@code event}, in order with this client's other frames.
   *
   * @param isUrgent false if nobody is waiting for it, so that the server can write to other
   *     clients first
   */
  default void emitShared(SharedEvent event, boolean isUrgent) {
    emit(event.getName(), event.getPayload());
  }

  /** Calls {@code listener} when the connection closes, or immediately if it is already closed. */
  void onClose(Runnable listener);
}
