package dev.laneway.embedded.loop;

import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.plugin.agent.TokenUsage;
import java.util.function.Consumer;

/**
 * Observes one model call: reports its first output to the circuit breaker, and tracks its token
 * usage so that a failed or aborted call is counted too.
 */
final class ModelCallMonitor implements LanguageModel.Listener {
  private final LanguageModel.Request request;
  private final LanguageModel.Listener listener;
  private final ProviderCall call;
  private final Consumer<TokenUsage> probeUsageRecorder;
  private boolean successReported;
  private TokenUsage reportedUsage = TokenUsage.NONE;
  private boolean outputStarted;
  private long outputChars;

  ModelCallMonitor(
      LanguageModel.Request request,
      LanguageModel.Listener listener,
      ProviderCall call,
      Consumer<TokenUsage> probeUsageRecorder) {
    this.probeUsageRecorder = probeUsageRecorder;
    this.call = call;
    this.request = request;
    this.listener = listener;
  }

  @Override
  public void onText(String delta) throws InterruptedException {
    reportOutput();
    outputChars += delta.length();
    listener.onText(delta);
  }

  @Override
  public void onProgress() {
    reportOutput();
    listener.onProgress();
  }

  @Override
  public void onPing() {
    listener.onProgress();
  }

  @Override
  public void onUsage(TokenUsage cumulativeUsage) {
    reportedUsage = cumulativeUsage;
  }

  @Override
  public void onProbeUsage(TokenUsage usage) {
    probeUsageRecorder.accept(usage);
  }

  /** Returns the reported usage, or an estimate if output has started and none was reported. */
  TokenUsage getUsage() {
    return reportedUsage.max(
        new TokenUsage(
            outputStarted && reportedUsage.inputTokens() == 0
                ? TokenEstimator.estimateTokens(request)
                : 0,
            Math.ceilDiv(outputChars, TokenEstimator.BYTES_PER_TOKEN)));
  }

  private void reportOutput() {
    outputStarted = true;
    reportSuccess();
  }

  /** Reports that the provider works, at most once. */
  void reportSuccess() {
    if (!successReported) {
      successReported = true;
      call.reportSuccess();
    }
  }
}
