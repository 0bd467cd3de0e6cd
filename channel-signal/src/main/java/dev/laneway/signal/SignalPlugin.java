package dev.laneway.signal;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.PhoneNumbers;
import java.util.List;
import java.util.Locale;

/** The Signal channel plugin. */
public final class SignalPlugin implements ChannelPlugin<SignalConfig> {
  @Override
  public String id() {
    return "signal";
  }

  @Override
  public Class<SignalConfig> configType() {
    return SignalConfig.class;
  }

  @Override
  public Channel create(SignalConfig config, ChannelContext context) {
    return new SignalChannel(config, context);
  }

  @Override
  public String normalizeSenderId(String rawId) {
    return PhoneNumbers.compact(
        rawId.strip().toLowerCase(Locale.ROOT).replaceFirst("^(signal:)?(uuid:)?", ""));
  }

  @Override
  public List<Finding> diagnose(SignalConfig config, boolean running, NetworkSettings network) {
    return SignalDiagnostics.runChecks(config, network);
  }
}
