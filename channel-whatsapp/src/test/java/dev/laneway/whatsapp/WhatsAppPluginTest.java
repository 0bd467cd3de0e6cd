package dev.laneway.whatsapp;

import static dev.laneway.fakes.whatsapp.FakeWhatsApp.ACCESS_TOKEN;
import static dev.laneway.fakes.whatsapp.FakeWhatsApp.PHONE_NUMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.fakes.whatsapp.FakeWhatsApp;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.network.NetworkSettings;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class WhatsAppPluginTest {
  @AutoClose private final FakeWhatsApp meta = new FakeWhatsApp();
  private final WhatsAppPlugin plugin = new WhatsAppPlugin();

  @Test
  void diagnose_validToken_reportsNumber() {
    assertThat(plugin.diagnose(WhatsAppConfigs.of(meta), false, NetworkSettings.DEFAULT))
        .containsExactly(
            Finding.ok("Signed in as Example (+1 555-010-0000)"),
            Finding.ok("Subscribed apps: Bot"));
  }

  @Test
  void diagnose_appNotSubscribed_reportsError() {
    meta.unsubscribeApp();

    Finding finding =
        plugin.diagnose(WhatsAppConfigs.of(meta), false, NetworkSettings.DEFAULT).getLast();

    assertThat(finding.level()).isEqualTo(Finding.Level.ERROR);
    assertThat(finding.fix()).contains("subscribed_apps");
  }

  @Test
  void diagnose_invalidToken_reportsErrorWithoutToken() {
    Finding finding = runDiagnosis("expired-token", PHONE_NUMBER_ID);

    assertThat(finding.level()).isEqualTo(Finding.Level.ERROR);
    assertThat(finding.message()).contains("190").doesNotContain("expired-token");
    assertThat(finding.fix()).contains("accessToken");
  }

  @Test
  void diagnose_wrongPhoneNumberId_namesSetting() {
    assertThat(runDiagnosis(ACCESS_TOKEN, "15550100000").fix()).contains("phoneNumberId");
    assertThatThrownBy(() -> runDiagnosis(ACCESS_TOKEN, "+1 555 010 0000"))
        .hasMessageContaining("not the phone number");
  }

  @ParameterizedTest
  @CsvSource({
    "+1 (555) 010-0199, 15550100199",
    "whatsapp:+15550100199, 15550100199",
    "15550100199@s.whatsapp.net, 15550100199",
    "\u202A+1 555\u2011010\u20110199\u202C, 15550100199",
    "US.1349, US.1349",
    "*, *"
  })
  void normalizeSenderId_acceptsCommonFormats(String rawId, String expectedId) {
    assertThat(plugin.normalizeSenderId(rawId)).isEqualTo(expectedId);
  }

  private Finding runDiagnosis(String token, String phoneNumberId) {
    return plugin
        .diagnose(
            WhatsAppConfigs.of(meta.getApiRoot(), token, phoneNumberId),
            false,
            NetworkSettings.DEFAULT)
        .getFirst();
  }
}
