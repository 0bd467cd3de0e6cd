package dev.laneway.external;

import dev.laneway.external.ExternalAgentConfig.Tools;
import dev.laneway.plugin.Time;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * The processes of one agent, by session. Each process serves one session, so a crash fails at most
 * one run and sessions are isolated. Lanes limit the active processes; this pool limits the idle
 * ones.
 *
 * <p>A session is locked from {@link #acquireSession} to {@link #releaseSession}, and while its
 * process is stopping, because two processes must never write to the same agent thread.
 */
final class AgentProcessPool implements AutoCloseable {
  private static final Duration MAX_TICK_INTERVAL = Duration.ofSeconds(5);

  private final ExternalAgentConfig config;
  private final Time time;
  private final Set<String> lockedSessions = new HashSet<>();
  private final SequencedMap<String, IdleProcess> idleProcesses = new LinkedHashMap<>();
  private final Set<AgentProcessConnection> connections = new HashSet<>();
  private @Nullable Thread timerThread;
  private boolean closed;

  /** A process with an open agent thread. */
  record PooledProcess(AgentProtocolClient client, Tools tools, String threadId) {}

  private record IdleProcess(PooledProcess process, Instant idleSince) {}

  AgentProcessPool(ExternalAgentConfig config, Time time) {
    this.config = config;
    this.time = time;
  }

  /**
   * Locks the session, blocking until it is released. Returns its idle process, or null if it has
   * none.
   */
  synchronized @Nullable PooledProcess acquireSession(String sessionKey)
      throws InterruptedException {
    while (!lockedSessions.add(sessionKey)) {
      wait();
    }
    IdleProcess idleProcess = idleProcesses.remove(sessionKey);
    return idleProcess == null ? null : idleProcess.process;
  }

  /** Unlocks the session. A non-null {@code process} is retained for the session's next run. */
  synchronized void releaseSession(String sessionKey, @Nullable PooledProcess process) {
    lockedSessions.remove(sessionKey);
    if (process != null && process.client.getConnection().isAlive()) {
      idleProcesses.put(sessionKey, new IdleProcess(process, time.steady().instant()));
    }
    while (idleProcesses.size() > config.maxIdle()) {
      evictOldestProcess(Thread::startVirtualThread);
    }
    notifyAll();
  }

  /**
   * Takes ownership of {@code connection}.
   *
   * @throws IOException if the pool is closed
   */
  void addConnection(AgentProcessConnection connection) throws IOException {
    if (!tryRegisterConnection(connection)) {
      connection.close();
      throw new IOException("the gateway is shutting down");
    }
    connection.getProcess().exit().thenRun(() -> removeConnection(connection));
  }

  private synchronized boolean tryRegisterConnection(AgentProcessConnection connection) {
    if (closed) {
      return false;
    }
    if (timerThread == null) {
      timerThread = Thread.ofVirtual().name("agent-processes").start(this::runTimerLoop);
    }
    return connections.add(connection);
  }

  private synchronized void removeConnection(AgentProcessConnection connection) {
    connections.remove(connection);
  }

  private void runTimerLoop() {
    Duration tickInterval =
        Collections.min(
            List.of(
                MAX_TICK_INTERVAL,
                config.idleTimeout().dividedBy(4),
                config.silenceTimeout().dividedBy(4)));
    try {
      do {
        time.sleep(tickInterval);
      } while (handleTick());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized boolean handleTick() {
    connections.forEach(
        connection -> connection.getEventQueue().enqueueEvent(new ProcessEventQueue.Event.Tick()));
    Instant expiryCutoff = time.steady().instant().minus(config.idleTimeout());
    while (!idleProcesses.isEmpty()
        && !idleProcesses.firstEntry().getValue().idleSince.isAfter(expiryCutoff)) {
      evictOldestProcess(Thread::startVirtualThread);
    }
    if (connections.isEmpty()) {
      timerThread = null;
    }
    return timerThread != null;
  }

  /** Closes every idle process, and waits until they have exited. */
  void closeIdleProcesses() {
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      synchronized (this) {
        while (!idleProcesses.isEmpty()) {
          evictOldestProcess(executor);
        }
      }
    }
  }

  private void evictOldestProcess(Executor executor) {
    Map.Entry<String, IdleProcess> oldest = idleProcesses.pollFirstEntry();
    lockedSessions.add(oldest.getKey());
    executor.execute(() -> {
      oldest.getValue().process.client.getConnection().close();
      releaseSession(oldest.getKey(), null);
    });
  }

  @Override
  public void close() {
    List<AgentProcessConnection> openConnections;
    synchronized (this) {
      closed = true;
      idleProcesses.clear();
      openConnections = List.copyOf(connections);
      if (timerThread != null) {
        timerThread.interrupt();
      }
    }
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      openConnections.forEach(connection -> executor.execute(connection::close));
    }
  }
}
