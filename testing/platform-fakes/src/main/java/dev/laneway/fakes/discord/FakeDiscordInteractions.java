package dev.laneway.fakes.discord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Implements interactions: one callback each, then the original response and follow-up messages.
 */
final class FakeDiscordInteractions {
  private static final int EPHEMERAL = 64;
  private static final int DEFERRED_MESSAGE = 5;
  private static final int DEFERRED_UPDATE = 6;

  /** {@code originalId} is the ephemeral message that {@code @original} refers to. */
  private record OpenInteraction(
      String channel,
      String user,
      String originalId,
      boolean isCommand,
      CompletableFuture<JsonNode> response) {}

  private final Map<String, OpenInteraction> interactionsByToken = new ConcurrentHashMap<>();
  private final Map<String, Map<String, FakeDiscord.SentMessage>> ephemeralMessagesByUser =
      new HashMap<>();
  private final FakeDiscordState state;
  private final FakeDiscordGateway gateway;

  FakeDiscordInteractions(FakeDiscordState state, FakeDiscordGateway gateway) {
    this.state = state;
    this.gateway = gateway;
  }

  /** Dispatches a command, or a press if {@code message} is not null. */
  FakeDiscord.Interaction dispatchInteraction(
      String channel, String user, ObjectNode data, @Nullable JsonNode message) {
    var interaction = new FakeDiscord.Interaction(state.allocateId(), new CompletableFuture<>());
    // The token is numeric so that its routes have one name.
    String token = interaction.id();
    String originalId = message == null ? state.allocateId() : message.path("id").asText();
    interactionsByToken.put(
        token,
        new OpenInteraction(channel, user, originalId, message == null, interaction.response()));
    FakeDiscordState.StoredChannel chat = state.getChannel(channel);
    ObjectNode event =
        chat.toEventPayload(Json.createObject())
            .put("id", interaction.id())
            .put("type", message == null ? 2 : 3)
            .put("application_id", FakeDiscord.APPLICATION)
            .put("token", token);
    event.set("data", data);
    event.set("channel", chat.toJson());
    event.putObject("authorizing_integration_owners");
    if (message != null) {
      event.set("message", message);
    }
    ObjectNode userJson = FakeDiscordState.createUser(user);
    if (event.has("guild_id")) {
      event.put("context", 0).putObject("guild").put("id", FakeDiscord.GUILD);
      event.set("member", state.getMember(user).put("permissions", "0").set("user", userJson));
    } else {
      event.put("context", 1).set("user", userJson);
      event.withObjectProperty("channel").putArray("recipients").add(userJson);
    }
    gateway.dispatchEvent("INTERACTION_CREATE", event);
    return interaction;
  }

  void acceptCallback(String token, JsonNode response) throws DiscordApiError {
    OpenInteraction interaction = interactionsByToken.get(token);
    if (interaction == null) {
      throw new DiscordApiError(404, 10062, "Unknown interaction");
    }
    boolean valid =
        interaction.isCommand()
            ? response.path("type").asInt() == DEFERRED_MESSAGE
                && response.at("/data/flags").asInt() == EPHEMERAL
            : response.path("type").asInt() == DEFERRED_UPDATE;
    if (!valid) {
      throw DiscordApiError.invalidFormBody(
          "the callback is public or has the wrong type: " + response);
    }
    if (!interaction.response().complete(response)) {
      throw new DiscordApiError(400, 40060, "Interaction has already been acknowledged.");
    }
  }

  /**
   * Replaces the original response if {@code isOriginal} is true, and otherwise adds a follow-up.
   */
  synchronized JsonNode storeReply(String token, JsonNode body, boolean isOriginal)
      throws DiscordApiError {
    OpenInteraction interaction = interactionsByToken.get(token);
    if (interaction == null || !interaction.response().isDone()) {
      throw new DiscordApiError(404, 10015, "Unknown Webhook");
    }
    if (!isOriginal && (body.path("flags").asInt() & EPHEMERAL) == 0) {
      throw DiscordApiError.invalidFormBody("a follow-up must be ephemeral");
    }
    String id = isOriginal ? interaction.originalId() : state.allocateId();
    String content = FakeDiscordMessages.validateContent(body, false);
    ephemeralMessagesByUser
        .computeIfAbsent(interaction.user(), _ -> new LinkedHashMap<>())
        .put(
            id,
            new FakeDiscord.SentMessage(
                id,
                interaction.channel(),
                content,
                null,
                null,
                FakeDiscordMessages.listButtons(body)));
    return Json.createObject().put("id", id);
  }

  synchronized List<FakeDiscord.SentMessage> getEphemeralMessages(String user) {
    return List.copyOf(ephemeralMessagesByUser.getOrDefault(user, Map.of()).values());
  }
}
