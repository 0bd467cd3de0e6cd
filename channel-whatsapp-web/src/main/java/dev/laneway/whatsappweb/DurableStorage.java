package dev.laneway.whatsappweb;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Serves the sidecar of a running channel from the gateway's inbox and state. */
final class DurableStorage implements SidecarStorage {
  private final DeviceState deviceState;
  private final InboundHandler inboundHandler;
  private final MessageCache cache;

  /** Completes when every submitted message is stored. Guarded by {@code this}. */
  private CompletableFuture<?> earlierMessages = CompletableFuture.allOf();

  DurableStorage(DeviceState deviceState, InboundHandler inboundHandler, MessageCache cache) {
    this.deviceState = deviceState;
    this.inboundHandler = inboundHandler;
    this.cache = cache;
  }

  @Override
  public Map<String, String> readValues(List<String> names) {
    Map<String, String> values = new HashMap<>();
    names.forEach(name -> deviceState.readValue(name).ifPresent(value -> values.put(name, value)));
    return values;
  }

  @Override
  public synchronized CompletableFuture<?> writeValues(Map<String, String> entries) {
    return deviceState.writeValues(entries, earlierMessages);
  }

  @Override
  public synchronized CompletableFuture<?> storeMessage(JsonNode event) {
    CompletableFuture<?> stored = inboundHandler.handleMessage(event);
    earlierMessages = CompletableFuture.allOf(earlierMessages, stored);
    return stored;
  }

  @Override
  public Optional<JsonNode> findMessage(JsonNode key) {
    if (!key.path("fromMe").asBoolean()) {
      return MessageKey.fromJson(key).flatMap(cache::findReceived);
    }
    // The requester of a resend chooses the id, so the message must belong to the requester's chat.
    Jid chat = Jid.parse(key.path("remoteJid").asText());
    String id = key.path("id").asText();
    return cache
        .findSent(chat, id)
        .or(() ->
            deviceState.findAlternateJid(chat).flatMap(alternate -> cache.findSent(alternate, id)));
  }
}
