package dev.laneway.discord;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.PlatformHttp;
import net.dv8tion.jda.api.requests.ErrorResponse;
import net.dv8tion.jda.api.requests.RestRateLimiter;
import okhttp3.Response;

/** An error response from Discord's REST API. */
final class DiscordApiException extends Exception {
  static final String TOKEN_REMEDIATION =
      "Reset the token on the Bot page of Discord's Developer Portal, and put it in "
          + DiscordConfig.TOKEN_ENV
          + " or channels.discord.token.";

  private static final int UNAUTHORIZED = 401;

  private final int status;
  private final int code;

  private DiscordApiException(int status, int code) {
    super("HTTP " + status + (code == 0 ? "" : ", code " + code));
    this.status = status;
    this.code = code;
  }

  static ChannelException toChannelException(Response response, JsonNode body) {
    var apiException = new DiscordApiException(response.code(), body.path("code").asInt());
    String message =
        "Discord request failed: %s (%s)%s"
            .formatted(
                body.path("message").asText(response.message()),
                apiException.getMessage(),
                apiException.getRemediation());
    return new ChannelException(
        apiException.classifyResponse(response, body), message, apiException);
  }

  static boolean isInvalidToken(ChannelException e) {
    return e.getCause() instanceof DiscordApiException apiException
        && apiException.status == UNAUTHORIZED;
  }

  static boolean hasErrorCode(ChannelException e, ErrorResponse error) {
    return e.getCause() instanceof DiscordApiException apiException
        && apiException.code == error.getCode();
  }

  private Failure classifyResponse(Response response, JsonNode body) {
    return switch (PlatformHttp.classifyStatus(response)) {
      // A 429 without a JSON body comes from Cloudflare and applies to the IP address.
      case Failure.RateLimited _ ->
          new Failure.RateLimited(
              RateLimitBuckets.parseSeconds(
                  body.path("retry_after")
                      .asText(response.header(RestRateLimiter.RETRY_AFTER_HEADER))),
              body.path("global").asBoolean(body.isMissingNode()));
      case Failure.Rejected _ when code == ErrorResponse.UNKNOWN_MESSAGE.getCode() ->
          new Failure.MessageGone();
      case Failure failure -> failure;
    };
  }

  private String getRemediation() {
    return switch (ErrorResponse.fromCode(code)) {
      case MISSING_ACCESS -> ". The bot needs View Channel there.";
      case MISSING_PERMISSIONS ->
          ". The bot needs Send Messages, Send Messages in Threads, Attach Files and Add"
              + " Reactions, and for autoThread also Create Public Threads.";
      case CANNOT_SEND_TO_USER -> ". The user has blocked the bot, or shares no server with it.";
      default -> status == UNAUTHORIZED ? ". " + TOKEN_REMEDIATION : "";
    };
  }
}
