package org.example.irc;

import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.testkit.Place;
import dev.laneway.testkit.PlatformDriver;
import dev.laneway.testkit.Routes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** Two users and the bot on a real server. Each driver has its own nicknames and channel. */
final class IrcDriver implements PlatformDriver<IrcPlugin.Config> {
  final String botNick;
  final String channel;
  final IrcUser ann;
  private final IrcUser bob;
  private final FaultProxy proxy;
  private final Routes routes = new Routes();

  IrcDriver(Ngircd server) throws IOException {
    String suffix = UUID.randomUUID().toString().substring(0, 6);
    botNick = "Bot" + suffix;
    channel = "#Room" + suffix;
    ann = IrcUser.connect(server.port(), "Ann" + suffix, channel);
    bob = IrcUser.connect(server.port(), "Bob" + suffix, channel);
    proxy = FaultProxy.start(server.port());
  }

  @Override
  public ChannelPlugin<IrcPlugin.Config> plugin() {
    return new IrcPlugin();
  }

  @Override
  public IrcPlugin.Config config() {
    return IrcUser.createConfig(proxy.getPort(), false, botNick, channel);
  }

  @Override
  public Endpoints endpoints() {
    return routes;
  }

  @Override
  public Posted say(Place chat, String text) {
    getUser(chat).sendMessage(botNick, text.replaceFirst("^/", "!"));
    // IRC neither acknowledges nor redelivers.
    return new Posted(() -> true, () -> {});
  }

  @Override
  public void postInGroup(String text, boolean addressed) {
    ann.sendMessage(channel, addressed ? botNick + ": " + text : text);
  }

  @Override
  public List<String> shown(Place chat) {
    return getUser(chat).listTexts(false);
  }

  private IrcUser getUser(Place chat) {
    return chat == Place.ANN ? ann : bob;
  }

  @Override
  public List<String> violations() {
    return List.of();
  }

  @Override
  public void rateLimitNextSend(Duration retryAfter) {
    proxy.nextFault.set(FaultProxy.Fault.RATE_LIMIT);
  }

  @Override
  public void hangUpOnNextSend() {
    proxy.nextFault.set(FaultProxy.Fault.DISCONNECT);
  }

  @Override
  public void close() {
    try (ann;
        bob) {
      proxy.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
