package dev.laneway.support;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Health;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Maintains a channel's connection on a virtual thread. It reconnects indefinitely with backoff and
 * reports every failure to {@link Health}.
 */
public final class Reconnector implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Reconnector.class);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

  /** The lifetime of one connection. */
  @FunctionalInterface
  public interface Connection {
    /**
     * Connects, and blocks until the connection ends. A normal return reconnects without reporting
     * a failure. The thread is interrupted when the channel closes.
     *
     * @param onAlive run it from any thread after each completed poll or acknowledged heartbeat; it
     *     notifies {@link Health} and resets the backoff
     * @throws ConnectionProblem to supply a remediation or a minimum retry delay
     */
    void run(Runnable onAlive) throws Exception;
  }

  private final Health health;
  private final Time time;
  private final Backoff backoff;
  private final Connection connection;
  private final Thread thread;
  private final AtomicInteger failureCount = new AtomicInteger();
  private volatile boolean closed;

  /**
   * Creates a reconnector that connects after {@link #start}.
   *
   * @param name the thread name, such as {@code telegram-default}
   */
  public Reconnector(
      String name, Health health, Time time, Backoff backoff, Connection connection) {
    this.health = health;
    this.time = time;
    this.backoff = backoff;
    this.connection = connection;
    this.thread = Thread.ofVirtual().name(name).unstarted(this::runReconnectLoop);
  }

  /** Creates a reconnector for the account of {@code context}. */
  public static Reconnector of(
      String channel, ChannelContext context, Backoff backoff, Connection connection) {
    return new Reconnector(
        channel + "-" + context.account(), context.health(), context.time(), backoff, connection);
  }

  public void start() {
    thread.start();
  }

  private void runReconnectLoop() {
    try {
      while (!closed) {
        Duration minDelay = connectOnce();
        Duration delay = backoff.delay(failureCount.incrementAndGet());
        if (!closed) {
          time.sleep(delay.compareTo(minDelay) > 0 ? delay : minDelay);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Runs one connection and returns the minimum delay before the next. */
  private Duration connectOnce() {
    try {
      connection.run(this::reportAlive);
    } catch (ConnectionProblem problem) {
      reportFailure(problem, problem.getRemediation());
      return problem.getMinRetryDelay();
    } catch (ChannelException e) {
      reportFailure(e, "");
      if (e.failure() instanceof Failure.RateLimited rateLimit) {
        return rateLimit.retryAfter();
      }
    } catch (Exception | LinkageError | StackOverflowError e) {
      log.debug("{} lost its connection", thread.getName(), e);
      reportFailure(e, "");
    }
    return Duration.ZERO;
  }

  private void reportAlive() {
    failureCount.set(0);
    if (!closed) {
      health.alive();
    }
  }

  private void reportFailure(Throwable cause, String remediation) {
    if (!closed) {
      health.failing(requireNonNullElse(cause.getMessage(), cause.toString()), remediation);
    }
  }

  /** Interrupts the connection thread and waits up to 5 seconds for it to terminate. */
  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    try {
      if (thread.isAlive() && !thread.join(CLOSE_TIMEOUT)) {
        log.warn(
            "{} is still running {} s after it was closed",
            thread.getName(),
            CLOSE_TIMEOUT.toSeconds());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
