package dev.laneway.runtime.tracing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.PipelineListener;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.StoredMessage;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates each message's root span and the spans of its queue wait and delivery. They are built
 * afterwards from the stored times, off the writer thread.
 */
final class MessageTracer implements PipelineListener, GatewayComponent {
  private static final Logger log = LoggerFactory.getLogger(MessageTracer.class);
  private static final int MAX_QUEUED_EVENTS = 4096;

  /** Short, so that an unreachable receiver does not delay the shutdown. */
  private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(2);

  private final SpanFactory spans;
  private final SdkTracerProvider provider;
  private final Store store;
  private final OutboxControl outbox;
  private final AccountManager accounts;
  private final ExecutorService executor =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(MAX_QUEUED_EVENTS),
          Thread.ofVirtual().name("traces").factory(),
          new ThreadPoolExecutor.DiscardPolicy());

  MessageTracer(
      SpanFactory spans,
      SdkTracerProvider provider,
      Store store,
      OutboxControl outbox,
      AccountManager accounts) {
    this.spans = spans;
    this.provider = provider;
    this.store = store;
    this.outbox = outbox;
    this.accounts = accounts;
  }

  /** Registers here because sends begin before {@link #start}. */
  @Override
  public void registerEndpoints() {
    outbox.addSendListener((row, startedAt, endedAt, failure) ->
        submitTask(() -> traceSend(row, startedAt, endedAt, failure)));
  }

  @Override
  public void onMessageEnded(
      Transaction transaction, StoredMessage message, Entry.@Nullable Assistant answer) {
    transaction.afterCommit(() -> {
      Instant committedAt = spans.time().instant();
      submitTask(() -> traceMessage(message, answer, committedAt));
    });
  }

  private void submitTask(Runnable task) {
    executor.execute(() -> {
      try {
        task.run();
      } catch (StoreException e) {
        log.debug("Dropping a span, because its message cannot be read: {}", e.getMessage());
      }
    });
  }

  private void traceMessage(
      StoredMessage message, Entry.@Nullable Assistant answer, Instant committedAt) {
    Optional<Instant> retriedAt =
        store
            .read(tables -> tables.messageEvents().list(message.getGroupNumber()))
            .reversed()
            .stream()
            .filter(MessageEvent.Retry.class::isInstance)
            .map(MessageEvent::at)
            .findFirst();
    Instant queuedAt = retriedAt.orElse(message.receivedAt());
    String channel = message.source().account().channel();
    SpanBuilder builder =
        spans
            .buildSpan((retriedAt.isPresent() ? "retry " : "message ") + channel, message)
            .setSpanKind(SpanKind.CONSUMER)
            .setStartTimestamp(queuedAt);
    long answerNumber = message.state().answerMessageNumber();
    boolean sharesAnswer = answerNumber != 0 && answerNumber != message.number();
    if (sharesAnswer) {
      findMessage(answerNumber).map(MessageTraceIds::deriveRootContext).ifPresent(builder::addLink);
    }
    // The failed attempt of a retried message has already exported the root span.
    Span span =
        retriedAt.isPresent()
            ? builder.startSpan()
            : MessageTraceIds.startRootSpan(builder, message);
    setMessageAttributes(span, message, answer);

    Instant endedAt = requireNonNull(message.state().endedAt());
    if (message.options().kind() != ExecutionOptions.Kind.COMMAND) {
      spans
          .buildSpan("queue_wait", span)
          .setStartTimestamp(queuedAt)
          .startSpan()
          .end(requireNonNullElse(message.state().startedAt(), endedAt));
    }
    if (answer != null
        && !sharesAnswer
        && message.options().kind() != ExecutionOptions.Kind.BACKGROUND
        && !accounts.canSend(message.source().account())) {
      // A channel without an outlet receives the answer with the commit.
      spans
          .buildSpan("deliver " + channel, span)
          .setSpanKind(SpanKind.PRODUCER)
          .setStartTimestamp(endedAt)
          .startSpan()
          .end(committedAt);
    }
    span.end(committedAt);
  }

  private void setMessageAttributes(
      Span span, StoredMessage message, Entry.@Nullable Assistant answer) {
    Outcome outcome = requireNonNull(message.state().outcome()).outcome();
    span.setAttribute("laneway.message.number", message.number())
        .setAttribute("laneway.channel", message.source().account().channel())
        .setAttribute("laneway.account", message.source().account().name())
        .setAttribute("laneway.outcome", EnumNames.format(outcome))
        .setAttribute("gen_ai.conversation.id", message.sessionKey());
    if (outcome == Outcome.FAILED) {
      SpanFactory.markFailed(span, EnumNames.format(outcome));
    }
    spans.setContent(
        span, "gen_ai.input.messages", () -> formatMessages("user", message.content().text()));
    if (answer != null) {
      spans.setContent(
          span, "gen_ai.output.messages", () -> formatMessages("assistant", answer.text()));
    }
  }

  private static String formatMessages(String role, String text) {
    ArrayNode messages = JsonNodeFactory.instance.arrayNode();
    messages
        .addObject()
        .put("role", role)
        .putArray("parts")
        .addObject()
        .put("type", "text")
        .put("content", text);
    return messages.toString();
  }

  private void traceSend(
      OutboxRow row, Instant startedAt, Instant endedAt, @Nullable Failure failure) {
    findMessage(row.messageNumber())
        .ifPresent(message -> {
          Span span =
              spans
                  .buildSpan("deliver " + row.account().channel(), message)
                  .setSpanKind(SpanKind.PRODUCER)
                  .setStartTimestamp(startedAt)
                  .setAttribute("laneway.outbox.number", row.number())
                  .setAttribute("laneway.outbox.attempt", row.status().attemptCount() + 1L)
                  .startSpan();
          if (failure != null) {
            SpanFactory.markFailed(span, failure.getClass().getSimpleName());
          }
          span.end(endedAt);
        });
  }

  private Optional<StoredMessage> findMessage(long number) {
    return store.read(tables -> tables.messages().find(number));
  }

  @Override
  public void onPipelineDrained() {
    executor.shutdown();
    try {
      executor.awaitTermination(FLUSH_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    provider.shutdown().join(FLUSH_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
  }
}
