package dev.laneway.embedded.provider;

import com.fasterxml.jackson.databind.JsonNode;

/** The model that a response names, which changes when a server swaps it. */
record ServedModel(String name, String fingerprint) {
  static final ServedModel UNKNOWN = new ServedModel("", "");

  static ServedModel parseEvent(JsonNode event) {
    JsonNode response =
        event.has("model") ? event : event.path(event.has("message") ? "message" : "response");
    return new ServedModel(
        response.path("model").asText(""), response.path("system_fingerprint").asText(""));
  }

  ServedModel withoutFingerprint() {
    return new ServedModel(name, "");
  }
}
