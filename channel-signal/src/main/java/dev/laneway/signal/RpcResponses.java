package dev.laneway.signal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import java.time.Duration;
import java.util.Optional;

/** Parses signal-cli's JSON-RPC responses, in which a send can fail entirely or per recipient. */
final class RpcResponses {
  private static final int IO_ERROR = -3;
  private static final int UNTRUSTED_KEY = -4;
  private static final int RATE_LIMIT = -5;
  private static final int INVALID_PARAMS = -32602;
  private static final int INTERNAL_ERROR = -32603;
  private static final long DEFAULT_RETRY_AFTER_SECONDS = 60;
  private static final String UNTRUSTED_KEY_MESSAGE =
      "the recipient's safety number has changed; accept it with `signal-cli trust`";

  private RpcResponses() {}

  static JsonNode extractResult(JsonNode response) throws ChannelException {
    JsonNode error = response.path("error");
    JsonNode recipients =
        (error.isObject() ? error.path("data").path("response") : response.path("result"))
            .path("results");
    // A group send succeeds if any recipient received it, because a retry would duplicate it for
    // them.
    if (!recipients.isEmpty() && findByType(recipients, "SUCCESS").isEmpty()) {
      throw classifyRecipientFailure(recipients);
    }
    if (error.isObject()) {
      throw classifyRpcError(error);
    }
    return response.path("result");
  }

  /**
   * An attachment error has the code of a network error, and differs only in the exception name.
   */
  static boolean isAttachmentError(ChannelException error) {
    return error.getMessage().endsWith("(AttachmentInvalidException)");
  }

  private static ChannelException classifyRecipientFailure(JsonNode recipients) {
    Optional<JsonNode> rateLimitResult = findByType(recipients, "RATE_LIMIT_FAILURE");
    if (rateLimitResult.isPresent()) {
      return createRateLimitException(rateLimitResult.get().path("retryAfterSeconds").asLong());
    }
    if (findByType(recipients, "NETWORK_FAILURE").isPresent()) {
      return new ChannelException(new Failure.Uncertain(), "signal-cli could not reach Signal");
    }
    String type = recipients.path(0).path("type").asText();
    return new ChannelException(
        new Failure.Rejected(),
        switch (type) {
          case "IDENTITY_FAILURE" -> UNTRUSTED_KEY_MESSAGE;
          case "UNREGISTERED_FAILURE" -> "the recipient is not registered on Signal";
          default -> "Signal rejected the message: " + type;
        });
  }

  private static ChannelException classifyRpcError(JsonNode error) {
    String message = "signal-cli returned an error: " + error.path("message").asText();
    return switch (error.path("code").asInt()) {
      case RATE_LIMIT -> createRateLimitException(0);
      case UNTRUSTED_KEY -> new ChannelException(new Failure.Rejected(), UNTRUSTED_KEY_MESSAGE);
      case IO_ERROR, INTERNAL_ERROR -> new ChannelException(new Failure.Uncertain(), message);
      // The daemon returns this for an account that it has not loaded, which the operator can
      // correct.
      case INVALID_PARAMS -> new ChannelException(new Failure.Unavailable(), message);
      default -> new ChannelException(new Failure.Rejected(), message);
    };
  }

  private static ChannelException createRateLimitException(long retryAfterSeconds) {
    return new ChannelException(
        new Failure.RateLimited(
            Duration.ofSeconds(
                retryAfterSeconds > 0 ? retryAfterSeconds : DEFAULT_RETRY_AFTER_SECONDS),
            true),
        "Signal is rate limiting this number; if it persists, see `signal-cli"
            + " submitRateLimitChallenge`");
  }

  private static Optional<JsonNode> findByType(JsonNode recipients, String type) {
    return recipients
        .valueStream()
        .filter(recipient -> recipient.path("type").asText().equals(type))
        .findFirst();
  }
}
