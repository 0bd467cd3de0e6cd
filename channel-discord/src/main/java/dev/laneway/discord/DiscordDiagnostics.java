package dev.laneway.discord;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.network.NetworkSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import net.dv8tion.jda.api.Permission;
import net.dv8tion.jda.api.requests.Route;

/**
 * The {@code laneway doctor} checks. They use only the REST API, so they consume no Identify quota.
 */
final class DiscordDiagnostics {
  static final String INVALID_TOKEN_MESSAGE = "Discord rejected the bot token";
  static final String INTENT_DISABLED_MESSAGE =
      "the bot's Message Content intent is off, so it can read only direct messages and mentions";
  static final String INTENT_REMEDIATION =
      "Turn on Message Content Intent on the Bot page of Discord's Developer Portal.";

  /** The application flags GATEWAY_MESSAGE_CONTENT and GATEWAY_MESSAGE_CONTENT_LIMITED. */
  private static final long MESSAGE_CONTENT_FLAGS = 1L << 18 | 1L << 19;

  private static final List<Permission> REQUIRED_PERMISSIONS =
      List.of(
          Permission.VIEW_CHANNEL,
          Permission.MESSAGE_SEND,
          Permission.MESSAGE_SEND_IN_THREADS,
          Permission.MESSAGE_HISTORY,
          Permission.MESSAGE_ATTACH_FILES,
          Permission.MESSAGE_ADD_REACTION);

  private DiscordDiagnostics() {}

  static boolean hasMessageContentIntent(JsonNode application) {
    return (application.path("flags").asLong() & MESSAGE_CONTENT_FLAGS) != 0;
  }

  static List<Finding> runChecks(DiscordConfig config, NetworkSettings network) {
    List<Finding> findings = new ArrayList<>();
    try (var rest = new DiscordRestClient(config, network, Time.system())) {
      String username = rest.callRoute(Route.Self.GET_SELF.compile()).path("username").asText();
      findings.add(Finding.ok("Discord accepts the token of " + username));
      JsonNode application = rest.callRoute(Route.Applications.GET_BOT_APPLICATION.compile());
      if (config.messageContentIntent()) {
        findings.add(
            hasMessageContentIntent(application)
                ? Finding.ok("the Message Content intent is on")
                : Finding.warning(
                    INTENT_DISABLED_MESSAGE,
                    INTENT_REMEDIATION
                        + " If mentions suffice, set channels.discord.messageContentIntent to"
                        + " false."));
      }
      List<Permission> required = new ArrayList<>(REQUIRED_PERMISSIONS);
      if (config.autoThread()) {
        required.add(Permission.CREATE_PUBLIC_THREADS);
      }
      if (application.hasNonNull("interactions_endpoint_url")) {
        findings.add(
            Finding.warning(
                "slash commands go to the application's Interactions Endpoint URL",
                "Clear it on the General Information page of Discord's Developer Portal."));
      }
      String inviteUrl =
          "https://discord.com/oauth2/authorize?client_id=%s&scope=bot+applications.commands&permissions=%d"
              .formatted(application.path("id").asText(), Permission.getRaw(required));
      JsonNode guilds = rest.callRoute(Route.Self.GET_GUILDS.compile());
      if (guilds.isEmpty()) {
        findings.add(
            Finding.warning(
                "the bot is not a member of any server, so users cannot message it",
                "Invite it: " + inviteUrl));
      }
      guilds.forEach(guild -> findings.add(checkPermissions(guild, required, inviteUrl)));
    } catch (ChannelException e) {
      findings.add(
          DiscordApiException.isInvalidToken(e)
              ? Finding.error(INVALID_TOKEN_MESSAGE, DiscordApiException.TOKEN_REMEDIATION)
              : Finding.error(
                  e.getMessage(), "Check the network, and channels.discord.apiRoot if it is set."));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return findings;
  }

  private static Finding checkPermissions(
      JsonNode guild, List<Permission> required, String inviteUrl) {
    Set<Permission> granted = Permission.getPermissions(guild.path("permissions").asLong());
    String missing =
        required.stream()
            .filter(permission ->
                !granted.contains(permission) && !granted.contains(Permission.ADMINISTRATOR))
            .map(Permission::getName)
            .collect(joining(", "));
    String guildLabel =
        "in " + guild.path("name").asText() + " (" + guild.path("id").asText() + ")";
    return missing.isEmpty()
        ? Finding.ok("the bot has the required permissions " + guildLabel)
        : Finding.warning(
            guildLabel + " the bot lacks: " + missing,
            "Grant them to its role, or invite it again: " + inviteUrl);
  }
}
