package dev.laneway.whatsapp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.ConnectionProblem;
import java.util.ArrayList;
import java.util.List;

/** Checks the access token and the business number's quality rating. */
final class WhatsAppDiagnostics {
  private WhatsAppDiagnostics() {}

  static List<Finding> runChecks(WhatsAppConfig config, NetworkSettings network) {
    try (GraphApi api = new GraphApi(config, network)) {
      JsonNode number = api.fetchPhoneNumber();
      Finding authenticated =
          Finding.ok(
              "Signed in as %s (%s)"
                  .formatted(
                      number.path("verified_name").asText(),
                      number.path("display_phone_number").asText()));
      String quality = number.path("quality_rating").asText();
      List<Finding> findings = new ArrayList<>(List.of(authenticated));
      if (quality.equals("RED") || quality.equals("YELLOW")) {
        findings.add(
            Finding.warning(
                "Meta rates the number's quality " + quality + ", and may restrict it",
                "See the reasons in WhatsApp Manager."));
      }
      String businessAccountId = config.businessAccountId();
      if (businessAccountId != null) {
        findings.add(checkSubscription(api, businessAccountId));
      }
      return List.copyOf(findings);
    } catch (ConnectionProblem problem) {
      return List.of(Finding.error(problem.getMessage(), problem.getRemediation()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return List.of();
    }
  }

  private static Finding checkSubscription(GraphApi api, String businessAccountId)
      throws InterruptedException {
    try {
      List<String> appNames = api.fetchSubscribedApps(businessAccountId).findValuesAsText("name");
      return appNames.isEmpty()
          ? Finding.error(
              "no app is subscribed to the business account, so Meta sends no webhooks",
              "Send POST /"
                  + businessAccountId
                  + "/subscribed_apps to the Graph API with the access token.")
          : Finding.ok("Subscribed apps: " + String.join(", ", appNames));
    } catch (ChannelException e) {
      return Finding.error(
          e.getMessage(),
          "Check channels.whatsapp.businessAccountId, and that accessToken has"
              + " whatsapp_business_management.");
    }
  }
}
