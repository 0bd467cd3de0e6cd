package dev.laneway.pipeline.outage;

import dev.laneway.pipeline.api.ProviderStatus;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.Time;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** This node's circuit breakers, by provider and model. Thread-safe. */
public final class CircuitBreakers {
  private final TransactionLoop loop;
  private final Time time;
  private final Map<String, CircuitBreaker> breakersByProvider = new ConcurrentHashMap<>();

  public CircuitBreakers(TransactionLoop loop, Time time) {
    this.loop = loop;
    this.time = time;
  }

  /** Returns the providers whose latest calls have failed, in order of name. */
  public List<ProviderStatus> listFailing() {
    return breakersByProvider.values().stream()
        .flatMap(breaker -> breaker.findFailingStatus().stream())
        .sorted(Comparator.comparing(ProviderStatus::provider))
        .toList();
  }

  /**
   * Discards every breaker, which resumes the suspended runs. A provider that still fails opens a
   * new one.
   */
  public void discardAll() {
    breakersByProvider.clear();
  }

  /**
   * Returns the admission of {@code sessionKey} by {@code breaker}. A discarded breaker is closed.
   */
  CircuitBreaker.Admission getAdmission(CircuitBreaker breaker, String sessionKey) {
    return breakersByProvider.containsValue(breaker)
        ? breaker.getAdmission(sessionKey)
        : CircuitBreaker.Admission.CLOSED;
  }

  CircuitBreaker getBreaker(String provider) {
    return breakersByProvider.computeIfAbsent(
        provider, _ -> new CircuitBreaker(provider, loop.timers(), time));
  }
}
