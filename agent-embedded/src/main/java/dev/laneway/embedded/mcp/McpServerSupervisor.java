package dev.laneway.embedded.mcp;

import dev.laneway.embedded.config.McpServerConfig;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Time;
import dev.laneway.support.Backoff;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Maintains the connection to one MCP server, reconnecting with backoff whenever it closes. */
final class McpServerSupervisor {
  private static final Logger log = LoggerFactory.getLogger(McpServerSupervisor.class);
  private static final Backoff RESTART_BACKOFF =
      new Backoff(Duration.ofMillis(500), Duration.ofMinutes(1));

  /** A connection that closes sooner than this does not reset the backoff. */
  private static final Duration MIN_STABLE_UPTIME = Duration.ofSeconds(30);

  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

  private final String name;
  private final McpServerConfig config;
  private final McpHost host;
  private final Time time;

  private final CountDownLatch firstAttemptDone = new CountDownLatch(1);

  private @Nullable Instant startedAt;
  private volatile @Nullable Thread supervisorThread;
  private volatile boolean closed;
  private volatile CompletableFuture<McpConnection> connection = new CompletableFuture<>();
  private volatile List<McpTool> tools = List.of();
  private volatile String lastError = "initialization has not completed";

  McpServerSupervisor(String name, McpServerConfig config, McpHost host) {
    this.name = name;
    this.config = config;
    this.host = host;
    this.time = host.time();
  }

  String getName() {
    return name;
  }

  McpServerConfig getConfig() {
    return config;
  }

  /** Starts the supervisor thread on the first call, and returns the time of that call. */
  synchronized Instant start() {
    if (startedAt == null) {
      startedAt = time.steady().instant();
      supervisorThread = Thread.ofVirtual().name("mcp-" + name).start(this::runReconnectLoop);
    }
    return startedAt;
  }

  /**
   * Returns the most recently listed tools, which remain available during a reconnect.
   *
   * @param startupTimeout the maximum wait for the first connection attempt, measured from {@link
   *     #start}
   */
  List<McpTool> getTools(Duration startupTimeout) {
    try {
      if (firstAttemptDone.getCount() > 0
          && !firstAttemptDone.await(
              Duration.between(time.steady().instant(), start().plus(startupTimeout)).toMillis(),
              TimeUnit.MILLISECONDS)) {
        log.info("MCP server {} is still starting; continuing without its tools", name);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return tools;
  }

  /** Returns the open connection, waiting up to {@code connectTimeout} during a reconnect. */
  Optional<McpConnection> awaitConnection() throws InterruptedException {
    try {
      return Optional.of(connection.get(config.connectTimeout(), TimeUnit.SECONDS));
    } catch (ExecutionException | TimeoutException e) {
      return Optional.empty();
    }
  }

  Finding runDiagnostics() {
    int toolCount = getTools(Duration.ofSeconds(config.connectTimeout() + 5L)).size();
    String messagePrefix = "MCP server " + name + ": ";
    if (!lastError.isEmpty()) {
      return Finding.error(messagePrefix + lastError, "Check mcp.servers." + name + ".");
    }
    return toolCount > 0
        ? Finding.ok(messagePrefix + toolCount + " tools")
        : Finding.warning(
            messagePrefix + "no tools are available", "Check mcp.servers." + name + ".toolFilter.");
  }

  private void runReconnectLoop() {
    try {
      for (int failureCount = 1; !closed; failureCount++) {
        Instant attemptStart = time.steady().instant();
        runConnection();
        if (attemptStart.plus(MIN_STABLE_UPTIME).isBefore(time.steady().instant())) {
          failureCount = 1;
        }
        time.sleep(RESTART_BACKOFF.delay(failureCount));
      }
    } catch (InterruptedException e) {
      log.debug("MCP server {} stopped", name);
    } finally {
      firstAttemptDone.countDown();
    }
  }

  private void runConnection() throws InterruptedException {
    String previousError = lastError;
    try (McpConnection activeConnection =
        McpConnection.open(
            config,
            host,
            listing -> tools = McpTool.createTools(this, listing),
            this::resetConnection)) {
      activeConnection.initializeSession();
      lastError = "";
      previousError = "";
      connection.complete(activeConnection);
      firstAttemptDone.countDown();
      log.info("MCP server {} connected with {} tools", name, tools.size());
      lastError = activeConnection.awaitClose();
    } catch (IOException | RuntimeException e) {
      lastError = McpConnection.describeError(e);
    }
    resetConnection();
    firstAttemptDone.countDown();
    if (!closed && !lastError.equals(previousError)) {
      log.warn("MCP server {} is unavailable; reconnecting: {}", name, lastError);
    }
  }

  /** Makes subsequent calls wait for the next connection. */
  private synchronized void resetConnection() {
    if (connection.isDone()) {
      connection = new CompletableFuture<>();
    }
  }

  void close() {
    closed = true;
    Thread thread = supervisorThread;
    if (thread == null) {
      return;
    }
    thread.interrupt();
    try {
      thread.join(STOP_TIMEOUT);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
