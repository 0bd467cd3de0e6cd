package dev.laneway.remote;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.agent.SteeringBatch;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs each turn on a remote agent, behind a circuit breaker.
 *
 * @param provider the breaker's name
 */
record RemoteRuntime(String provider, RemoteClient client, RemoteProtocol protocol)
    implements AgentRuntime {
  @Override
  public void run(AgentRun run) throws AgentException, InterruptedException {
    RemoteProtocol.Answer answer;
    try (ProviderCall call = run.tryBeginProviderCall(provider).orElse(null)) {
      var turn = new RemoteTurn(run, client, call);
      try {
        if (call == null) {
          throw RemoteFailure.ofTransient(
              RemoteFailure.Kind.UNAVAILABLE,
              "The circuit breaker of " + provider + " is open.",
              Duration.ZERO);
        }
        run.reportProgress(new RunActivity.ModelCall());
        answer = protocol.executeTurn(turn);
      } catch (RemoteFailure e) {
        RemoteFailure failure = turn.applyDeadline(e);
        turn.recordFailure(failure);
        throw reportFailure(call, failure);
      }
    }
    if (run.commitAnswer(answer.text(), answer.usage())) {
      // The remote turn has ended, so these steers get their own.
      Optional<SteeringBatch> late = run.takeSteers();
      if (late.isPresent()) {
        run.requeueSteers(late.get());
      }
    }
  }

  private static AgentException reportFailure(@Nullable ProviderCall call, RemoteFailure failure) {
    if (call != null) {
      switch (failure.getKind()) {
        case UNAVAILABLE, DISCONNECTED ->
            call.reportTransientFailure(failure.getDetail(), failure.getRetryAfter());
        case MISCONFIGURED -> call.reportPermanentFailure(failure.getDetail());
        case REQUEST -> call.reportSuccess();
      }
    }
    return failure.isTransient()
        ? new ProviderUnavailableException(failure.getNotice(), failure.getDetail())
        : new AgentException(failure.getNotice(), failure.getDetail(), failure);
  }

  @Override
  public boolean supportsSteering() {
    return protocol.supportsSteering();
  }

  @Override
  public List<Finding> diagnose() {
    try {
      return List.of(Finding.ok(provider + ": " + protocol.probeServer()));
    } catch (RemoteFailure e) {
      return List.of(
          Finding.error(
              provider + ": " + e.getDetail(),
              "Start the agent's server, or correct runtime.url and runtime.headers."));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return List.of();
    }
  }

  @Override
  public void close() {
    client.close();
  }
}
