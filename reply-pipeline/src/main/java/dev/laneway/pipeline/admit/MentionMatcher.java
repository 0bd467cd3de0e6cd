package dev.laneway.pipeline.admit;

import dev.laneway.pipeline.api.settings.PipelineSettings;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the operator's {@code mentionPatterns} outside the writer thread, with bounded work. */
public final class MentionMatcher {
  private static final Logger log = LoggerFactory.getLogger(MentionMatcher.class);

  /** Bounds one pattern's time to about a second. Unlike a timeout, it does not depend on load. */
  private static final int MAX_CHARACTER_READS = 50_000_000;

  private final Supplier<PipelineSettings> settings;
  private final Executor blockingExecutor;

  public MentionMatcher(Supplier<PipelineSettings> settings, Executor blockingExecutor) {
    this.settings = settings;
    this.blockingExecutor = blockingExecutor;
  }

  public CompletableFuture<MentionResult> matchAsync(String text) {
    List<String> patterns = settings.get().messages().groupChat().mentionPatterns();
    return CompletableFuture.supplyAsync(() -> matchPatterns(patterns, text), blockingExecutor);
  }

  private static MentionResult matchPatterns(List<String> patterns, String text) {
    MentionResult result = new MentionResult.Evaluated(false);
    for (int index = 0; index < patterns.size(); index++) {
      try {
        if (Pattern.compile(
                patterns.get(index), Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS)
            .matcher(new ReadLimitedText(text))
            .find()) {
          return new MentionResult.Evaluated(true);
        }
      } catch (ReadLimitException | StackOverflowError e) {
        String key = "messages.groupChat.mentionPatterns[" + index + "]";
        String reason =
            "%s %s on a message of %d characters"
                .formatted(
                    key,
                    e instanceof StackOverflowError
                        ? "overflowed the stack"
                        : "exceeded its time limit",
                    text.length());
        log.warn("A mention pattern failed: {}", reason);
        result =
            new MentionResult.Failed(
                new Rejection(reason, "Remove nested or repeated groups from " + key + ".", ""));
      }
    }
    return result;
  }

  private static final class ReadLimitException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private static final class ReadLimitedText implements CharSequence {
    private final String text;
    private int readCount;

    ReadLimitedText(String text) {
      this.text = text;
    }

    @Override
    public char charAt(int index) {
      if (++readCount > MAX_CHARACTER_READS) {
        throw new ReadLimitException();
      }
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.subSequence(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
