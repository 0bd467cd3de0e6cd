package dev.laneway.pipeline.admit;

/** The result of matching {@code mentionPatterns} against a message. */
public sealed interface MentionResult {
  /** The patterns have not run yet. */
  record NotEvaluated() implements MentionResult {}

  record Evaluated(boolean matched) implements MentionResult {}

  /** No pattern matched, and one could not be evaluated. */
  record Failed(Rejection rejection) implements MentionResult {}
}
