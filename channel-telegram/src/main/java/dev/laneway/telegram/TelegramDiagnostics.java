package dev.laneway.telegram;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.network.NetworkSettings;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.telegram.telegrambots.meta.api.methods.GetMe;
import org.telegram.telegrambots.meta.api.methods.updates.GetWebhookInfo;

/**
 * The {@code laneway doctor} checks. They never call {@code getUpdates}, which would terminate a
 * running gateway's poll.
 */
final class TelegramDiagnostics {
  private TelegramDiagnostics() {}

  static List<Finding> runChecks(TelegramConfig config, NetworkSettings network) {
    List<Finding> findings = new ArrayList<>();
    try (BotApiClient api = new BotApiClient(config, network)) {
      JsonNode botUser = api.callMethod(new GetMe());
      findings.add(Finding.ok("the token belongs to @" + botUser.path("username").asText()));
      if (!botUser.path("can_read_all_group_messages").asBoolean()) {
        findings.add(
            Finding.warning(
                "privacy mode is on: in groups the bot receives commands and replies, but no"
                    + " mentions, and none of the other messages that it would use as context",
                "send /setprivacy to @BotFather, choose Disable, and add the bot to its groups"
                    + " again; or make it an administrator there"));
      }
      findings.add(checkUpdateSource(config.webhookUrl(), api.callMethod(new GetWebhookInfo())));
    } catch (BotApiException e) {
      findings.add(Finding.error(e.getMessage(), e.getRemediation()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return findings;
  }

  private static Finding checkUpdateSource(@Nullable URI configuredUrl, JsonNode webhookInfo) {
    String registeredUrl = webhookInfo.path("url").asText();
    if (!registeredUrl.isEmpty() && !registeredUrl.equals(String.valueOf(configuredUrl))) {
      return Finding.warning(
          "another webhook is registered for this bot; the gateway replaces it on start",
          "if another application uses this bot, create a new one for Laneway");
    }
    if (configuredUrl == null) {
      return Finding.ok("messages arrive by long polling");
    }
    if (registeredUrl.isEmpty()) {
      return Finding.warning("the webhook is not registered yet", "start the gateway");
    }
    return WebhookReceiver.findDeliveryError(webhookInfo, Time.system().instant())
        .map(error -> Finding.error(error, WebhookReceiver.REMEDIATION))
        .orElse(Finding.ok("messages arrive at the webhook"));
  }
}
