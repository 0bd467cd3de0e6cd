package dev.laneway.slack;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.ConnectionProblem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The {@code laneway doctor} checks of tokens and scopes. They open no socket, which would consume
 * a running gateway's events.
 */
final class SlackDiagnostics {
  private static final List<String> REQUIRED_SCOPES = List.of("chat:write", "im:history");

  /** The manifest's optional scopes, by the feature that requires them. */
  private static final Map<String, List<String>> SCOPES_BY_FEATURE =
      new TreeMap<>(
          Map.of(
              "receive mentions",
              List.of("app_mentions:read"),
              "receive or backfill channel messages",
              List.of("channels:history", "groups:history", "mpim:history"),
              "discover conversations created while disconnected",
              List.of("channels:read", "groups:read", "im:read", "mpim:read"),
              "show Slack's Stop button",
              List.of("assistant:write"),
              "receive /laneway",
              List.of("commands"),
              "read files",
              List.of("files:read"),
              "send files",
              List.of("files:write"),
              "show a typing indicator",
              List.of("reactions:write"),
              "resolve user names",
              List.of("users:read")));

  private SlackDiagnostics() {}

  static List<Finding> runChecks(SlackConfig config, NetworkSettings network) {
    List<Finding> findings = new ArrayList<>();
    try (SlackApiClient api = new SlackApiClient(config, network)) {
      SlackApiClient.ApiResponse<SlackBotIdentity> response = SlackConnection.verifyBotToken(api);
      SlackBotIdentity bot = response.value();
      findings.add(
          bot.botId() == null
              ? Finding.error(
                  "botToken is a user token, not a bot token",
                  "Use the Bot User OAuth Token, which starts with xoxb-.")
              : Finding.ok("Signed in to " + bot.team() + " as @" + bot.user()));
      findings.addAll(checkScopes(response.scopes()));
      if (config.mode() == SlackConfig.Mode.SOCKET) {
        SocketModeReceiver.fetchSocketUrl(api.withToken(requireNonNull(config.appToken())));
        findings.add(Finding.ok("The app-level token can open a socket"));
      }
    } catch (ConnectionProblem problem) {
      findings.add(Finding.error(problem.getMessage(), problem.getRemediation()));
    } catch (ChannelException e) {
      findings.add(Finding.error(e.getMessage(), "Check the network and channels.slack.apiRoot."));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return findings;
  }

  private static List<Finding> checkScopes(@Nullable String header) {
    if (header == null) {
      return List.of(
          Finding.warning(
              "Slack did not list the token's scopes", "Compare them with the app manifest."));
    }
    List<String> granted = List.of(header.split("\\s*,\\s*"));
    List<Finding> findings = new ArrayList<>();
    describeMissingScopes(REQUIRED_SCOPES, granted)
        .ifPresent(remediation ->
            findings.add(Finding.error("The bot cannot answer messages", remediation)));
    SCOPES_BY_FEATURE.forEach((feature, required) ->
        describeMissingScopes(required, granted)
            .ifPresent(remediation ->
                findings.add(Finding.warning("The bot cannot " + feature, remediation))));
    return findings.isEmpty() ? List.of(Finding.ok("The bot has every scope it needs")) : findings;
  }

  private static Optional<String> describeMissingScopes(
      List<String> required, List<String> granted) {
    return required.stream()
        .filter(scope -> !granted.contains(scope))
        .reduce((scopes, next) -> scopes + ", " + next)
        .map(scopes -> "Add " + scopes + " under OAuth & Permissions, and reinstall the app.");
  }
}
