package dev.laneway.pipeline.limit;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.laneway.queue.Timers;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Creates bounded caches for the writer thread. They use no other thread and no system clock. */
public final class LoopCaches {
  private LoopCaches() {}

  /**
   * Creates a cache of at most {@code maxSize} entries.
   *
   * @param idleTimeout how long an entry is retained after its last access, measured by {@code
   *     timers}
   */
  public static <K, V> Cache<K, V> create(Timers timers, int maxSize, Duration idleTimeout) {
    return Caffeine.newBuilder()
        .maximumSize(maxSize)
        .expireAfterAccess(idleTimeout)
        .ticker(() -> TimeUnit.MILLISECONDS.toNanos(timers.now()))
        .executor(Runnable::run)
        .build();
  }
}
