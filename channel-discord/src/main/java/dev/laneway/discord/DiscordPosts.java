package dev.laneway.discord;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.support.Json;
import dev.laneway.support.PlatformHttp;
import java.util.function.Function;
import net.dv8tion.jda.api.entities.Message;
import net.dv8tion.jda.api.requests.ErrorResponse;
import net.dv8tion.jda.api.requests.Route;
import okhttp3.RequestBody;

/**
 * Builds and creates messages. A thread is a channel in Discord's API, so each request needs one
 * channel id.
 */
record DiscordPosts(DiscordRestClient rest) {
  private static final DiscordMarkup MARKUP = new DiscordMarkup();

  /**
   * Returns a message payload that disables mentions and link previews. Every send and edit must
   * use it, because Discord enables both by default.
   */
  static ObjectNode createPayload(String content) {
    ObjectNode message = Json.MAPPER.createObjectNode().put("content", content);
    message.putObject("allowed_mentions").putArray("parse");
    return message.put("flags", Message.MessageFlag.EMBEDS_SUPPRESSED.getValue());
  }

  static ObjectNode createPayload(Chunk chunk) {
    return createPayload(MARKUP.textOf(chunk));
  }

  static String getChannelId(Address address) {
    return requireNonNullElse(address.thread(), address.chat());
  }

  /** Returns false for the id of a slash command or a press. */
  static boolean isMessageId(String id) {
    return id.chars().allMatch(Character::isDigit);
  }

  String createMessage(Envelope envelope, ObjectNode message)
      throws ChannelException, InterruptedException {
    return createMessage(envelope, message, PlatformHttp::json);
  }

  String createMessage(
      Envelope envelope, ObjectNode message, Function<ObjectNode, RequestBody> encoder)
      throws ChannelException, InterruptedException {
    Route.CompiledRoute route =
        Route.Messages.SEND_MESSAGE.compile(getChannelId(envelope.address()));
    message.put("nonce", envelope.idempotencyKey()).put("enforce_nonce", true);
    String replyTo = envelope.replyTo();
    // The message on which a thread was opened is in the parent channel, out of a reply's reach.
    if (replyTo != null && isMessageId(replyTo) && !replyTo.equals(envelope.address().thread())) {
      message
          .putObject("message_reference")
          .put("message_id", replyTo)
          .put("fail_if_not_exists", false);
    }
    try {
      return rest.callRoute(route, encoder.apply(message)).path("id").asText();
    } catch (ChannelException e) {
      if (!DiscordApiException.hasErrorCode(
          e, ErrorResponse.REPLY_FAILED_MISSING_MESSAGE_HISTORY_PERM)) {
        throw e;
      }
      message.remove("message_reference");
      return rest.callRoute(route, encoder.apply(message)).path("id").asText();
    }
  }

  void editMessage(Address address, String messageId, ObjectNode message)
      throws ChannelException, InterruptedException {
    rest.callRoute(
        Route.Messages.EDIT_MESSAGE.compile(getChannelId(address), messageId),
        PlatformHttp.json(message));
  }
}
