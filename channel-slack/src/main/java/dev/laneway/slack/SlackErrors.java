package dev.laneway.slack;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Maps Slack's error codes to a {@link Failure} and a remediation. */
final class SlackErrors {
  private static final Set<String> INVALID_TOKEN_CODES =
      Set.of(
          "invalid_auth",
          "not_authed",
          "token_revoked",
          "token_expired",
          "account_inactive",
          "not_allowed_token_type");

  private SlackErrors() {}

  /** An {@code ok: false} response, used as the cause of a {@link ChannelException}. */
  static final class SlackApiException extends Exception {
    SlackApiException(String code) {
      super(code, null, false, false);
    }
  }

  static ChannelException createException(
      String method, String code, @Nullable String neededScope) {
    String remediation =
        switch (code) {
          case "missing_scope" ->
              "; add the scope %s and reinstall the app"
                  .formatted(requireNonNullElse(neededScope, "that it needs"));
          case "not_in_channel", "channel_not_found" -> "; invite the bot to the conversation";
          default -> "";
        };
    return new ChannelException(
        classifyErrorCode(code),
        "Slack rejected " + method + ": " + code + remediation,
        new SlackApiException(code));
  }

  /** Returns Slack's error code, or an empty string if {@code exception} has another cause. */
  static String getErrorCode(ChannelException exception) {
    return exception.getCause() instanceof SlackApiException apiException
        ? requireNonNullElse(apiException.getMessage(), "")
        : "";
  }

  /** Returns true if the error concerns one conversation or thread, not the app. */
  static boolean isLocalToChat(ChannelException exception) {
    return getErrorCode(exception).matches(".*(channel|thread|archived).*");
  }

  static boolean isInvalidToken(ChannelException exception) {
    return INVALID_TOKEN_CODES.contains(getErrorCode(exception));
  }

  private static Failure classifyErrorCode(String code) {
    return switch (code) {
      case "ratelimited", "rate_limited" -> new Failure.RateLimited(Duration.ofSeconds(1), false);
      // Slack documents that these operations may have partially succeeded.
      case "internal_error", "fatal_error" -> new Failure.Uncertain();
      case "streaming_state_conflict",
          "service_unavailable",
          "request_timeout",
          "team_added_to_org" ->
          new Failure.Unavailable();
      case "message_not_found" -> new Failure.MessageGone();
      default ->
          INVALID_TOKEN_CODES.contains(code) ? new Failure.Unavailable() : new Failure.Rejected();
    };
  }
}
