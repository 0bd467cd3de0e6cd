package dev.laneway.whatsapp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.PlatformHttp;
import java.time.Duration;
import java.util.stream.Stream;
import okhttp3.Response;

/** Classifies Graph API errors by code, because most have HTTP status 400. */
final class GraphErrors {
  private static final int OUTSIDE_SERVICE_WINDOW = 131047;

  private GraphErrors() {}

  static Failure classifyError(JsonNode error, Response response) {
    Failure statusFailure = PlatformHttp.classifyStatus(response);
    // A 5xx may follow an accepted send, regardless of the error code.
    if (statusFailure instanceof Failure.Uncertain) {
      return statusFailure;
    }
    return switch (error.path("code").asInt(-1)) {
      // The per-recipient rate limit of one message per six seconds.
      case 131056 -> createRateLimitFailure(response, Duration.ofSeconds(6), false);
      // The per-second throughput limit of the business number.
      case 130429 -> createRateLimitFailure(response, Duration.ofSeconds(1), true);
      case 4, 80007 -> createRateLimitFailure(response, Duration.ofMinutes(1), true);
      // An outage, maintenance, or a token that the operator can replace.
      case 0, 2, 190, 131016, 131057, 133004 -> new Failure.Unavailable();
      case 1, 131000 -> new Failure.Uncertain();
      default -> statusFailure;
    };
  }

  /** Describes an error from an API response or a status webhook. */
  static String describeError(JsonNode error) {
    int code = error.path("code").asInt();
    String reason =
        code == OUTSIDE_SERVICE_WINDOW
            ? "more than 24 hours have passed since the user's last message, and WhatsApp rejects"
                + " free-form messages until the user sends another"
            : Stream.of(error.at("/error_data/details"), error.path("message"), error.path("title"))
                .filter(JsonNode::isTextual)
                .map(JsonNode::asText)
                .findFirst()
                .orElse("no reason given");
    return "WhatsApp error " + code + ": " + reason;
  }

  private static Failure createRateLimitFailure(
      Response response, Duration defaultRetryAfter, boolean wholeAccount) {
    return new Failure.RateLimited(
        PlatformHttp.retryAfter(response, defaultRetryAfter), wholeAccount);
  }
}
