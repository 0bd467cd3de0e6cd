package dev.laneway.app.tui;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.process.ProcessTree;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A terminal on a dedicated tmux server. */
final class TmuxTerminal implements AutoCloseable {
  private final Path socket;
  private final Map<String, String> environment;

  /**
   * Starts the command of {@code processBuilder} in {@code directory}. The screen is retained after
   * it exits.
   */
  TmuxTerminal(Path directory, ProcessBuilder processBuilder) throws IOException {
    this.socket = directory.resolve("tmux");
    this.environment = new HashMap<>(processBuilder.environment());
    environment.put("LANG", "C.UTF-8");
    // The class path exceeds tmux's maximum command length, so the command goes in a script.
    Path script =
        Files.writeString(
            directory.resolve("run.sh"),
            processBuilder.command().stream()
                    .map(argument -> "'" + argument.replace("'", "'\\''") + "'")
                    .collect(joining(" "))
                + "\necho \"exit $?\"\nread -r _\n");
    runTmux(
        "-f",
        "/dev/null",
        "new-session",
        "-d",
        "-x",
        "100",
        "-y",
        "30",
        "-c",
        directory.toString(),
        "sh",
        script.toString());
  }

  static TmuxTerminal startLaneway(Path directory, GatewayProcess gateway, String... arguments)
      throws IOException {
    return new TmuxTerminal(directory, gateway.createProcessBuilder(List.of(arguments)));
  }

  void typeText(String text) {
    runTmux("send-keys", "-l", text);
  }

  void pressKey(String key) {
    runTmux("send-keys", key);
  }

  /** Types {@code line}, and presses Enter only after it is echoed, to avoid paste detection. */
  void submitLine(String line) {
    typeText(line);
    awaitText(line);
    pressKey("Enter");
  }

  /** Returns the scrollback and the screen. */
  String captureText() {
    return runTmux("capture-pane", "-p", "-J", "-S", "-");
  }

  String getTitle() {
    return runTmux("display-message", "-p", "#{pane_title}");
  }

  String awaitText(String... expectedTexts) {
    await()
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(() -> assertThat(captureText()).contains(expectedTexts));
    return captureText();
  }

  private String runTmux(String... arguments) {
    var builder =
        new ProcessBuilder(
                Stream.concat(
                        Stream.of("tmux", "-u", "-S", socket.toString()), Stream.of(arguments))
                    .toList())
            .redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(environment);
    try {
      Process process = builder.start();
      String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      assertThat(process.onExit().join().exitValue()).as(output).isZero();
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Kills the processes and waits for them, so that none writes while the directory is deleted. */
  @Override
  public void close() {
    long shellPid = Long.parseLong(runTmux("display-message", "-p", "#{pane_pid}").strip());
    // The server exits with the shell, so only the shell's children are killed first.
    new ProcessTree(ProcessHandle.of(shellPid).stream().flatMap(ProcessHandle::children).toList())
        .killAll();
    runTmux("kill-server");
  }
}
