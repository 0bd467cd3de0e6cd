package dev.laneway.pipeline.run;

import dev.laneway.pipeline.api.settings.InterceptorChain;
import dev.laneway.pipeline.api.settings.InterceptorChain.RejectedTextException;
import dev.laneway.plugin.spi.InterceptedText;
import dev.laneway.store.model.MessageSource;
import java.util.function.Consumer;

/**
 * Streams one draft through the interceptors, without blocking the runtime. Each call passes the
 * whole draft, because a match can span deltas. The end of each result is withheld, because it may
 * begin a match. Thread-safe.
 */
final class PreviewInterceptor {
  private static final int MIN_GROWTH_CHARS = 16;

  /**
   * The draft must grow by this fraction of its length between two calls, which keeps the total
   * cost linear.
   */
  private static final int GROWTH_DIVISOR = 16;

  private final InterceptorChain chain;
  private final MessageSource source;
  private final Consumer<String> deltaConsumer;
  private final StringBuilder draft = new StringBuilder();
  private String published = "";
  private int interceptedLength;
  private State state = State.IDLE;

  PreviewInterceptor(InterceptorChain chain, MessageSource source, Consumer<String> deltaConsumer) {
    this.chain = chain;
    this.source = source;
    this.deltaConsumer = deltaConsumer;
  }

  private enum State {
    IDLE,
    INTERCEPTING,
    CLOSED
  }

  synchronized void appendDelta(String delta) {
    draft.append(delta);
    interceptIfGrown();
  }

  /** Ends the draft. Nothing is published after this returns. */
  synchronized void close() {
    state = State.CLOSED;
  }

  private void interceptIfGrown() {
    if (state == State.IDLE
        && draft.length() > chain.getPreviewHoldback()
        && draft.length() - interceptedLength
            >= Math.max(MIN_GROWTH_CHARS, interceptedLength / GROWTH_DIVISOR)) {
      state = State.INTERCEPTING;
      interceptedLength = draft.length();
      String text = draft.toString();
      Thread.ofVirtual().name("preview-interceptor").start(() -> interceptDraft(text));
    }
  }

  private void interceptDraft(String text) {
    try {
      publishResult(chain.interceptText(InterceptedText.Kind.PREVIEW, text, source));
    } catch (RejectedTextException | InterruptedException _) {
      // The complete answer is intercepted separately, and determines the outcome.
      close();
    }
  }

  private synchronized void publishResult(String accepted) {
    // Published text cannot be retracted, so a result that changes it ends the preview.
    if (state == State.CLOSED || !accepted.startsWith(published)) {
      state = State.CLOSED;
      return;
    }
    int end = findPublishableEnd(accepted, chain.getPreviewHoldback());
    if (end > published.length()) {
      deltaConsumer.accept(accepted.substring(published.length(), end));
      published = accepted.substring(0, end);
    }
    state = State.IDLE;
    interceptIfGrown();
  }

  /**
   * Returns an index at least {@code holdback} before the end that splits neither an ASCII word nor
   * a surrogate pair.
   */
  static int findPublishableEnd(String text, int holdback) {
    int end = Math.max(0, text.length() - holdback);
    while (end > 0
        && (isAsciiGraphic(text.charAt(end - 1))
            || Character.isHighSurrogate(text.charAt(end - 1)))) {
      end--;
    }
    return end;
  }

  private static boolean isAsciiGraphic(char character) {
    return character > ' ' && character <= '~';
  }
}
