package dev.laneway.whatsapp;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.PhoneNumbers;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The WhatsApp channel plugin, which uses the official Cloud API. */
public final class WhatsAppPlugin implements ChannelPlugin<WhatsAppConfig> {
  @Override
  public String id() {
    return "whatsapp";
  }

  @Override
  public Class<WhatsAppConfig> configType() {
    return WhatsAppConfig.class;
  }

  @Override
  public Channel create(WhatsAppConfig config, ChannelContext context) {
    return new WhatsAppChannel(config, context);
  }

  @Override
  public boolean onWithoutConfig(Map<String, String> environment) {
    return Stream.of("WHATSAPP_ACCESS_TOKEN", "WHATSAPP_APP_SECRET")
        .noneMatch(name -> environment.getOrDefault(name, "").isBlank());
  }

  /** Reduces a phone number to its digits. A business-scoped user id is returned unchanged. */
  @Override
  public String normalizeSenderId(String rawId) {
    return PhoneNumbers.normalizeWhatsAppId(rawId);
  }

  @Override
  public List<Finding> diagnose(WhatsAppConfig config, boolean running, NetworkSettings network) {
    return WhatsAppDiagnostics.runChecks(config, network);
  }
}
