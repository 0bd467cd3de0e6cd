package dev.laneway.whatsapp;

import dev.laneway.fakes.whatsapp.FakeWhatsApp;
import dev.laneway.plugin.config.Secret;
import java.net.URI;
import org.jspecify.annotations.Nullable;

final class WhatsAppConfigs {
  static final String WEBHOOK_PATH = "/whatsapp/webhook";
  static final String VERIFY_TOKEN = "chosen words";

  private WhatsAppConfigs() {}

  static WhatsAppConfig of(FakeWhatsApp meta) {
    return create(
        meta.getApiRoot(),
        FakeWhatsApp.ACCESS_TOKEN,
        FakeWhatsApp.PHONE_NUMBER_ID,
        FakeWhatsApp.BUSINESS_ACCOUNT_ID);
  }

  /** Omits the business account, whose routes crabline does not serve. */
  static WhatsAppConfig of(URI apiRoot, String token, String phoneNumberId) {
    return create(apiRoot, token, phoneNumberId, null);
  }

  private static WhatsAppConfig create(
      URI apiRoot, String token, String phoneNumberId, @Nullable String businessAccountId) {
    return new WhatsAppConfig(
        new Secret(token),
        phoneNumberId,
        new Secret(FakeWhatsApp.APP_SECRET),
        new Secret(VERIFY_TOKEN),
        null,
        apiRoot,
        businessAccountId);
  }
}
