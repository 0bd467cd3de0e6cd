package dev.laneway.server;

import dev.laneway.plugin.Time;
import dev.laneway.server.auth.Authenticator;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** The state that all connections of one server share. */
record ServerContext(
    ServerLimits limits,
    RpcCodec codec,
    EndpointRegistry endpoints,
    OriginValidator originValidator,
    Authenticator authenticator,
    ConnectionRegistry connections,
    FlushPacer flushPacer,
    AtomicLong inboundBytes,
    AtomicLong outboundBytes,
    Time time,
    String version) {

  /** Runs the blocking {@code task} on a virtual thread. */
  static <T> CompletableFuture<T> callOffEventLoop(Callable<T> task) {
    var result = new CompletableFuture<T>();
    Thread.startVirtualThread(() -> {
      try {
        result.complete(task.call());
      } catch (Exception e) {
        result.completeExceptionally(e);
      }
    });
    return result;
  }
}
