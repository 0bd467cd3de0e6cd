package dev.laneway.support.process;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Adds a timeout to I/O on a child process's pipes, which an interrupt does not end. */
public final class ProcessCalls {
  public static final int MAX_OUTPUT_BYTES = 4 << 20;

  private ProcessCalls() {}

  /**
   * Runs {@code command} with empty input, and returns its standard output.
   *
   * @throws IOException if it exits with a status other than 0, or exceeds {@code timeout} or
   *     {@link #MAX_OUTPUT_BYTES}
   */
  public static String runCommand(Command command, Duration timeout)
      throws IOException, InterruptedException {
    try (ChildProcess process = ChildProcess.start(command)) {
      process.stdin().close();
      return callWithTimeout(() -> readOutput(process), timeout);
    } catch (TimeoutException e) {
      throw new IOException(command + " exceeded the timeout of " + timeout.toSeconds() + " s", e);
    }
  }

  /**
   * Runs {@code call} on a new thread. After an exception, close the process to end that thread.
   */
  public static <T> T callWithTimeout(Callable<T> call, Duration timeout)
      throws IOException, InterruptedException, TimeoutException {
    var task = new FutureTask<>(call);
    Thread.ofPlatform().daemon().name("process-pipe").start(task);
    try {
      return task.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    }
  }

  private static String readOutput(ChildProcess process) throws IOException, InterruptedException {
    byte[] bytes = process.stdout().readNBytes(MAX_OUTPUT_BYTES + 1);
    if (bytes.length > MAX_OUTPUT_BYTES) {
      throw new IOException(
          "the output of " + process.name() + " exceeds " + MAX_OUTPUT_BYTES + " bytes");
    }
    if (process.waitForExit() != 0) {
      throw new IOException(process.describeExit());
    }
    return new String(bytes, StandardCharsets.UTF_8);
  }
}
