package dev.laneway.pipeline.simulation;

import dev.laneway.pipeline.run.AsyncAgentRun;
import dev.laneway.plugin.agent.ProviderCall;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One process's client of a model provider that has outages and fails some requests on their own.
 */
final class SimulatedProvider {
  private static final String NAME = "provider/model";

  private final SimulationContext context;
  private final Outage outage;
  private final BreakerInvariantChecker checker;

  SimulatedProvider(SimulationContext context, Scenario scenario) {
    this.context = context;
    this.outage = scenario.outage();
    this.checker = new BreakerInvariantChecker(context);
  }

  /**
   * Calls the model, and then {@code onResponse}, unless the call hangs or {@code run} is
   * suspended.
   */
  void callModel(SimulatedRun run, AsyncAgentRun handle, Runnable onResponse) {
    ProviderCall call = handle.tryBeginProviderCall(NAME).orElse(null);
    if (call == null) {
      run.suspend();
      return;
    }
    checker.onCallStarted(run);
    run.schedule(
        context.pickOne(1, 30, 30, 300, 900),
        () -> {
          Outage.Type failure = selectFailure(run);
          if (failure != null) {
            context.trace(run, "has the provider failure", failure);
          }
          switch (failure) {
            case null -> {
              startOutput(run, call);
              call.close();
              onResponse.run();
            }
            case ERRORS -> failCall(run, call, Duration.ZERO);
            case RETRY_AFTER -> failCall(run, call, Outage.RETRY_AFTER);
            case HANGS -> checker.onCallHung(run);
            case INTERRUPTED_STREAMS -> {
              startOutput(run, call);
              run.streamText();
              run.schedule(context.pickOne(0, 100), () -> failCall(run, call, Duration.ZERO));
            }
          }
        });
  }

  private Outage.@Nullable Type selectFailure(SimulatedRun run) {
    if (outage.isActiveAt(context.now())) {
      return outage.type();
    }
    if (run.hasPoison(Poison.PROVIDER_ERROR)) {
      return Outage.Type.ERRORS;
    }
    return run.hasPoison(Poison.INTERRUPTED_OUTPUT) ? Outage.Type.INTERRUPTED_STREAMS : null;
  }

  private void startOutput(SimulatedRun run, ProviderCall call) {
    call.reportSuccess();
    if (!run.isAborted()) {
      checker.onOutputStarted();
    }
  }

  private void failCall(SimulatedRun run, ProviderCall call, Duration retryAfter) {
    call.reportTransientFailure("503", retryAfter);
    call.close();
    if (!run.isAborted()) {
      checker.onCallFailed(run, retryAfter);
    }
    run.suspend();
  }
}
