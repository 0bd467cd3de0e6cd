package dev.laneway.runtime.plugin;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.config.Durations;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls one plugin's code with a timeout. It uses platform threads, because a call that never
 * yields would occupy a carrier of the gateway's virtual threads. Thread-safe.
 */
public final class PluginInvoker implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(PluginInvoker.class);

  /**
   * Includes the calls that ignored their interrupt, so that a hanging plugin cannot exhaust the
   * process's threads.
   */
  private static final int MAX_CONCURRENT_CALLS = 256;

  private final String pluginId;

  /**
   * Each subject has its own permits, so that a hanging tool or listener cannot block an
   * interceptor.
   */
  private final Map<String, Semaphore> permitsBySubject = new ConcurrentHashMap<>();

  private final ExecutorService executor;

  /**
   * A call threw or timed out. The message is a clause without the plugin's own text, which can
   * quote a secret.
   */
  public static final class PluginCallException extends Exception {
    private static final long serialVersionUID = 1;

    PluginCallException(String message, @Nullable Throwable cause) {
      super(message, cause);
    }

    public String getReason() {
      return String.valueOf(getMessage());
    }
  }

  public PluginInvoker(String pluginId, @Nullable ClassLoader contextLoader) {
    this.pluginId = pluginId;
    this.executor =
        Executors.newCachedThreadPool(task -> {
          Thread thread = Thread.ofPlatform().daemon().name("plugin-" + pluginId).unstarted(task);
          thread.setContextClassLoader(contextLoader);
          return thread;
        });
  }

  /**
   * Returns the result of {@code call}, which is interrupted on a timeout or if the caller is.
   *
   * @param subject what is called, such as {@code the tool search}
   */
  public <T> T invokeWithTimeout(String subject, Duration timeout, Callable<@Nullable T> call)
      throws PluginCallException, InterruptedException {
    String description = subject + " of the plugin " + pluginId;
    var task = new FutureTask<@Nullable T>(call);
    long startNanos = System.nanoTime();
    try {
      startTask(subject, task, timeout);
      T result =
          task.get(
              TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - startNanos),
              TimeUnit.NANOSECONDS);
      if (result == null) {
        throw logFailure(description + " returned null", null);
      }
      return result;
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      throw logFailure(description + " threw " + cause.getClass().getSimpleName(), cause);
    } catch (TimeoutException e) {
      throw logFailure(description + " timed out after " + Durations.format(timeout), null);
    } finally {
      task.cancel(true);
    }
  }

  /** Returns what the operator can do about a failure. */
  public String formatRemediation(PluginCallException failure) {
    return failure.getCause() == null
        ? "Fix the plugin, or raise plugins.entries." + pluginId + ".timeout."
        : "The gateway's log has the stack trace.";
  }

  private void startTask(String subject, Runnable task, Duration timeout)
      throws InterruptedException, TimeoutException {
    Semaphore permits =
        permitsBySubject.computeIfAbsent(subject, _ -> new Semaphore(MAX_CONCURRENT_CALLS, true));
    if (!permits.tryAcquire(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS)) {
      throw new TimeoutException();
    }
    try {
      executor.execute(() -> {
        try {
          task.run();
        } finally {
          permits.release();
        }
      });
    } catch (RejectedExecutionException e) {
      throw (InterruptedException) new InterruptedException("the gateway is stopping").initCause(e);
    }
  }

  private static PluginCallException logFailure(String reason, @Nullable Throwable cause) {
    log.warn("A plugin call failed: {}", reason, cause);
    return new PluginCallException(reason, cause);
  }

  @Override
  public void close() {
    executor.shutdownNow();
  }
}
