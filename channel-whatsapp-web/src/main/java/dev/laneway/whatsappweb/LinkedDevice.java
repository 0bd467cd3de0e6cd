package dev.laneway.whatsappweb;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.support.Json;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/**
 * The result of a login. It is one entry of the channel's state, so that it replaces the previous
 * device atomically, on whichever node serves the account.
 *
 * @param values the sidecar's credentials and keys, by name
 * @param messages the message events that arrived during the login
 */
record LinkedDevice(Map<String, String> values, List<JsonNode> messages) {
  static LinkedDevice parseJson(String json) throws JsonProcessingException {
    return Json.MAPPER.readValue(json, LinkedDevice.class);
  }

  String toJson() {
    return new String(Json.bytes(this), StandardCharsets.UTF_8);
  }
}
