package dev.laneway.embedded.loop;

import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.embedded.model.ModelException;
import dev.laneway.embedded.model.ModelException.Kind;
import dev.laneway.embedded.model.ModelMessage;
import dev.laneway.embedded.model.TokenCalibration;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.agent.TokenUsage;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Calls one model under its circuit breaker, and reports the outcome and token usage of each call.
 */
final class GuardedModelClient {
  private final AgentRun run;
  private final LanguageModel model;

  GuardedModelClient(AgentRun run, LanguageModel model) {
    this.run = run;
    this.model = model;
  }

  LanguageModel.Profile getProfile() {
    return model.getProfile();
  }

  TokenCalibration getTokenCalibration() {
    return model.getTokenCalibration();
  }

  /**
   * Makes one attempt. If the server reports no usage, the reply contains an estimate, so that
   * usage caps still apply.
   *
   * @throws ModelException of kind {@link Kind#TRANSIENT} if the circuit breaker is open
   */
  LanguageModel.Reply callModel(LanguageModel.Request request, LanguageModel.Listener listener)
      throws ModelException, InterruptedException {
    return callModel(request, listener, Optional::empty);
  }

  /**
   * Like {@link #callModel(LanguageModel.Request, LanguageModel.Listener)}, but after HTTP 500 it
   * sends the request from {@code reducedRequest}, if any, under the same permit.
   */
  LanguageModel.Reply callModel(
      LanguageModel.Request request,
      LanguageModel.Listener listener,
      Supplier<Optional<LanguageModel.Request>> reducedRequest)
      throws ModelException, InterruptedException {
    try (ProviderCall call = beginProviderCall()) {
      try {
        try {
          return sendRequest(request, listener, call);
        } catch (ModelException e) {
          if (e.getKind() != Kind.INTERNAL_ERROR) {
            throw e;
          }
          return sendRequest(reducedRequest.get().orElseThrow(() -> e), listener, call);
        }
      } catch (ModelException e) {
        switch (e.getKind()) {
          case TRANSIENT, INTERNAL_ERROR ->
              call.reportTransientFailure(e.getDetail(), e.getRetryAfter());
          case PERMANENT -> call.reportPermanentFailure(e.getDetail());
          case CONTEXT_OVERFLOW, REQUEST_TOO_LARGE, CONTENT_REJECTED, INVALID_REPLY ->
              call.reportSuccess();
        }
        throw e;
      }
    }
  }

  private LanguageModel.Reply sendRequest(
      LanguageModel.Request request, LanguageModel.Listener listener, ProviderCall call)
      throws ModelException, InterruptedException {
    run.reportProgress(new RunActivity.ModelCall());
    var monitor = new ModelCallMonitor(request, listener, call, run::recordUsage);
    try {
      LanguageModel.Reply reply = model.generateReply(request, monitor);
      monitor.reportSuccess();
      return reply.usage().sumTokens() > 0 ? reply : reply.withUsage(estimateUsage(request, reply));
    } catch (InterruptedException | ModelException e) {
      run.recordUsage(monitor.getUsage());
      throw e;
    }
  }

  void discoverContextWindow() throws InterruptedException {
    model.discoverContextWindow();
  }

  private ProviderCall beginProviderCall() throws ModelException {
    String name = getProfile().name();
    return run.tryBeginProviderCall(name)
        .orElseThrow(() ->
            new ModelException(
                Kind.TRANSIENT,
                "the model's server is unavailable",
                "The circuit breaker of " + name + " is open."));
  }

  private static TokenUsage estimateUsage(
      LanguageModel.Request request, LanguageModel.Reply reply) {
    return new TokenUsage(
        TokenEstimator.estimateTokens(request),
        TokenEstimator.estimateTokens(new ModelMessage.Assistant(reply.text(), reply.calls())));
  }
}
