package dev.laneway.runtime.lifecycle;

/**
 * A part of the gateway outside the pipeline, such as a group of admin methods. Implementations are
 * multibound singletons. They start in binding order and close in reverse.
 */
public interface GatewayComponent extends AutoCloseable {
  /** Registers routes and methods. Called before the server accepts connections. */
  default void registerEndpoints() {}

  /** Starts background work. Called after the pipeline has begun to recover unfinished messages. */
  default void start() {}

  /** Called after a reload has published a new configuration snapshot. Must be idempotent. */
  default void onConfigReloaded() {}

  /** Stops background work. The pipeline and the store are still open. */
  @Override
  default void close() {}

  /** Called after {@link #close}, once the active runs have ended or the drain has timed out. */
  default void onPipelineDrained() {}
}
