package dev.laneway.runtime.tracing;

import dev.laneway.plugin.Time;
import dev.laneway.store.model.StoredMessage;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import java.util.function.Supplier;

/**
 * Creates the spans of messages.
 *
 * @param capturesContent true if spans may contain the text of users, models and tools
 */
record SpanFactory(Tracer tracer, Time time, boolean capturesContent) {
  /** Returns a builder for a child of the root span of {@code message}. */
  SpanBuilder buildSpan(String name, StoredMessage message) {
    return buildSpan(name, Span.wrap(MessageTraceIds.deriveRootContext(message)));
  }

  SpanBuilder buildSpan(String name, Span parent) {
    return tracer
        .spanBuilder(name)
        .setParent(Context.root().with(parent))
        .setStartTimestamp(time.instant());
  }

  void setContent(Span span, String attribute, Supplier<String> content) {
    if (capturesContent) {
      span.setAttribute(attribute, content.get());
    }
  }

  /** Records only {@code errorType}, because an error message can quote a user's text. */
  static void markFailed(Span span, String errorType) {
    span.setStatus(StatusCode.ERROR).setAttribute("error.type", errorType);
  }
}
