package dev.laneway.support.process;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A shell that ends one child's process group, even if the JVM is killed and runs no shutdown hook.
 *
 * <p>The shell blocks on a pipe from the JVM. If the pipe closes, it sends SIGTERM, and SIGKILL one
 * second later. Without {@code setsid} (macOS) it signals only the child. Without {@code sh}
 * (Windows) it does not exist, and the child must exit at the end of its standard input.
 */
final class Supervisor {
  private static final Logger log = LoggerFactory.getLogger(Supervisor.class);
  private static final String SYSTEM_PATH = "/usr/bin:/bin:/run/current-system/sw/bin";
  private static final String SCRIPT =
      """
      trap '' HUP INT TERM
      read -r child && [ -n "$child" ] || exit
      if ! read -r unused; then
        kill -s TERM -- "$child" || exit
        for attempt in 1 2 3 4 5 6 7 8 9 10; do sleep 0.1; kill -s 0 -- "$child" || exit; done
      fi
      kill -s KILL -- "$child"
      """;

  private final List<String> setsidPrefix;
  private final OutputStream pipe;
  private final CompletableFuture<?> exit;

  private Supervisor(List<String> setsidPrefix, OutputStream pipe, CompletableFuture<?> exit) {
    this.setsidPrefix = setsidPrefix;
    this.pipe = pipe;
    this.exit = exit;
  }

  static Supervisor start() throws IOException {
    List<String> setsidPrefix =
        Command.locate("setsid", SYSTEM_PATH).stream().map(Path::toString).toList();
    Optional<Path> shell = Command.locate("sh", SYSTEM_PATH);
    if (shell.isEmpty()) {
      return new Supervisor(
          setsidPrefix, OutputStream.nullOutputStream(), CompletableFuture.allOf());
    }
    List<String> arguments = new ArrayList<>(setsidPrefix);
    arguments.addAll(List.of(shell.get().toString(), "-c", SCRIPT));
    var builder =
        new ProcessBuilder(arguments)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    builder.environment().put("PATH", SYSTEM_PATH);
    Process process = builder.start();
    return new Supervisor(setsidPrefix, process.getOutputStream(), process.onExit());
  }

  /** Returns the arguments that make the command after them start its own process group. */
  List<String> getCommandPrefix() {
    return setsidPrefix;
  }

  /** Supervises {@code child}, which was started with {@link #getCommandPrefix}. */
  void superviseChild(Process child) throws IOException {
    String killTarget = (setsidPrefix.isEmpty() ? "" : "-") + child.pid() + "\n";
    pipe.write(killTarget.getBytes(StandardCharsets.US_ASCII));
    pipe.flush();
  }

  /** Sends SIGKILL to the child's process group, if any. The future completes once it is sent. */
  CompletableFuture<?> killGroup() {
    try (pipe) {
      pipe.write('\n');
    } catch (IOException e) {
      log.debug("Cannot write to the supervisor, which has already exited", e);
    }
    return exit;
  }
}
