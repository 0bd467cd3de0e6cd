package dev.laneway.pipeline.service;

import dev.laneway.pipeline.account.AccountHealth;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.store.model.AccountId;
import java.util.function.Supplier;

/** The start-up, shutdown and channel creation that differ between a single node and a cluster. */
public interface Node {
  /** Starts recovering the work that earlier processes left. */
  void start(Transaction transaction);

  /** Stops taking over work from other nodes. */
  default void drain() {}

  /** Returns the channel that runs on this node for {@code account}. Thread-safe. */
  default Channel createChannel(
      AccountId account, Supplier<Channel> factory, AccountHealth health) {
    return factory.get();
  }
}
