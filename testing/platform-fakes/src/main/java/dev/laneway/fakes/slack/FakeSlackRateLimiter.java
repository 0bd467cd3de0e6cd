package dev.laneway.fakes.slack;

import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * Enforces Slack's rate limits over a sliding window: per conversation for posts, and per workspace
 * for other methods. It grants no burst beyond a method's tier.
 */
final class FakeSlackRateLimiter {
  private static final int POST_BURST_SIZE = 5;
  private static final int DEFAULT_CALLS_PER_MINUTE = 50;
  private static final Map<String, Integer> CALLS_PER_MINUTE =
      Map.of(
          "reactions.remove", 20,
          "chat.startStream", 20,
          "chat.stopStream", 20,
          "chat.appendStream", 100,
          "chat.postEphemeral", 100,
          "users.info", 100,
          "auth.test", 600,
          "agents.sessions.setStatus", 600,
          "assistant.threads.setStatus", 600);

  private final Map<String, Deque<Long>> callTimesMillis = new HashMap<>();

  /** The time at which each conversation's bucket for posts is fully refilled. */
  private final Map<String, Long> refillTimesMillis = new HashMap<>();

  private final InstantSource clock;

  FakeSlackRateLimiter(InstantSource clock) {
    this.clock = clock;
  }

  /** Acquires a permit and returns 0, or returns the seconds until one is available. */
  synchronized long tryAcquire(String method, String chat) {
    long now = clock.millis();
    return Math.ceilDiv(
        method.equals("chat.postMessage") ? acquireForPost(chat, now) : acquireForTier(method, now),
        1000);
  }

  private long acquireForPost(String chat, long now) {
    long refillTimeMillis = Math.max(now, refillTimesMillis.getOrDefault(chat, now)) + 1000;
    long excessMillis = refillTimeMillis - now - POST_BURST_SIZE * 1000L;
    if (excessMillis > 0) {
      return excessMillis;
    }
    refillTimesMillis.put(chat, refillTimeMillis);
    return 0;
  }

  private long acquireForTier(String method, long now) {
    Deque<Long> window = callTimesMillis.computeIfAbsent(method, _ -> new ArrayDeque<>());
    window.removeIf(time -> time <= now - 60_000);
    if (window.size() >= CALLS_PER_MINUTE.getOrDefault(method, DEFAULT_CALLS_PER_MINUTE)) {
      return window.getFirst() + 60_000 - now;
    }
    window.add(now);
    return 0;
  }
}
