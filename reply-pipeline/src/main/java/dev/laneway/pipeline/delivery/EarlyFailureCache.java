package dev.laneway.pipeline.delivery;

import com.github.benmanes.caffeine.cache.Cache;
import dev.laneway.pipeline.limit.LoopCaches;
import dev.laneway.queue.Timers;
import dev.laneway.store.model.AccountId;
import java.time.Duration;
import java.util.Optional;

/** Retains delivery failure reports that arrive before the result of their send is stored. */
final class EarlyFailureCache {
  private static final int MAX_ENTRIES = 1000;
  private static final Duration ENTRY_TTL = Duration.ofHours(1);

  private record Key(AccountId account, String platformId) {}

  private final Cache<Key, String> reasons;

  EarlyFailureCache(Timers timers) {
    this.reasons = LoopCaches.create(timers, MAX_ENTRIES, ENTRY_TTL);
  }

  void put(AccountId account, String platformId, String reason) {
    reasons.put(new Key(account, platformId), reason);
  }

  Optional<String> findReason(AccountId account, String platformId) {
    return Optional.ofNullable(reasons.getIfPresent(new Key(account, platformId)));
  }
}
