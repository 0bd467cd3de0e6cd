package dev.laneway.telegram;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.network.NetworkSettings;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TelegramPluginTest extends TelegramFixture {
  private final TelegramPlugin plugin = new TelegramPlugin();

  @Test
  void diagnose_validBot_passesWithoutPolling() {
    assertThat(plugin.diagnose(createPollingConfig(), true, NetworkSettings.DEFAULT))
        .extracting(Finding::level)
        .containsOnly(Finding.Level.OK);
    assertThat(telegram.getCalls("getUpdates")).isEmpty();
  }

  @Test
  void diagnose_privacyModeAndForeignWebhook_warns() {
    telegram.failNext(
        "getMe",
        _ ->
            FakeTelegram.createOkResponse(
                FakeTelegram.createBotUser().put("can_read_all_group_messages", false)));
    telegram.setWebhook("https://other.example/private-path");

    assertThat(plugin.diagnose(createPollingConfig(), false, NetworkSettings.DEFAULT).toString())
        .contains("/setprivacy", "another webhook")
        .doesNotContain("private-path");
    assertThat(telegram.getCalls("deleteWebhook")).isEmpty();
  }

  @Test
  void diagnose_invalidToken_reportsRemediation() {
    assertThat(
            plugin.diagnose(
                createPollingConfig("1000:old", telegram.url(), 30),
                false,
                NetworkSettings.DEFAULT))
        .singleElement()
        .satisfies(finding -> assertThat(finding.fix()).contains("@BotFather"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"api.example", "https://api.example/bot", "https://api.example/bot1:abc"})
  void config_invalidApiRoot_throwsWithKey(String apiRoot) {
    assertThatThrownBy(() -> createPollingConfig("1:abc", URI.create(apiRoot), 30))
        .hasMessageStartingWith("apiRoot must");
  }

  @ParameterizedTest
  @ValueSource(strings = {"42", "tg:42", " Telegram:42"})
  void normalizeSenderId_prefixed_stripsPrefix(String senderId) {
    assertThat(plugin.normalizeSenderId(senderId)).isEqualTo("42");
  }

  @Test
  void onWithoutConfig_tokenInEnvironment_returnsTrue() {
    assertThat(plugin.onWithoutConfig(Map.of("TELEGRAM_BOT_TOKEN", "1:a"))).isTrue();
    assertThat(plugin.onWithoutConfig(Map.of("TELEGRAM_BOT_TOKEN", ""))).isFalse();
  }
}
