package dev.laneway.app.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.FakeProxy;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class CorporateNetworkTest {
  @Test
  void gateway_proxyVariableAndChannelProxy_routesEachThroughItsProxy(@TempDir Path home)
      throws Exception {
    try (var defaultProxy = FakeProxy.start();
        var channelProxy = FakeProxy.start();
        var fixture =
            new GatewayFixture(
                home,
                (gateway, url) ->
                    gateway.withModel(url.replace("http://127.0.0.1", "https://model.test")))) {
      fixture
          .gateway
          .withEnvironmentVariable("HTTPS_PROXY", defaultProxy.getUrl())
          .withEnvironmentVariable("NO_PROXY", "telegram.test")
          .configure(
              "{network: {caFile: '%s'}, channels: {telegram: {proxy: '%s', apiRoot: 'http://telegram.test:%d'}}}"
                  .formatted(
                      defaultProxy.writeCaFile(home),
                      channelProxy.getUrl(),
                      fixture.telegram.getPort()))
          .start();

      fixture.sendTelegramMessage(1, "hello");
      fixture.awaitSentText(1, "hello");

      assertThat(defaultProxy.getRequests()).containsOnly("CONNECT model.test");
      assertThat(channelProxy.getRequests()).containsOnly("POST telegram.test");
    }
  }
}
