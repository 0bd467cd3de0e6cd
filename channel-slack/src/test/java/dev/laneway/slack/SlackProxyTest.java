package dev.laneway.slack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.FakeProxy;
import dev.laneway.fakes.slack.FakeSlack;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.network.ProxyServer;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.RecordingContext;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;

final class SlackProxyTest {
  @Test
  void start_proxyAndPrivateCa_tunnelsApiAndWebSocket() throws Exception {
    try (var slack = new FakeSlack();
        var proxy = FakeProxy.start()) {
      var network =
          new NetworkSettings(
              null,
              ProxyServer.parseUrl(proxy.getUrl()),
              List.of(),
              null,
              List.of(proxy.getAuthority()));
      slack.getEvents().setSocketOrigin("wss://socket.test");
      SlackConfig config =
          SlackTestConfigs.createSocketConfig(
              URI.create("https://api.test:" + slack.getPort() + "/api/"),
              FakeSlack.BOT_TOKEN,
              FakeSlack.APP_TOKEN,
              false);

      try (Channel channel =
          new SlackPlugin().create(config, RecordingContext.create().createContext(network))) {
        channel.start();
        Polling.waitUntil("a socket", () -> slack.getEvents().getOpenSocketCount() > 0);
      }

      assertThat(proxy.getRequests()).contains("CONNECT api.test", "CONNECT socket.test");
    }
  }
}
