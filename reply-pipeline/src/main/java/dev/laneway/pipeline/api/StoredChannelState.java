package dev.laneway.pipeline.api;

import dev.laneway.plugin.channel.ChannelState;
import dev.laneway.store.api.Store;
import dev.laneway.store.model.AccountId;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A {@link ChannelState} backed by one scope of the key-value table. */
public final class StoredChannelState implements ChannelState {
  private final String scope;
  private final Store store;
  private final TransactionLoop loop;

  public StoredChannelState(String scope, Store store, TransactionLoop loop) {
    this.scope = scope;
    this.store = store;
    this.loop = loop;
  }

  /** Returns the scope of the state of {@code account}'s channel. */
  public static String getScope(AccountId account) {
    return "channel/" + account;
  }

  @Override
  public Optional<String> get(String key) {
    return store.read(tables -> tables.keyValues().get(scope, key));
  }

  @Override
  public Map<String, String> withPrefix(String prefix) {
    return store.read(tables -> tables.keyValues().listWithPrefix(scope, prefix));
  }

  @Override
  public CompletableFuture<Void> put(String key, String value) {
    return loop.run(transaction -> transaction.tables().keyValues().put(scope, key, value));
  }

  @Override
  public CompletableFuture<Void> remove(String key) {
    return loop.run(transaction -> transaction.tables().keyValues().remove(scope, key));
  }

  @Override
  public CompletableFuture<Optional<String>> take(String key) {
    return loop.call(transaction -> {
      transaction.tables().acquireTransactionLock(scope);
      Optional<String> value = transaction.tables().keyValues().get(scope, key);
      transaction.tables().keyValues().remove(scope, key);
      return value;
    });
  }
}
