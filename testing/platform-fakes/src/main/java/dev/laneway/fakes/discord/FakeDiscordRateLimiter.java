package dev.laneway.fakes.discord;

import dev.laneway.fakes.FakeResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Enforces Discord's rate limits: 5 calls per 5 seconds for each route and channel, and 50 calls
 * per second globally.
 */
final class FakeDiscordRateLimiter {
  private static final int ROUTE_LIMIT = 5;
  private static final int GLOBAL_LIMIT = 50;

  private record Window(Instant end, int callCount) {}

  private final InstantSource clock;
  private final Map<String, Window> windows = new HashMap<>();

  FakeDiscordRateLimiter(InstantSource clock) {
    this.clock = clock;
  }

  static FakeResponse createRateLimitResponse(Duration retryAfter, boolean global) {
    double seconds = retryAfter.toMillis() / 1000.0;
    return FakeResponse.ofJson(
            429,
            Map.of(
                "message", "You are being rate limited.", "retry_after", seconds, "global", global))
        .withHeader("Retry-After", Long.toString((long) Math.ceil(seconds)));
  }

  /**
   * Records a call against {@code bucket} and executes it, or returns a 429 response if a limit is
   * exceeded.
   */
  FakeResponse executeWithinLimit(String bucket, Supplier<FakeResponse> call) {
    Instant now = clock.instant();
    Window globalWindow = recordCall("global", now, Duration.ofSeconds(1));
    if (globalWindow.callCount() > GLOBAL_LIMIT) {
      return createRateLimitResponse(Duration.between(now, globalWindow.end()), true);
    }
    Window routeWindow = recordCall(bucket, now, Duration.ofSeconds(5));
    Duration resetAfter = Duration.between(now, routeWindow.end());
    return (routeWindow.callCount() > ROUTE_LIMIT
            ? createRateLimitResponse(resetAfter, false)
            : call.get())
        .withHeader(
            "X-RateLimit-Remaining",
            Integer.toString(Math.max(0, ROUTE_LIMIT - routeWindow.callCount())))
        .withHeader("X-RateLimit-Reset-After", Double.toString(resetAfter.toMillis() / 1000.0));
  }

  private synchronized Window recordCall(String bucket, Instant now, Duration duration) {
    return windows.merge(
        bucket,
        new Window(now.plus(duration), 1),
        (current, next) ->
            now.isBefore(current.end())
                ? new Window(current.end(), current.callCount() + 1)
                : next);
  }
}
