package dev.laneway.runtime.tracing;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.pipeline.api.RunObserver;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.store.model.StoredMessage;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Creates the spans of one run, by OpenTelemetry's conventions for generative AI. */
final class RunTracer implements RunObserver {
  private static final String OPERATION = "gen_ai.operation.name";
  private static final String CONVERSATION = "gen_ai.conversation.id";

  /**
   * A model call. Its span is ended by the next call or the run's end, because its usage arrives
   * late.
   */
  private static final class ModelSpan {
    final Span span;
    TokenUsage usage = TokenUsage.NONE;
    @Nullable Instant endedAt;

    ModelSpan(Span span) {
      this.span = span;
    }
  }

  private final SpanFactory spans;
  private final String sessionKey;
  private final Span runSpan;
  private @Nullable ModelSpan latestModelCall;
  private @Nullable Span openToolSpan;

  RunTracer(SpanFactory spans, StoredMessage message) {
    this.spans = spans;
    this.sessionKey = message.sessionKey();
    String agentId = SessionKey.resolve(sessionKey, "").agentId();
    this.runSpan =
        spans
            .buildSpan("invoke_agent " + agentId, message)
            .setAttribute(OPERATION, "invoke_agent")
            .setAttribute("gen_ai.agent.name", agentId)
            .setAttribute(CONVERSATION, sessionKey)
            .startSpan();
  }

  @Override
  public synchronized CallObserver onModelCallStarted(String model) {
    endLatestModelSpan();
    int separator = model.indexOf('/');
    String modelName = model.substring(separator + 1);
    var call =
        new ModelSpan(
            spans
                .buildSpan("chat " + modelName, runSpan)
                .setSpanKind(SpanKind.CLIENT)
                .setAttribute(OPERATION, "chat")
                .setAttribute(
                    "gen_ai.provider.name", separator < 0 ? model : model.substring(0, separator))
                .setAttribute("gen_ai.request.model", modelName)
                .setAttribute(CONVERSATION, sessionKey)
                .startSpan());
    latestModelCall = call;
    return (result, _) -> recordModelResult(call, result);
  }

  private synchronized void recordModelResult(ModelSpan call, Result result) {
    call.endedAt = spans.time().instant();
    setResult(call.span, result);
    if (!call.equals(latestModelCall)) {
      endModelSpan(call, call.endedAt);
    }
  }

  @Override
  public synchronized void onUsage(String model, TokenUsage usage) {
    if (latestModelCall != null) {
      latestModelCall.usage = latestModelCall.usage.plus(usage);
    }
  }

  /** A call that is still open ends its own span. */
  private void endLatestModelSpan() {
    if (latestModelCall != null && latestModelCall.endedAt != null) {
      endModelSpan(latestModelCall, latestModelCall.endedAt);
    }
    latestModelCall = null;
  }

  private static void endModelSpan(ModelSpan call, Instant endedAt) {
    if (call.usage.sumTokens() > 0) {
      call.span
          .setAttribute("gen_ai.usage.input_tokens", call.usage.inputTokens())
          .setAttribute("gen_ai.usage.output_tokens", call.usage.outputTokens())
          .setAttribute("gen_ai.usage.cache_read.input_tokens", call.usage.cacheReadTokens())
          .setAttribute("gen_ai.usage.cache_creation.input_tokens", call.usage.cacheWriteTokens())
          .setAttribute("gen_ai.usage.reasoning.output_tokens", call.usage.reasoningTokens());
    }
    call.span.end(endedAt);
  }

  @Override
  public synchronized CallObserver onToolCallStarted(ToolCall call) {
    Span span =
        spans
            .buildSpan("execute_tool " + call.name(), runSpan)
            .setAttribute(OPERATION, "execute_tool")
            .setAttribute("gen_ai.tool.name", call.name())
            .setAttribute("gen_ai.tool.call.id", call.id())
            .startSpan();
    spans.setContent(span, "gen_ai.tool.call.arguments", call::arguments);
    openToolSpan = span;
    return (result, output) -> endToolSpan(span, result, output);
  }

  private synchronized void endToolSpan(Span span, Result result, String output) {
    openToolSpan = null;
    spans.setContent(span, "gen_ai.tool.call.result", () -> output);
    setResult(span, result);
    span.end(spans.time().instant());
  }

  @Override
  public synchronized void onRunEnded(Result result) {
    endLatestModelSpan();
    setResult(runSpan, result);
    runSpan.end(spans.time().instant());
  }

  @Override
  public synchronized Optional<String> getTraceParent() {
    Span parent =
        latestModelCall != null && latestModelCall.endedAt == null ? latestModelCall.span : runSpan;
    Map<String, String> headers = new HashMap<>();
    W3CTraceContextPropagator.getInstance()
        .inject(
            Context.root().with(requireNonNullElse(openToolSpan, parent)),
            headers,
            (_, name, value) -> headers.put(name, value));
    return Optional.ofNullable(headers.get("traceparent"));
  }

  private static void setResult(Span span, Result result) {
    span.setAttribute("laneway.result", EnumNames.format(result));
    if (result == Result.ERROR || result == Result.PROVIDER_ERROR) {
      SpanFactory.markFailed(span, EnumNames.format(result));
    }
  }
}
