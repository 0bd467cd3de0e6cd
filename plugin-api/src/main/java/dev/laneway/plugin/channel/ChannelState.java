package dev.laneway.plugin.channel;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The durable key-value store of one account, for data such as cursors. Include the bot's id in any
 * key that must become invalid when the token changes.
 */
public interface ChannelState {
  /** Returns the value of {@code key}. This call blocks. */
  Optional<String> get(String key);

  /** Returns all entries whose key starts with {@code prefix}. This call blocks. */
  Map<String, String> withPrefix(String prefix);

  /** Stores {@code value}. The write commits no earlier than preceding {@link Inbox} calls. */
  CompletableFuture<Void> put(String key, String value);

  CompletableFuture<Void> remove(String key);

  /**
   * Atomically removes and returns the value of {@code key}. Among concurrent callers on all nodes,
   * only one receives it.
   */
  CompletableFuture<Optional<String>> take(String key);
}
