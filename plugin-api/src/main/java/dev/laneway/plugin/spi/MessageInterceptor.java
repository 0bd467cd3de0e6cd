package dev.laneway.plugin.spi;

import static java.util.Objects.requireNonNull;

import java.util.function.UnaryOperator;

/**
 * Rewrites or rejects text before it is stored, passed to a model or sent. It may block until the
 * plugin's timeout, and is called concurrently. An exception or a timeout rejects the text.
 */
@FunctionalInterface
public interface MessageInterceptor {
  int DEFAULT_PREVIEW_HOLDBACK = 100;

  /** Decides on {@code text}, which is never blank. The same text can be passed more than once. */
  Decision interceptText(InterceptedText text) throws Exception;

  /**
   * Returns true if {@link #interceptText} receives texts of {@code kind}. It is called once for
   * each kind, at start-up.
   */
  default boolean interceptsKind(InterceptedText.Kind kind) {
    return true;
  }

  /**
   * Returns the number of trailing characters that previews withhold, because they may be the
   * beginning of a match. It must be at least the length of the longest match that contains
   * whitespace. An incomplete ASCII word is always withheld.
   */
  default int getPreviewHoldback() {
    return DEFAULT_PREVIEW_HOLDBACK;
  }

  /** Returns an interceptor that applies {@code rewriter} to every text. */
  static MessageInterceptor rewriteText(UnaryOperator<String> rewriter) {
    return text -> new Accept(rewriter.apply(text.text()));
  }

  /** The result of an interceptor. */
  sealed interface Decision {}

  /** Continues with {@code text}, which may be the original. */
  record Accept(String text) implements Decision {
    public Accept {
      requireNonNull(text, "text must not be null");
    }
  }

  /**
   * Discards the text.
   *
   * @param reason a clause that is stored and shown to the sender, so it must not quote the text
   */
  record Reject(String reason) implements Decision {
    public Reject {
      if (reason == null || reason.isBlank() || reason.length() > 500) {
        throw new IllegalArgumentException("reason must have 1 to 500 characters");
      }
    }
  }
}
