package dev.laneway.discord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InteractionIds;
import dev.laneway.plugin.channel.InteractionOutlet;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.support.PlatformHttp;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import net.dv8tion.jda.api.entities.Message;
import net.dv8tion.jda.api.requests.ErrorResponse;
import net.dv8tion.jda.api.requests.Route;
import net.dv8tion.jda.api.requests.restaction.interactions.InteractionCallbackAction.ResponseType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Acknowledges interactions and replies to them with ephemeral messages. Without a valid token, as
 * after a restart, a reply is sent as a direct message. Thread-safe.
 */
final class DiscordInteractions implements InteractionOutlet {
  private static final Logger log = LoggerFactory.getLogger(DiscordInteractions.class);
  private static final Duration TOKEN_LIFETIME = Duration.ofMinutes(15);
  private static final int EPHEMERAL = Message.MessageFlag.EPHEMERAL.getValue();

  private final DiscordRestClient rest;
  private final DiscordPosts posts;
  private final InstantSource clock;

  /** In order of expiry. Guarded by {@code this}. */
  private final SequencedMap<String, ReplyPath> pathsByMessageId = new LinkedHashMap<>();

  DiscordInteractions(DiscordRestClient rest, InstantSource clock) {
    this.rest = rest;
    this.posts = new DiscordPosts(rest);
    this.clock = clock;
  }

  static boolean isOnEphemeralMessage(JsonNode interaction) {
    return (interaction.at("/message/flags").asInt() & EPHEMERAL) != 0;
  }

  /** Returns the reply path of {@code interaction}, whose inbound message has {@code messageId}. */
  synchronized ReplyPath registerInteraction(String messageId, JsonNode interaction) {
    removeExpired();
    return pathsByMessageId.computeIfAbsent(messageId, _ -> new ReplyPath(interaction));
  }

  private synchronized Optional<ReplyPath> findPath(String messageId) {
    removeExpired();
    return Optional.ofNullable(pathsByMessageId.get(messageId));
  }

  private void removeExpired() {
    while (!pathsByMessageId.isEmpty()
        && !pathsByMessageId.firstEntry().getValue().expiresAt.isAfter(clock.instant())) {
      pathsByMessageId.pollFirstEntry();
    }
  }

  @Override
  public void sendPrivateReply(
      String interactionId, Envelope envelope, Chunk chunk, List<Button> buttons)
      throws ChannelException, InterruptedException {
    Optional<ReplyPath> path = findPath(interactionId);
    try {
      if (path.isPresent()) {
        path.get().sendReply(DiscordButtons.createPayload(chunk, buttons));
        return;
      }
    } catch (ChannelException e) {
      if (!(e.failure() instanceof Failure.Rejected
          || e.failure() instanceof Failure.MessageGone)) {
        throw e;
      }
      log.debug(
          "Discord rejected an interaction's reply; sending a direct message: {}", e.getMessage());
    }
    String userId = InteractionIds.findSenderId(interactionId).orElseThrow();
    JsonNode privateChat =
        rest.callRoute(
            Route.Self.CREATE_PRIVATE_CHANNEL.compile(),
            PlatformHttp.json(Map.of("recipient_id", userId)));
    posts.createMessage(
        new Envelope(
            Address.of(privateChat.path("id").asText()),
            null,
            envelope.idempotencyKey(),
            envelope.repeat()),
        DiscordButtons.createPayload(chunk, buttons));
  }

  /** One interaction's token. Its calls are serialized, because a reply can precede the receipt. */
  final class ReplyPath {
    private final String id;
    private final String applicationId;
    private final String token;
    private final boolean isCommand;
    private final Instant expiresAt = clock.instant().plus(TOKEN_LIFETIME);
    private boolean acknowledged;
    private boolean replied;

    private ReplyPath(JsonNode interaction) {
      id = interaction.path("id").asText();
      applicationId = interaction.path("application_id").asText();
      token = interaction.path("token").asText();
      isCommand = SlashCommands.isCommand(interaction);
    }

    /**
     * Acknowledges the stored interaction, which Discord shows as failed after three seconds. A
     * command that may get no reply of its own gets a receipt, to end the loading state.
     */
    synchronized void confirmReceipt(Receipt receipt) throws InterruptedException {
      boolean hasReply =
          receipt instanceof Receipt.Recorded(var status) && !status.notice().isEmpty();
      try {
        deferResponse();
        if (isCommand && !hasReply && !replied) {
          editOriginal(
              DiscordPosts.createPayload(
                  receipt instanceof Receipt.TurnedAway
                      ? "You cannot use this bot here yet."
                      : "Received."));
        }
      } catch (ChannelException e) {
        log.info("Could not acknowledge an interaction: {}", e.getMessage());
      }
    }

    /** The first reply replaces the loading state, the receipt or the pressed ephemeral message. */
    private synchronized void sendReply(ObjectNode message)
        throws ChannelException, InterruptedException {
      deferResponse();
      if (replied) {
        message.put("flags", message.path("flags").asInt() | EPHEMERAL);
        rest.callRoute(
            Route.Interactions.CREATE_FOLLOWUP.compile(applicationId, token),
            PlatformHttp.json(message));
      } else {
        editOriginal(message);
        replied = true;
      }
    }

    private void editOriginal(ObjectNode message) throws ChannelException, InterruptedException {
      rest.callRoute(
          Route.Interactions.EDIT_FOLLOWUP.compile(applicationId, token, "@original"),
          PlatformHttp.json(message));
    }

    private void deferResponse() throws ChannelException, InterruptedException {
      if (acknowledged) {
        return;
      }
      Map<String, ?> response =
          isCommand
              ? Map.of(
                  "type",
                  ResponseType.DEFERRED_CHANNEL_MESSAGE_WITH_SOURCE.getRaw(),
                  "data",
                  Map.of("flags", EPHEMERAL))
              : Map.of("type", ResponseType.DEFERRED_MESSAGE_UPDATE.getRaw());
      try {
        rest.callRoute(Route.Interactions.CALLBACK.compile(id, token), PlatformHttp.json(response));
      } catch (ChannelException e) {
        if (!DiscordApiException.hasErrorCode(e, ErrorResponse.INTERACTION_ALREADY_ACKNOWLEDGED)) {
          throw e;
        }
      }
      acknowledged = true;
    }
  }
}
