package dev.laneway.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.network.ProxyServer;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class NetworkSettingsTest {
  private static final ProxyServer PROXY = ProxyServer.parseUrl("proxy.test:3128");

  @ParameterizedTest
  @CsvSource({
    "other.test, https://a.test, true",
    "other.test, http://localhost:1, false",
    "other.test, ws://127.8.0.1, false",
    "other.test, https://[::1]:8443, false",
    "*, https://a.test, false",
    "corp.test, wss://A.Corp.test, false",
    ".corp.test, https://corp.test, false",
    "corp.test, https://mycorp.test, true",
    "a.test:8443, https://a.test, true",
    "a.test:443, https://a.test, false",
    "my_host, http://my_host:80, false",
    "10.0.0.0/8, http://10.1.2.3, false",
    "10.0.0.0/8, http://11.1.2.3, true",
    "fd00::/8, http://[fd12::1], false"
  })
  void findProxy_noProxyRule_selectsProxyUnlessMatched(String rule, URI url, boolean expected) {
    var network = new NetworkSettings(PROXY, PROXY, List.of(rule), null, List.of());

    assertThat(network.findProxy(url).isPresent()).isEqualTo(expected);
  }

  @Test
  void parseUrl_encodedCredentials_roundTripsWithoutExposingThem() {
    ProxyServer proxy = ProxyServer.parseUrl("http://corp%5Cada:p@ss+%20%@proxy.test:3128/");

    assertThat(proxy.username()).isEqualTo("corp\\ada");
    assertThat(proxy.password().value()).isEqualTo("p@ss+ %");
    assertThat(proxy)
        .hasToString("proxy.test:3128")
        .isEqualTo(ProxyServer.parseUrl(proxy.toUrl().value()));
  }

  @ParameterizedTest
  @CsvSource({
    "socks5://a:hunter2@b, socks5",
    "http://a:hunter2@b:0, port",
    "http://a:hunter2@b/c, form"
  })
  void parseUrl_invalidUrl_namesCauseWithoutPassword(String url, String expectedMessage) {
    assertThatThrownBy(() -> ProxyServer.parseUrl(url))
        .hasMessageContaining(expectedMessage)
        .hasMessageNotContaining("hunter2");
  }
}
