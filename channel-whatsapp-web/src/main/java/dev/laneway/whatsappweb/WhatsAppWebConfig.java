package dev.laneway.whatsappweb;

import dev.laneway.plugin.config.Setting;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** The keys of {@code channels.whatsappWeb} that are specific to WhatsApp Web. */
public record WhatsAppWebConfig(
    @Setting(
            value = "The path or name of the Node.js executable, version 26 or later.",
            byDefault = "node")
        String nodePath,
    @Setting("The WebSocket URL of a test server that replaces WhatsApp and its media hosts.")
        @Nullable URI webSocketUrl) {

  public WhatsAppWebConfig {
    if (nodePath.isBlank()) {
      throw new IllegalArgumentException("nodePath must not be blank");
    }
    if (webSocketUrl != null && !webSocketUrl.toString().matches("wss?://[^/?#].*")) {
      throw new IllegalArgumentException("webSocketUrl must be a ws:// or wss:// URL");
    }
  }
}
