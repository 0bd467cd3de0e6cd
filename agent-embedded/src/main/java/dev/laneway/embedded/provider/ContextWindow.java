package dev.laneway.embedded.provider;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.Time;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A model's context window: the configured size, else the size that its server reports, else the
 * provider's default. Thread-safe.
 */
final class ContextWindow {
  /** The output tokens, including reasoning, to reserve if {@code maxTokens} is not set. */
  static final int DEFAULT_OUTPUT_TOKENS = 32_000;

  private static final Logger log = LoggerFactory.getLogger(ContextWindow.class);
  private static final int MIN_TOKENS = 256;
  private static final Duration REFRESH_INTERVAL = Duration.ofMinutes(10);
  private static final Duration RETRY_INTERVAL = Duration.ofMinutes(1);

  /** Matches the window in the overflow errors of llama.cpp, OpenAI, vLLM and Anthropic. */
  private static final Pattern WINDOW_IN_ERROR =
      Pattern.compile("(?:\"n_ctx\": ?|maximum context length is |tokens > )(\\d{3,8})\\b");

  private final ModelEndpoint endpoint;
  private final Time time;
  private final ReentrantLock refreshLock = new ReentrantLock();
  private volatile Instant nextRefreshTime = Instant.MIN;
  private volatile int tokenCount;

  ContextWindow(ModelEndpoint endpoint, Time time) {
    this.endpoint = endpoint;
    this.time = time;
    this.tokenCount =
        requireNonNullElse(endpoint.model().contextWindow(), endpoint.provider().contextWindow());
  }

  int getMaxInputTokens() {
    int window = tokenCount;
    return window - Math.min(getOutputTokens(window), window / 2);
  }

  int getMaxOutputTokens() {
    return getOutputTokens(tokenCount);
  }

  private int getOutputTokens(int window) {
    return requireNonNullElse(
        endpoint.model().maxTokens(), Math.min(DEFAULT_OUTPUT_TOKENS, window / 4));
  }

  /** Requests the window if a refresh is due. Concurrent callers wait for the same request. */
  void refreshFrom(ModelCatalog catalog) throws InterruptedException {
    if (!isRefreshDue()) {
      return;
    }
    refreshLock.lockInterruptibly();
    try {
      if (isRefreshDue()) {
        catalog.fetchContextWindow().ifPresent(this::applyReportedSize);
        nextRefreshTime = time.steady().instant().plus(REFRESH_INTERVAL);
      }
    } catch (IOException e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      log.debug("Cannot discover the context window of {}", endpoint.getReference(), e);
      nextRefreshTime = time.steady().instant().plus(RETRY_INTERVAL);
    } finally {
      refreshLock.unlock();
    }
  }

  private boolean isRefreshDue() {
    return endpoint.model().contextWindow() == null
        && !time.steady().instant().isBefore(nextRefreshTime);
  }

  /** Reduces the window to the size that the overflow error {@code errorBody} states, if any. */
  void applyOverflowError(String errorBody) {
    Matcher matcher = WINDOW_IN_ERROR.matcher(errorBody);
    if (matcher.find()) {
      applyReportedSize(Math.min(tokenCount, Integer.parseInt(matcher.group(1))));
    }
  }

  /** A hosted provider's default is a cost budget, which a larger window does not raise. */
  private void applyReportedSize(int reportedTokens) {
    ModelProvider provider = endpoint.provider();
    int window =
        provider.hosted() && endpoint.model().contextWindow() == null
            ? Math.min(reportedTokens, provider.contextWindow())
            : reportedTokens;
    if (window >= MIN_TOKENS && window != tokenCount) {
      log.info("The context window of {} is {} tokens", endpoint.getReference(), window);
      tokenCount = window;
    }
  }
}
