package dev.laneway.discord;

import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import net.dv8tion.jda.api.requests.RestRateLimiter;
import net.dv8tion.jda.api.requests.Route.CompiledRoute;
import okhttp3.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Tracks exhausted rate-limit buckets and rejects their calls locally, because each 429 response
 * counts towards a ban of the IP address.
 */
final class RateLimitBuckets {
  private final InstantSource clock;
  private final Map<String, Instant> resetTimes = new ConcurrentHashMap<>();

  private volatile Instant globalResetTime = Instant.EPOCH;

  RateLimitBuckets(InstantSource clock) {
    this.clock = clock;
  }

  /** Rejects the calls of every route for the duration of a global rate limit. */
  void recordFailure(Failure failure) {
    if (failure instanceof Failure.RateLimited limited && limited.wholeAccount()) {
      globalResetTime = clock.instant().plus(limited.retryAfter());
    }
  }

  void requireCapacity(CompiledRoute route) throws ChannelException {
    Duration globalDelay = Duration.between(clock.instant(), globalResetTime);
    // Interaction endpoints are exempt from the global limit.
    if (globalDelay.isPositive() && !route.getBaseRoute().isInteractionBucket()) {
      throw new ChannelException(
          new Failure.RateLimited(globalDelay, true), "Discord's global rate limit is exhausted");
    }
    Instant resetTime = resetTimes.get(getBucketKey(route));
    Duration retryAfter =
        resetTime == null ? Duration.ZERO : Duration.between(clock.instant(), resetTime);
    if (retryAfter.isPositive()) {
      throw new ChannelException(
          new Failure.RateLimited(retryAfter, false),
          "Discord rate limit exhausted for " + route.getBaseRoute());
    }
  }

  void recordResponse(CompiledRoute route, Headers headers) {
    if ("0".equals(headers.get(RestRateLimiter.REMAINING_HEADER))) {
      Instant now = clock.instant();
      resetTimes.values().removeIf(now::isAfter);
      resetTimes.put(
          getBucketKey(route),
          now.plus(parseSeconds(headers.get(RestRateLimiter.RESET_AFTER_HEADER))));
    }
  }

  /**
   * Parses fractional seconds. Returns one second if {@code text} is null or not a number, such as
   * an HTTP date.
   */
  static Duration parseSeconds(@Nullable String text) {
    boolean valid = text != null && text.matches("\\d+(\\.\\d+)?");
    return Duration.ofMillis(valid ? (long) Math.ceil(Double.parseDouble(text) * 1000) : 1000);
  }

  private static String getBucketKey(CompiledRoute route) {
    return route.getBaseRoute() + " " + route.getMajorParameters();
  }
}
