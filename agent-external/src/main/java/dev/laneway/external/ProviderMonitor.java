package dev.laneway.external;

import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import java.time.Duration;

/** Reports the progress of one run's turns to the provider's circuit breaker. */
final class ProviderMonitor {
  private static final String UNAVAILABLE_NOTICE = "the agent's model provider is unavailable";

  private final ProviderCall call;
  private boolean receivedOutput;

  ProviderMonitor(ProviderCall call) {
    this.call = call;
  }

  static ProviderUnavailableException createUnavailableException(String detail) {
    return new ProviderUnavailableException(UNAVAILABLE_NOTICE, detail);
  }

  boolean hasReceivedOutput() {
    return receivedOutput;
  }

  void reportOutput() {
    if (!receivedOutput) {
      receivedOutput = true;
      call.reportSuccess();
    }
  }

  /** Reports {@code failure}, and returns the exception that suspends or fails the run. */
  AgentException reportFailure(TurnFailure failure) {
    if (failure.kind() == TurnFailure.Kind.TRANSIENT) {
      call.reportTransientFailure(failure.detail(), Duration.ZERO);
      return createUnavailableException(failure.detail());
    }
    if (failure.kind() == TurnFailure.Kind.PERMANENT) {
      call.reportPermanentFailure(failure.detail());
    }
    return new AgentException("the agent could not finish its answer", failure.detail());
  }
}
