package dev.laneway.whatsapp;

import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import dev.laneway.support.ConfigChecks;
import dev.laneway.support.Webhooks;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** The WhatsApp-specific keys of {@code channels.whatsapp}, for one business number. */
public record WhatsAppConfig(
    @Setting(
            value =
                "A system user's access token. For an ordinary account, as in OpenClaw, use"
                    + " channels.whatsappWeb instead.",
            env = "WHATSAPP_ACCESS_TOKEN")
        Secret accessToken,
    @Setting(
            value = "The id that Meta gave the business number; not the number itself.",
            env = "WHATSAPP_PHONE_NUMBER_ID")
        String phoneNumberId,
    @Setting(value = "The Meta app's secret, which signs webhooks.", env = "WHATSAPP_APP_SECRET")
        Secret appSecret,
    @Setting(
            value = "A secret of your choice, also entered at Meta with the webhook's URL.",
            env = "WHATSAPP_VERIFY_TOKEN")
        Secret verifyToken,
    @Setting("The webhook's path: /whatsapp/webhook, or /whatsapp/<account>/webhook if not set.")
        @Nullable String webhookPath,
    @Setting(
            value = "The base URL of the Graph API, including the version.",
            byDefault = "https://graph.facebook.com/v25.0")
        URI apiRoot,
    @Setting(
            "The WhatsApp Business Account's id, with which doctor checks the webhook"
                + " subscription.")
        @Nullable String businessAccountId) {

  public WhatsAppConfig {
    accessToken = ConfigChecks.token(accessToken, "accessToken");
    appSecret = ConfigChecks.token(appSecret, "appSecret");
    verifyToken = new Secret(verifyToken.value().strip());
    if (verifyToken.value().isEmpty()) {
      throw new IllegalArgumentException("verifyToken is missing");
    }
    phoneNumberId = phoneNumberId.strip();
    if (!phoneNumberId.matches("\\d+")) {
      throw new IllegalArgumentException(
          "phoneNumberId must be the digits shown as \"Phone number ID\" on the app's API Setup"
              + " page, not the phone number");
    }
    if (businessAccountId != null && !businessAccountId.matches("\\d+")) {
      throw new IllegalArgumentException("businessAccountId must consist of digits");
    }
    ConfigChecks.path(webhookPath, "webhookPath");
    ConfigChecks.webUrl(apiRoot, "apiRoot");
  }

  String resolveWebhookPath(String account) {
    return Webhooks.path(webhookPath, "whatsapp", account, "webhook");
  }
}
