package dev.laneway.whatsappweb;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Recent messages, for deduplication, native replies, encrypted edits and resends. It is
 * thread-safe.
 */
final class MessageCache {
  private static final int MAX_WEIGHT = 2_000_000;
  private static final int ENTRY_OVERHEAD = 200;
  private static final int MAX_CHAT_COUNT = 10_000;

  private record ReceivedMessage(JsonNode content, CompletableFuture<?> stored) {}

  private record SentKey(Jid chat, String id) {}

  private final Cache<MessageKey, ReceivedMessage> receivedMessages =
      createCache(ReceivedMessage::content);
  private final Cache<SentKey, JsonNode> sentMessages = createCache(content -> content);
  private final Cache<Jid, Integer> expirations =
      Caffeine.newBuilder().maximumSize(MAX_CHAT_COUNT).executor(Runnable::run).build();

  private static <K, V> Cache<K, V> createCache(Function<V, JsonNode> contentReader) {
    return Caffeine.newBuilder()
        .maximumWeight(MAX_WEIGHT)
        .weigher((K _, V value) -> contentReader.apply(value).toString().length() + ENTRY_OVERHEAD)
        .executor(Runnable::run)
        .build();
  }

  /** Calls {@code submitter} unless {@code key} is cached, and returns the first call's future. */
  CompletableFuture<?> storeOnce(
      MessageKey key, JsonNode content, Supplier<CompletableFuture<?>> submitter) {
    return receivedMessages.get(key, _ -> new ReceivedMessage(content, submitter.get())).stored();
  }

  Optional<JsonNode> findReceived(MessageKey key) {
    return Optional.ofNullable(receivedMessages.getIfPresent(key)).map(ReceivedMessage::content);
  }

  void putSent(Jid chat, String id, JsonNode content) {
    sentMessages.put(new SentKey(chat, id), content);
  }

  Optional<JsonNode> findSent(Jid chat, String id) {
    return Optional.ofNullable(sentMessages.getIfPresent(new SentKey(chat, id)));
  }

  /** Records the chat's disappearing-message timer; 0 if it has none. */
  void putExpiration(Jid chat, int seconds) {
    expirations.asMap().compute(chat, (_, _) -> seconds > 0 ? seconds : null);
  }

  Optional<Integer> findExpiration(Jid chat) {
    return Optional.ofNullable(expirations.getIfPresent(chat));
  }
}
