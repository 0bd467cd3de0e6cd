package dev.laneway.pipeline.run;

import dev.laneway.pipeline.api.RunObserver;
import dev.laneway.pipeline.api.RunObserver.CallObserver;
import dev.laneway.pipeline.api.RunObserver.Result;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.ToolCall;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Derives the events of {@link RunObserver}s from a runtime's calls to its run. Thread-safe. */
final class RunMonitor {
  private final List<RunObserver> observers;
  private final List<ToolCall> unstartedToolCalls = new ArrayList<>(0);
  private @Nullable CallObserver openToolCall;

  RunMonitor(List<RunObserver> observers) {
    this.observers = observers;
  }

  ProviderCall observeModelCall(String model, ProviderCall call) {
    return new ObservedCall(call, startCall(observer -> observer.onModelCallStarted(model)));
  }

  void recordUsage(String model, TokenUsage usage) {
    if (usage.sumTokens() > 0) {
      observers.forEach(observer -> observer.onUsage(model, usage));
    }
  }

  synchronized void expectToolCalls(List<ToolCall> calls) {
    unstartedToolCalls.addAll(calls);
  }

  /** Has no effect while a tool call is open, because a runtime can report one repeatedly. */
  synchronized void startToolCall(String name) {
    if (openToolCall == null) {
      ToolCall call =
          unstartedToolCalls.stream()
              .filter(expected -> expected.name().equals(name))
              .findFirst()
              .orElseGet(() -> new ToolCall("", name, ""));
      openToolCall = startCall(observer -> observer.onToolCallStarted(call));
    }
  }

  synchronized void endToolCall(Entry.ToolResult result) {
    unstartedToolCalls.removeIf(call -> call.id().equals(result.callId()));
    endOpenToolCall(result.error() ? Result.ERROR : Result.OK, result.text());
  }

  synchronized void endRun(Result result) {
    endOpenToolCall(Result.ABORTED, "");
    observers.forEach(observer -> observer.onRunEnded(result));
  }

  Optional<String> getTraceParent() {
    return observers.stream().flatMap(observer -> observer.getTraceParent().stream()).findFirst();
  }

  private void endOpenToolCall(Result result, String output) {
    if (openToolCall != null) {
      openToolCall.onEnded(result, output);
      openToolCall = null;
    }
  }

  private CallObserver startCall(Function<RunObserver, CallObserver> start) {
    List<CallObserver> calls = observers.stream().map(start).toList();
    return (result, output) -> calls.forEach(call -> call.onEnded(result, output));
  }

  private static final class ObservedCall implements ProviderCall {
    private final ProviderCall delegate;
    private final CallObserver observer;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile Result result = Result.ABORTED;

    ObservedCall(ProviderCall delegate, CallObserver observer) {
      this.delegate = delegate;
      this.observer = observer;
    }

    @Override
    public void reportSuccess() {
      result = Result.OK;
      delegate.reportSuccess();
    }

    @Override
    public void reportTransientFailure(String error, Duration retryAfter) {
      result = Result.PROVIDER_ERROR;
      delegate.reportTransientFailure(error, retryAfter);
    }

    @Override
    public void reportPermanentFailure(String error) {
      result = Result.PROVIDER_ERROR;
      delegate.reportPermanentFailure(error);
    }

    @Override
    public void close() {
      delegate.close();
      if (closed.compareAndSet(false, true)) {
        observer.onEnded(result, "");
      }
    }
  }
}
