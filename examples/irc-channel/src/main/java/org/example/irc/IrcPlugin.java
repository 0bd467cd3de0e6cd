package org.example.irc;

import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Connects a bot to one IRC network per account. */
public final class IrcPlugin implements ChannelPlugin<IrcPlugin.Config> {
  /** The keys of {@code channels.irc}. */
  public record Config(
      @Setting("The server's host name.") String host,
      @Setting(value = "The server's port.", byDefault = "6697", min = 1, max = 65535) int port,
      @Setting(value = "Whether the connection uses TLS.", byDefault = "true") boolean tls,
      @Setting("The bot's nickname.") String nick,
      @Setting(value = "The server's password.", env = "IRC_PASSWORD") @Nullable Secret password,
      @Setting("The IRC channels to join, such as #help.") List<String> join,
      @Setting(value = "The interval between lines after a burst of 4.", byDefault = "1s")
          Duration sendInterval) {

    public Config {
      if (!nick.matches("[A-Za-z\\[\\]\\\\`_^{|}][\\w\\[\\]\\\\`^{|}-]{0,29}")) {
        throw new IllegalArgumentException("nick must be an IRC nickname of up to 30 characters");
      }
      if (!join.stream().allMatch(name -> IrcLine.isChannel(name) && IrcLine.isTarget(name))) {
        throw new IllegalArgumentException("each entry of join must be a name such as #help");
      }
      if (password != null && password.value().chars().anyMatch(Character::isISOControl)) {
        throw new IllegalArgumentException("password must not contain control characters");
      }
      if (sendInterval.toMillis() < 1) {
        throw new IllegalArgumentException("sendInterval must be at least 1ms");
      }
    }
  }

  @Override
  public String id() {
    return "irc";
  }

  @Override
  public Class<Config> configType() {
    return Config.class;
  }

  @Override
  public Channel create(Config config, ChannelContext context) {
    return new IrcChannel(config, context);
  }

  @Override
  public String normalizeSenderId(String configuredId) {
    return IrcLine.foldCase(configuredId);
  }
}
