package dev.laneway.whatsappweb;

import com.fasterxml.jackson.databind.JsonNode;

/** A change of a sidecar's connection to WhatsApp. */
sealed interface ConnectionEvent {
  /** WhatsApp offers to link the device. A new code replaces it after 20 to 60 seconds. */
  record QrCode(String content) implements ConnectionEvent {}

  /** The phone accepted the device. WhatsApp then requires a new connection. */
  record Paired() implements ConnectionEvent {}

  record Opened(String selfJid) implements ConnectionEvent {}

  /**
   * The connection or the process ended.
   *
   * @param statusCode Baileys' {@code DisconnectReason}, or 0
   */
  record Closed(int statusCode, String reason) implements ConnectionEvent {
    static final int LOGGED_OUT = 401;
    static final int TEMPORARILY_BANNED = 402;
    static final int FORBIDDEN = 403;
    static final int CLIENT_OUTDATED = 405;
    static final int BANNED = 406;
    static final int REPLACED = 440;
    static final int RESTART_REQUIRED = 515;
  }

  static ConnectionEvent fromJson(JsonNode params) {
    return switch (params.path("state").asText()) {
      case "qr" -> new QrCode(params.path("qr").asText());
      case "paired" -> new Paired();
      case "open" -> new Opened(params.path("self").asText());
      default -> new Closed(params.path("statusCode").asInt(), params.path("reason").asText());
    };
  }
}
