package dev.laneway.whatsappweb;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Serves a sidecar's requests. Each future completes when the write is committed. */
interface SidecarStorage {
  /** Returns the stored values of {@code names}. This call may block. */
  Map<String, String> readValues(List<String> names);

  /**
   * Stores {@code entries} after every message of an earlier {@link #storeMessage} call.
   *
   * @param entries the values by name; an empty string removes the name
   */
  CompletableFuture<?> writeValues(Map<String, String> entries);

  /** Stores the sidecar's {@code MessageEvent}, which may repeat an earlier one. */
  CompletableFuture<?> storeMessage(JsonNode event);

  /**
   * Returns the content of a recent message, to resend it or to decrypt its edit. This call may
   * block.
   *
   * @param key Baileys' {@code WAMessageKey}
   */
  default Optional<JsonNode> findMessage(JsonNode key) {
    return Optional.empty();
  }
}
