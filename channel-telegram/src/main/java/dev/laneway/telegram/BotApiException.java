package dev.laneway.telegram;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.ConnectionProblem;
import dev.laneway.support.NetworkFailures;
import dev.laneway.support.PlatformHttp;
import java.time.Duration;
import java.util.Locale;
import okhttp3.Response;

/** A failed Bot API call. */
final class BotApiException extends Exception {
  private final int status;
  private final transient Failure failure;

  private BotApiException(int status, Failure failure, String message) {
    super(message);
    this.status = status;
    this.failure = failure;
  }

  /** Creates an exception for an HTTP error response from Telegram or a proxy. */
  static BotApiException fromErrorResponse(Response response, JsonNode body) {
    String description = body.path("description").asText(response.message());
    return new BotApiException(
        response.code(),
        classifyResponse(response, description.toLowerCase(Locale.ROOT), body.path("parameters")),
        "Telegram returned HTTP " + response.code() + ": " + description);
  }

  static BotApiException fromNetworkError(Throwable cause) {
    ChannelException classified = NetworkFailures.classify("Telegram", cause);
    return new BotApiException(0, classified.failure(), classified.getMessage());
  }

  /** Creates an exception for a request that failed the SDK's validation and was not sent. */
  static BotApiException fromValidationError(Throwable cause) {
    return new BotApiException(
        0, new Failure.Rejected(), "invalid Bot API request: " + cause.getMessage());
  }

  private static Failure classifyResponse(
      Response response, String description, JsonNode parameters) {
    if (parameters.hasNonNull("migrate_to_chat_id")) {
      return new Failure.ChatMoved(parameters.path("migrate_to_chat_id").asText());
    }
    return switch (PlatformHttp.classifyStatus(response)) {
      case Failure.RateLimited _ when parameters.has("retry_after") ->
          new Failure.RateLimited(
              Duration.ofSeconds(parameters.path("retry_after").asLong(1)), false);
      case Failure.Rejected _ when response.code() == 400 -> classifyBadRequest(description);
      // The token is part of the URL path, so a malformed one causes 404 instead of 401.
      case Failure.Rejected _ when response.code() == 404 -> new Failure.Unavailable();
      case Failure failure -> failure;
    };
  }

  /**
   * Classifies a 400 response by {@code description}, because Telegram has no error codes for these
   * cases.
   */
  private static Failure classifyBadRequest(String description) {
    // getFile reports transient download failures as 400.
    if (description.contains("temporarily unavailable")) {
      return new Failure.Unavailable();
    }
    if (description.contains("entit") || description.contains("too long")) {
      return new Failure.BadFormat();
    }
    if (description.matches(".*message to \\w+ not found.*")
        || description.contains("can't be edited")) {
      return new Failure.MessageGone();
    }
    return new Failure.Rejected();
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  /** Returns the HTTP status, or 0 if no response was received. */
  int getStatus() {
    return status;
  }

  Failure getFailure() {
    return failure;
  }

  boolean messageContains(String substring) {
    return getMessage().contains(substring);
  }

  /** Returns the operator action that resolves this error, or an empty string if there is none. */
  String getRemediation() {
    return switch (status) {
      case 0 -> "check the network, and channels.telegram.apiRoot if it is set";
      case 401 ->
          "get the bot's token from @BotFather with /token, and set it as TELEGRAM_BOT_TOKEN or"
              + " channels.telegram.botToken";
      case 404 ->
          "check that the token looks like 123456:ABC-def, and channels.telegram.apiRoot if it is"
              + " set";
      case 409 ->
          "stop the other process that uses this token, such as a second gateway, or revoke the"
              + " token with @BotFather";
      case 400 -> messageContains("webhook") ? WebhookReceiver.REMEDIATION : "";
      default -> "";
    };
  }

  ChannelException toChannelException() {
    return new ChannelException(failure, getMessage());
  }

  /** Like {@link #toChannelException()}, for a request that carried {@code body}. */
  ChannelException toChannelException(MessageBody body) {
    return new ChannelException(
        rejectsFormat(body) ? new Failure.BadFormat() : failure, getMessage());
  }

  /**
   * Returns true if the request may succeed with plain text instead of {@code body}. The errors of
   * rich messages are undocumented, and an older Bot API server answers 404.
   */
  boolean rejectsFormat(MessageBody body) {
    return failure instanceof Failure.BadFormat
        || (body instanceof MessageBody.Rich
            && (status == 404 || (status == 400 && failure instanceof Failure.Rejected)));
  }

  ConnectionProblem toConnectionProblem() {
    return new ConnectionProblem(
        getMessage(),
        getRemediation(),
        failure instanceof Failure.RateLimited limited ? limited.retryAfter() : Duration.ZERO);
  }
}
