package dev.laneway.support.process;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A child process that terminates with its descendants when it is closed or the gateway exits. */
public final class ChildProcess implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ChildProcess.class);

  private static final Duration TERMINATION_TIMEOUT = Duration.ofSeconds(1);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(2);
  private static final int MAX_STDERR_LINES = 8;
  private static final int MAX_STDERR_LINE_BYTES = 500;

  private final String name;
  private final Process process;
  private final CompletableFuture<?> groupKilled;
  private final Thread stderrReader;
  private final Deque<String> stderrTail = new ArrayDeque<>();

  private ChildProcess(String name, Process process, Supervisor supervisor) {
    this.name = name;
    this.process = process;
    this.groupKilled = process.onExit().thenCompose(_ -> supervisor.killGroup());
    this.stderrReader =
        Thread.ofPlatform().daemon().name(name + "-stderr").unstarted(this::readStderr);
  }

  /**
   * Starts {@code command}.
   *
   * @throws IOException with a message for the operator, if the executable is missing or fails to
   *     start
   */
  public static ChildProcess start(Command command) throws IOException {
    Path executable =
        command
            .locate()
            .orElseThrow(() -> new IOException(command + " is not installed, or not executable"));
    Supervisor supervisor = Supervisor.start();
    List<String> arguments = new ArrayList<>(command.arguments());
    arguments.set(0, executable.toString());
    arguments.addAll(0, supervisor.getCommandPrefix());

    Process process = null;
    try {
      var builder = new ProcessBuilder(arguments).directory(command.directory().toFile());
      builder.environment().clear();
      builder.environment().putAll(command.buildEnvironment());
      process = builder.start();
      supervisor.superviseChild(process);
    } catch (IOException | RuntimeException e) {
      if (process != null) {
        process.destroyForcibly();
      }
      supervisor.killGroup();
      throw e;
    }

    var child = new ChildProcess(String.valueOf(executable.getFileName()), process, supervisor);
    child.stderrReader.start();
    return child;
  }

  /** Returns the file name of the executable. */
  public String name() {
    return name;
  }

  public OutputStream stdin() {
    return process.getOutputStream();
  }

  public InputStream stdout() {
    return process.getInputStream();
  }

  /** Blocks until the process exits, and returns its exit status. */
  public int waitForExit() throws InterruptedException {
    return process.waitFor();
  }

  /** Returns the exit status and the last lines of standard error. Call it after {@link #close}. */
  public String describeExit() {
    try {
      stderrReader.join(TERMINATION_TIMEOUT);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    String status =
        process.isAlive() ? " was killed" : " exited with status " + process.exitValue();
    synchronized (stderrTail) {
      return name + status + (stderrTail.isEmpty() ? "" : ": " + String.join("\n", stderrTail));
    }
  }

  /**
   * Sends SIGTERM, waits up to one second, and then kills the process, its descendants and the
   * orphans in its process group. None of them runs after this method returns.
   */
  @Override
  public void close() {
    List<ProcessHandle> descendants =
        process.isAlive() ? process.descendants().toList() : List.of();
    // Process.destroy also closes the streams, which blocks behind a pending write.
    ProcessHandle handle = process.toHandle();
    handle.destroy();
    awaitCompletion(process.onExit());
    handle.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    awaitCompletion(groupKilled);
    long deadline = System.nanoTime() + TERMINATION_TIMEOUT.toNanos();
    while (descendants.stream().anyMatch(ChildProcess::isRunning)
        && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
  }

  private static void awaitCompletion(CompletableFuture<?> future) {
    future
        .thenApply(_ -> true)
        .completeOnTimeout(false, TERMINATION_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  /** A zombie process is alive until it is reaped, but has no command. */
  private static boolean isRunning(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }

  private void readStderr() {
    try (InputStream stderr = process.getErrorStream()) {
      var lines = new LineReader(stderr, MAX_STDERR_LINE_BYTES);
      for (var line = lines.readLine(); line != null; line = lines.readLine()) {
        String text = new String(line.bytes(), StandardCharsets.UTF_8).strip();
        log.debug("{}: {}", name, text);
        synchronized (stderrTail) {
          stderrTail.add(text);
          if (stderrTail.size() > MAX_STDERR_LINES) {
            stderrTail.remove();
          }
        }
      }
    } catch (IOException e) {
      log.debug("The standard error of {} closed", name, e);
    }
  }
}
