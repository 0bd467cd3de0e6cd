package dev.laneway.embedded.provider;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.embedded.provider.ReasoningDetector.Mode;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Passes one reply's text through a {@link ReasoningMarkupFilter} to the listener, and withholds it
 * while it may be unmarked reasoning. A probe on another thread can release it; the lock serializes
 * the text events, and none follows {@link #close}.
 */
final class ReasoningGate implements AutoCloseable {
  /** Determines the reply's mode. Each method may block. */
  interface ModeSource {
    Mode getMode(ServedModel servedModel) throws InterruptedException;

    Mode probeMode(ServedModel servedModel, boolean isDelayed) throws InterruptedException;
  }

  private enum State {
    BEFORE_TEXT,
    WITHHOLDING,
    STREAMING,
    CLOSED
  }

  private final LanguageModel.Listener listener;
  private final ModeSource modeSource;
  private final ReentrantLock lock = new ReentrantLock();

  /** The unfiltered text that was received in {@link State#WITHHOLDING}. */
  private final StringBuilder withheldText = new StringBuilder();

  private volatile ReasoningMarkupFilter filter = new ReasoningMarkupFilter(false);
  private volatile ServedModel servedModel = ServedModel.UNKNOWN;
  private State state = State.BEFORE_TEXT;
  private @Nullable Thread probeThread;

  ReasoningGate(LanguageModel.Listener listener, ModeSource modeSource) {
    this.listener = listener;
    this.modeSource = modeSource;
  }

  /** Returns a gate that discards its events, and treats any end marker as implicit reasoning. */
  static ReasoningGate forProbe() {
    return new ReasoningGate(
        new LanguageModel.Listener() {
          @Override
          public void onText(String delta) {}

          @Override
          public void onProgress() {}
        },
        new ModeSource() {
          @Override
          public Mode getMode(ServedModel servedModel) {
            return Mode.IMPLICIT;
          }

          @Override
          public Mode probeMode(ServedModel servedModel, boolean isDelayed) {
            return Mode.IMPLICIT;
          }
        });
  }

  LanguageModel.Listener getListener() {
    return listener;
  }

  /** Records the model that {@code event} names, unless an earlier event has named one. */
  void recordServedModel(JsonNode event) {
    if (servedModel.equals(ServedModel.UNKNOWN)) {
      servedModel = ServedModel.parseEvent(event);
    }
  }

  ServedModel getServedModel() {
    return servedModel;
  }

  void appendText(String delta) throws InterruptedException {
    lock.lockInterruptibly();
    try {
      if (state == State.BEFORE_TEXT) {
        Mode mode = modeSource.getMode(servedModel);
        filter = new ReasoningMarkupFilter(mode == Mode.IMPLICIT);
        state = mode == Mode.UNKNOWN ? State.WITHHOLDING : State.STREAMING;
      }
      String visibleText = filter.filterDelta(delta);
      if (state == State.STREAMING && !visibleText.isEmpty()) {
        listener.onText(visibleText);
        return;
      }
      listener.onProgress();
      if (state == State.WITHHOLDING) {
        withheldText.append(delta);
        if (filter.hasImplicitReasoning() || filter.hasLeadingBlock()) {
          releaseText(Mode.EXPLICIT);
        } else if (probeThread == null) {
          probeThread = Thread.startVirtualThread(this::releaseAfterProbe);
        }
      }
    } finally {
      lock.unlock();
    }
  }

  /** A server that sends reasoning separately has already removed it from the content. */
  void reportSeparateReasoning() {
    lock.lock();
    try {
      filter.cancelImplicitBlock();
      if (state == State.BEFORE_TEXT) {
        state = State.STREAMING;
      }
    } finally {
      lock.unlock();
    }
  }

  /**
   * Ends the reply, streams the withheld text that is visible, and returns the reply's text.
   *
   * @param isFinished false if the reply was truncated
   */
  String finishText(boolean isFinished, boolean hasToolCalls) throws InterruptedException {
    boolean isWithheld = stopStreaming() == State.WITHHOLDING;
    // Only a probe distinguishes truncated reasoning from a truncated answer, and an end marker in
    // code or at the start of a word from a mention of it.
    if (isWithheld
        && (!isFinished || TemplateMarkers.containsImplicitEnd(filter.getVisibleText()))) {
      Mode mode = modeSource.probeMode(servedModel, false);
      applyMode(mode == Mode.UNKNOWN && !isFinished ? Mode.IMPLICIT : mode);
    }
    // Some models start a tool call without ending their reasoning.
    String remainingText =
        filter.flushText(isFinished && !(hasToolCalls && filter.isInImplicitBlock()));
    emitText(isWithheld ? filter.getVisibleText() : remainingText);
    return filter.getVisibleText();
  }

  boolean hasVisibleText() {
    lock.lock();
    try {
      return filter.hasVisibleText();
    } finally {
      lock.unlock();
    }
  }

  /** Requires that {@link #finishText} has returned. */
  boolean hasImplicitReasoning() {
    return filter.hasImplicitReasoning();
  }

  @Override
  public void close() {
    stopStreaming();
  }

  /** Cancels the probe, and returns the previous state. */
  private State stopStreaming() {
    lock.lock();
    try {
      State previousState = state;
      state = State.CLOSED;
      if (probeThread != null) {
        probeThread.interrupt();
      }
      return previousState;
    } finally {
      lock.unlock();
    }
  }

  private void releaseAfterProbe() {
    try {
      Mode mode = modeSource.probeMode(servedModel, true);
      lock.lockInterruptibly();
      try {
        if (state == State.WITHHOLDING && mode != Mode.UNKNOWN) {
          releaseText(mode);
        }
      } finally {
        lock.unlock();
      }
    } catch (InterruptedException _) {
      // The reply or its run has ended.
    }
  }

  private void releaseText(Mode mode) throws InterruptedException {
    applyMode(mode);
    state = State.STREAMING;
    emitText(filter.getVisibleText());
  }

  private void applyMode(Mode mode) {
    if (mode == Mode.IMPLICIT) {
      filter = new ReasoningMarkupFilter(true);
      filter.filterDelta(withheldText.toString());
    }
  }

  private void emitText(String text) throws InterruptedException {
    if (!text.isEmpty()) {
      listener.onText(text);
    }
  }
}
