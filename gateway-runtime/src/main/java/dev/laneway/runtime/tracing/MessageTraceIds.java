package dev.laneway.runtime.tracing;

import com.google.common.hash.Hashing;
import dev.laneway.store.model.StoredMessage;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.sdk.trace.IdGenerator;
import java.nio.charset.StandardCharsets;

/**
 * Derives the ids of a message's root span from its row. Its trace therefore continues on any node
 * and after a restart, with no stored or in-memory state. Other spans get random ids.
 */
final class MessageTraceIds implements IdGenerator {
  private static final ScopedValue<SpanContext> ROOT = ScopedValue.newInstance();

  static SpanContext deriveRootContext(StoredMessage message) {
    String identity =
        message.number() + "/" + message.receivedAt().toEpochMilli() + "/" + message.source().id();
    String digest = Hashing.sha256().hashString(identity, StandardCharsets.UTF_8).toString();
    return SpanContext.create(
        digest.substring(0, 32),
        digest.substring(32, 48),
        TraceFlags.getSampled(),
        TraceState.getDefault());
  }

  /** Starts {@code span} as the root of the trace of {@code message}. */
  static Span startRootSpan(SpanBuilder span, StoredMessage message) {
    return ScopedValue.where(ROOT, deriveRootContext(message)).call(span.setNoParent()::startSpan);
  }

  @Override
  public String generateTraceId() {
    return ROOT.isBound() ? ROOT.get().getTraceId() : IdGenerator.random().generateTraceId();
  }

  @Override
  public String generateSpanId() {
    return ROOT.isBound() ? ROOT.get().getSpanId() : IdGenerator.random().generateSpanId();
  }
}
