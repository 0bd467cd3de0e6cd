package dev.laneway.plugin;

/** A handle that cancels a subscription or registration. {@link #close} is idempotent. */
@FunctionalInterface
public interface Registration extends AutoCloseable {
  @Override
  void close();
}
