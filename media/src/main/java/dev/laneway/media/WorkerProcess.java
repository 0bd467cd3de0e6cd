package dev.laneway.media;

import dev.laneway.media.WorkerProtocol.Response;
import dev.laneway.plugin.FileData;
import dev.laneway.support.process.ChildProcess;
import dev.laneway.support.process.Command;
import dev.laneway.support.process.ProcessCalls;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One worker JVM. It handles one file at a time. */
final class WorkerProcess implements AutoCloseable {
  private static final String MAIN_CLASS = "dev.laneway.mediaworker.WorkerMain";

  private final TemporaryDirectory directory;
  private final ChildProcess process;
  private final DataOutputStream requests;
  private final DataInputStream responses;

  private WorkerProcess(TemporaryDirectory directory, ChildProcess process) {
    this.directory = directory;
    this.process = process;
    this.requests = new DataOutputStream(process.stdin());
    this.responses = new DataInputStream(process.stdout());
  }

  static WorkerProcess start(int heapMb) throws IOException {
    TemporaryDirectory directory = TemporaryDirectory.create();
    List<String> arguments =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx" + heapMb + "m",
            "-Xms32m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:+DisplayVMOutputToStderr",
            "-Xlog:disable",
            "-Djava.awt.headless=true",
            "-Djava.io.tmpdir=" + directory.path(),
            "-Dpdfbox.fontcache=" + directory.path(),
            "-Djavax.xml.accessExternalDTD=",
            "-Djavax.xml.accessExternalSchema=",
            "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
            "-Dslf4j.internal.verbosity=ERROR",
            "-cp",
            buildClassPath(),
            MAIN_CLASS);
    try {
      return new WorkerProcess(
          directory, ChildProcess.start(new Command(arguments, directory.path(), Map.of())));
    } catch (IOException e) {
      directory.close();
      throw e;
    }
  }

  /**
   * Returns this JVM's class path, and the {@code media} directory that an installation has beside
   * its jars.
   */
  private static String buildClassPath() {
    List<Path> entries =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(entry -> Path.of(entry).toAbsolutePath())
            .toList();
    return Stream.concat(
            entries.stream().map(Path::toString),
            Stream.of(entries.getFirst().resolveSibling("media") + File.separator + "*"))
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Converts {@code file}. After an exception, the worker must be closed. */
  Response convertFile(FileData file, Duration timeout)
      throws IOException, InterruptedException, TimeoutException {
    return ProcessCalls.callWithTimeout(
        () -> {
          WorkerProtocol.writeRequest(requests, file);
          return WorkerProtocol.readResponse(responses);
        },
        timeout);
  }

  /** Returns the exit status and the end of standard error. Call it after {@link #close}. */
  String describeExit() {
    return process.describeExit();
  }

  @Override
  public void close() {
    process.close();
    directory.close();
  }
}
