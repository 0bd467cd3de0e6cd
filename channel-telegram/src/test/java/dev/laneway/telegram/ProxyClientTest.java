package dev.laneway.telegram;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.FakeProxy;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.network.ProxyServer;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the shared HTTP client through a TLS-inspecting proxy. */
final class ProxyClientTest extends TelegramFixture {
  private FakeProxy proxy;

  @BeforeEach
  void startProxy() throws IOException {
    proxy = FakeProxy.start();
  }

  @AfterEach
  void closeProxy() throws IOException {
    proxy.close();
  }

  private Finding diagnoseAccount(String origin, String proxyUrl, boolean trustProxy) {
    var network =
        new NetworkSettings(
                null, null, List.of(), null, trustProxy ? List.of(proxy.getAuthority()) : List.of())
            .withProxy(ProxyServer.parseUrl(proxyUrl));
    var config =
        createPollingConfig(FakeTelegram.TOKEN, URI.create(origin + ":" + telegram.getPort()), 30);
    return new TelegramPlugin().diagnose(config, false, network).getFirst();
  }

  @ParameterizedTest
  @ValueSource(strings = {"http://telegram.test", "https://telegram.test"})
  void diagnose_validCredentials_usesProxy(String origin) {
    assertThat(diagnoseAccount(origin, proxy.getUrl(), true).level()).isEqualTo(Finding.Level.OK);
    assertThat(proxy.getRequests()).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"http://telegram.test", "https://telegram.test"})
  void diagnose_wrongCredentials_namesProxy(String origin) {
    assertThat(diagnoseAccount(origin, "a:b@127.0.0.1:" + proxy.getPort(), true).message())
        .contains("cannot connect", "the proxy 127.0.0.1:", "407");
  }

  @Test
  void diagnose_unknownAuthority_namesCaFile() {
    assertThat(diagnoseAccount("https://telegram.test", proxy.getUrl(), false).message())
        .contains("network.caFile");
  }

  @Test
  void diagnose_loopbackHost_bypassesProxy() {
    assertThat(diagnoseAccount("http://127.0.0.1", proxy.getUrl(), true).level())
        .isEqualTo(Finding.Level.OK);
    assertThat(proxy.getRequests()).isEmpty();
  }
}
