package dev.laneway.runtime.metrics;

import dev.laneway.pipeline.api.RunObserver;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.store.model.StoredMessage;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter.MeterProvider;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Records the tokens and the latency of model calls and tool calls. */
final class RunMetrics implements RunObserver.Factory {
  /** An external agent chooses its tools' names, so their number must be bounded. */
  private static final int MAX_TOOL_NAMES = 500;

  private final MeterRegistry registry;
  private final MeterProvider<Counter> tokenCount;
  private final MeterProvider<Timer> modelDuration;
  private final MeterProvider<Timer> toolDuration;
  private final Set<String> toolNames = ConcurrentHashMap.newKeySet();

  RunMetrics(MeterRegistry registry) {
    this.registry = registry;
    tokenCount =
        Counter.builder("laneway.tokens")
            .description("Tokens; input includes the cache types, and output includes reasoning.")
            .withRegistry(registry);
    modelDuration =
        PipelineMetrics.createHistogram(
            registry, "laneway.model.duration", "Duration of model calls.");
    toolDuration =
        PipelineMetrics.createHistogram(
            registry, "laneway.tool.duration", "Duration of tool calls.");
  }

  @Override
  public RunObserver createObserver(StoredMessage message) {
    return new RunObserver() {
      @Override
      public CallObserver onModelCallStarted(String model) {
        return startTimer(modelDuration, "model", model);
      }

      @Override
      public CallObserver onToolCallStarted(ToolCall call) {
        if (toolNames.size() < MAX_TOOL_NAMES) {
          toolNames.add(call.name());
        }
        return startTimer(
            toolDuration, "tool", toolNames.contains(call.name()) ? call.name() : "other");
      }

      @Override
      public void onUsage(String model, TokenUsage usage) {
        var tags =
            Tags.of(
                "model",
                model.isEmpty() ? "unknown" : model,
                "agent",
                SessionKey.resolve(message.sessionKey(), "").agentId(),
                "channel",
                message.source().account().channel());
        countTokens(tags, "input", usage.inputTokens());
        countTokens(tags, "output", usage.outputTokens());
        countTokens(tags, "cache_read", usage.cacheReadTokens());
        countTokens(tags, "cache_write", usage.cacheWriteTokens());
        countTokens(tags, "reasoning", usage.reasoningTokens());
      }
    };
  }

  private void countTokens(Tags tags, String type, long count) {
    if (count > 0) {
      tokenCount.withTags(tags.and("type", type)).increment((double) count);
    }
  }

  private RunObserver.CallObserver startTimer(
      MeterProvider<Timer> timer, String label, String name) {
    Timer.Sample sample = Timer.start(registry);
    return (result, _) ->
        sample.stop(timer.withTags(label, name, "result", EnumNames.format(result)));
  }
}
