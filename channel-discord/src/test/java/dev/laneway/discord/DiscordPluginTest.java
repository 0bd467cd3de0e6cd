package dev.laneway.discord;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.fakes.discord.FakeDiscord;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.network.NetworkSettings;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class DiscordPluginTest {
  private final DiscordPlugin plugin = new DiscordPlugin();

  @ParameterizedTest
  @ValueSource(strings = {"42", " 42 ", "<@42>", "<@!42>", "user:42", "Discord:42"})
  void normalizeSenderId_supportedFormats_returnsId(String senderId) {
    assertThat(plugin.normalizeSenderId(senderId)).isEqualTo("42");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/api", "/api/", "/api/v10", "/api/v10/"})
  void config_prefixedTokenAndApiRootVariants_normalizes(String path) {
    var config =
        new DiscordConfig(
            new Secret("Bot abc\n"),
            URI.create("http://127.0.0.1" + path),
            null,
            true,
            false,
            true);

    assertThat(config.token().value()).isEqualTo("abc");
    assertThat(config.getVersionedApiRoot()).isEqualTo("http://127.0.0.1/api/v10/");
  }

  @Test
  void config_httpGatewayUrl_throwsWithKey() {
    URI httpUrl = URI.create("http://127.0.0.1");

    assertThatThrownBy(
            () -> new DiscordConfig(new Secret("abc"), httpUrl, httpUrl, true, false, true))
        .hasMessageContaining("gatewayUrl");
  }

  @Test
  void onWithoutConfig_tokenInEnvironment_returnsTrue() {
    assertThat(plugin.onWithoutConfig(Map.of("DISCORD_BOT_TOKEN", "abc"))).isTrue();
    assertThat(plugin.onWithoutConfig(Map.of("DISCORD_BOT_TOKEN", ""))).isFalse();
  }

  @Test
  void diagnose_misconfiguredBot_reportsEachErrorWithoutIdentify() {
    try (var discord = new FakeDiscord()) {
      assertThat(
              plugin.diagnose(DiscordFixture.createConfig(discord), false, NetworkSettings.DEFAULT))
          .hasSize(3)
          .allMatch(finding -> finding.level() == Finding.Level.OK);

      discord.setContentIntentEnabled(false);
      discord.setPermissions(68608);
      List<Finding> findings =
          plugin.diagnose(DiscordFixture.createConfig(discord), false, NetworkSettings.DEFAULT);
      assertThat(findings.get(1))
          .isEqualTo(
              Finding.warning(
                  DiscordDiagnostics.INTENT_DISABLED_MESSAGE,
                  DiscordDiagnostics.INTENT_REMEDIATION
                      + " If mentions suffice, set channels.discord.messageContentIntent to"
                      + " false."));
      assertThat(findings.get(2).message()).contains("Attach Files").doesNotContain("History");
      assertThat(findings.get(2).fix()).contains("permissions=274878008384");

      discord.setTokenValid(false);
      assertThat(
              plugin.diagnose(DiscordFixture.createConfig(discord), false, NetworkSettings.DEFAULT))
          .containsExactly(
              Finding.error(
                  DiscordDiagnostics.INVALID_TOKEN_MESSAGE, DiscordApiException.TOKEN_REMEDIATION));
      assertThat(discord.getGateway().getIdentifyCount()).isZero();
    }
  }
}
