package dev.laneway.discord;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.FakeProxy;
import dev.laneway.fakes.discord.FakeDiscord;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.network.ProxyServer;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.RecordingContext;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;

final class DiscordProxyTest {
  @Test
  void start_proxyAndPrivateCa_tunnelsRestAndWebSocket() throws Exception {
    try (var discord = new FakeDiscord();
        var proxy = FakeProxy.start()) {
      var network =
          new NetworkSettings(
              null,
              ProxyServer.parseUrl(proxy.getUrl()),
              List.of(),
              null,
              List.of(proxy.getAuthority()));
      var config =
          new DiscordConfig(
              new Secret(FakeDiscord.TOKEN),
              URI.create("https://api.test:" + discord.getPort() + "/api"),
              URI.create("wss://gateway.test:" + discord.getGateway().getUrl().getPort()),
              true,
              false,
              true);

      try (Channel channel =
          new DiscordPlugin().create(config, RecordingContext.create().createContext(network))) {
        channel.start();
        Polling.waitUntil("a session", discord.getGateway()::hasLiveSession);
      }

      assertThat(proxy.getRequests()).contains("CONNECT api.test", "CONNECT gateway.test");
    }
  }
}
