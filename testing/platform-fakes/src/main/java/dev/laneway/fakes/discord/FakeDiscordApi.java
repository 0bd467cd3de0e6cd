package dev.laneway.fakes.discord;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Implements the REST routes that the channel calls. Faults and rate limits are applied by the
 * caller.
 */
final class FakeDiscordApi {
  private static final long MESSAGE_CONTENT_LIMITED = 1 << 19;
  private static final long DEFAULT_PERMISSIONS = 274_878_008_384L;

  final Queue<String> reactions = new ConcurrentLinkedQueue<>();
  final FakeDiscordInteractions interactions;
  volatile JsonNode commands = Json.tree(List.of());
  volatile boolean contentIntentEnabled = true;
  volatile long permissions = DEFAULT_PERMISSIONS;
  volatile int identifyQuota = 1000;

  private final FakeDiscordState state;
  private final FakeDiscordGateway gateway;
  private final FakeDiscordMessages messages;

  FakeDiscordApi(FakeDiscordState state, FakeDiscordGateway gateway, FakeDiscordMessages messages) {
    this.state = state;
    this.gateway = gateway;
    this.messages = messages;
    this.interactions = new FakeDiscordInteractions(state, gateway);
  }

  /**
   * Returns the response body, or null for a 204 response.
   *
   * @param route the HTTP method and path, with {@code #} in the position of each id
   */
  @Nullable Object handleRoute(String route, List<String> path, FakeRequest request)
      throws DiscordApiError {
    return switch (route) {
      case "GET users/@me" ->
          FakeDiscordState.createUser(FakeDiscord.BOT)
              .put("verified", true)
              .put("mfa_enabled", false);
      case "GET users/@me/guilds" ->
          List.of(
              Map.of(
                  "id",
                  FakeDiscord.GUILD,
                  "name",
                  "Team",
                  "permissions",
                  Long.toString(permissions)));
      case "GET oauth2/applications/@me" ->
          Map.of(
              "id",
              FakeDiscord.APPLICATION,
              "flags",
              contentIntentEnabled ? MESSAGE_CONTENT_LIMITED : 0);
      case "GET gateway/bot" ->
          Map.of(
              "url",
              gateway.getUrl().toString(),
              "shards",
              gateway.requiredShardCount,
              "session_start_limit",
              Map.of(
                  "total",
                  1000,
                  "remaining",
                  identifyQuota - gateway.getIdentifyCount(),
                  "reset_after",
                  14_400_000));
      case "GET guilds/#/members/#" -> state.getMember(path.get(3));
      case "GET channels/#" -> state.getAccessibleChannel(path.get(1)).toJson();
      case "GET channels/#/messages/#" -> state.getMessage(path.get(1), path.get(3));
      case "GET channels/#/messages" -> state.getHistory(path.get(1), request.query());
      case "POST channels/#/messages" -> messages.createMessage(path.get(1), request);
      case "PATCH channels/#/messages/#" ->
          messages.editMessage(path.get(1), path.get(3), request.json());
      case "POST webhooks/#/#" -> interactions.storeReply(path.get(2), request.json(), false);
      case "PATCH webhooks/#/#/messages/@original" ->
          interactions.storeReply(path.get(2), request.json(), true);
      case "POST users/@me/channels" ->
          state.addPrivateChannel(request.json().path("recipient_id").asText()).toJson();
      case "POST channels/#/messages/#/threads" ->
          createThread(path.get(1), path.get(3), request.json());
      case "GET guilds/#/roles" -> state.getGuild().get("roles");
      case "GET guilds/#/channels" -> state.getGuild().get("channels");
      case "GET guilds/#/threads/active" -> Map.of("threads", state.getGuild().get("threads"));
      case "PUT applications/#/commands" -> registerCommands(path.get(1), request.json());
      default -> {
        handleNoContentRoute(route, path, request);
        yield null;
      }
    };
  }

  private void handleNoContentRoute(String route, List<String> path, FakeRequest request)
      throws DiscordApiError {
    if (route.equals("POST channels/#/typing")) {
      state.getAccessibleChannel(path.get(1));
    } else if (route.equals("DELETE channels/#/messages/#")) {
      messages.deleteMessage(path.get(1), path.get(3));
    } else if (route.matches("PUT channels/#/messages/#/reactions/[^/\\w%]+/@me")) {
      state.getMessage(path.get(1), path.get(3));
      reactions.add(path.get(3) + " " + path.get(5));
    } else if (route.equals("POST interactions/#/#/callback")) {
      interactions.acceptCallback(path.get(2), request.json());
    } else {
      throw DiscordApiError.invalidFormBody("unknown route " + route);
    }
  }

  private JsonNode createThread(String channel, String messageId, JsonNode body)
      throws DiscordApiError {
    state.getMessage(channel, messageId);
    String name = body.path("name").asText();
    if (name.isBlank() || name.length() > 100) {
      throw DiscordApiError.invalidFormBody("name must have 1 to 100 characters");
    }
    if (state.hasChannel(messageId)) {
      throw new DiscordApiError(400, 160004, "A thread has already been created for this message");
    }
    FakeDiscordState.StoredChannel thread = state.addThread(messageId, channel);
    thread.name = name;
    thread.ownerId = FakeDiscord.BOT;
    gateway.dispatchEvent("THREAD_CREATE", thread.toJson());
    return thread.toJson();
  }

  private JsonNode registerCommands(String application, JsonNode commandList)
      throws DiscordApiError {
    if (!application.equals(FakeDiscord.APPLICATION)) {
      throw DiscordApiError.invalidFormBody("unknown application id " + application);
    }
    Set<String> names = new HashSet<>();
    for (JsonNode command : commandList) {
      validateNameAndDescription(command);
      if (!names.add(command.path("name").asText())) {
        throw DiscordApiError.invalidFormBody("duplicate command name " + command.path("name"));
      }
      for (JsonNode option : command.path("options")) {
        validateNameAndDescription(option);
      }
    }
    commands = commandList;
    return commandList;
  }

  private static void validateNameAndDescription(JsonNode commandOrOption) throws DiscordApiError {
    if (!commandOrOption.path("name").asText().matches("[-_a-z0-9]{1,32}")
        || !commandOrOption.path("description").asText().matches(".{1,100}")) {
      throw DiscordApiError.invalidFormBody("invalid name or description in " + commandOrOption);
    }
  }
}
