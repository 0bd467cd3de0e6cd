package dev.laneway.support.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

final class ChildProcessTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(20);

  /** Ignores stdin, SIGTERM and SIGHUP, starts a child, and prints both process ids. */
  private static final String SIGNAL_IGNORING_SCRIPT =
      "trap '' TERM HUP; sleep 60 & echo $$; echo $!; wait";

  private static Command createShellCommand(String script) {
    return new Command(List.of("sh", "-c", script), Path.of("."), Map.of("GIVEN", "yes"));
  }

  private static BufferedReader createReader(InputStream input) {
    return new BufferedReader(new InputStreamReader(input, StandardCharsets.UTF_8));
  }

  private static List<ProcessHandle> readProcessHandles(InputStream input) {
    return createReader(input)
        .lines()
        .limit(2)
        .map(pid -> ProcessHandle.of(Long.parseLong(pid)).orElseThrow())
        .toList();
  }

  /** Checks for a missing command, which also holds for a zombie process. */
  private static void awaitTermination(List<ProcessHandle> processes) {
    assertThat(processes).hasSize(2);
    await().until(() -> processes.stream().allMatch(process -> process.info().command().isEmpty()));
  }

  /** Simulates the gateway process. */
  static final class ParentProcess {
    public static void main(String[] args) throws IOException {
      ChildProcess.start(createShellCommand(SIGNAL_IGNORING_SCRIPT))
          .stdout()
          .transferTo(System.out);
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void start_parentKilled_terminatesProcessTree() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process gateway =
        new ProcessBuilder(
                java, "-cp", System.getProperty("java.class.path"), ParentProcess.class.getName())
            .start();
    List<ProcessHandle> processTree = readProcessHandles(gateway.getInputStream());
    gateway.destroyForcibly();
    awaitTermination(processTree);
  }

  @Test
  void close_childIgnoresSigterm_killsProcessTree() throws Exception {
    ChildProcess child = ChildProcess.start(createShellCommand(SIGNAL_IGNORING_SCRIPT));
    List<ProcessHandle> processTree = readProcessHandles(child.stdout());
    child.close();

    assertThat(processTree).hasSize(2).allMatch(process -> process.info().command().isEmpty());
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void close_orphanIgnoresSigterm_preventsLaterWrites(@TempDir Path directory) throws Exception {
    String script =
        "echo $$; (trap '' TERM; (until [ -e closed ]; do sleep 0.01; done; touch late) & echo $!);"
            + " exec sleep 60";
    var child = ChildProcess.start(new Command(List.of("sh", "-c", script), directory, Map.of()));
    List<ProcessHandle> processes = readProcessHandles(child.stdout());
    await().until(() -> processes.getFirst().descendants().findAny().isEmpty());

    child.close();
    Files.createFile(directory.resolve("closed"));

    awaitTermination(processes);
    assertThat(directory.resolve("late")).doesNotExist();
  }

  @Test
  void start_inheritsOnlyAllowedVariables() throws Exception {
    var env = new Command(List.of("env"), Path.of("."), Map.of("GIVEN", "yes"));
    try (var child = ChildProcess.start(env)) {
      assertThat(createReader(child.stdout()).lines())
          .contains("GIVEN=yes")
          .allMatch(line -> line.matches("(GIVEN|PATH|LANG|LC_ALL|TZ|TMPDIR)=.*"));
    }
  }

  @Test
  void call_outOfOrderResponses_matchesByIdAndForwardsOtherMessages() throws Exception {
    String script =
        """
        read a; read b; echo a banner
        echo '{"id":"1","method":"asks"}'
        echo '{"id":"2","error":{"code":7,"message":"no"}}'
        echo '{"id":"1","result":"yes"}'
        """;
    List<JsonNode> receivedMessages = new CopyOnWriteArrayList<>();
    try (var process = JsonProcess.start(createShellCommand(script), receivedMessages::add)) {
      var first = process.call("first", Map.of());
      var second = process.call("second", Map.of());
      assertThat(process.await(first, TIMEOUT).asText()).isEqualTo("yes");
      assertThatThrownBy(() -> process.await(second, TIMEOUT))
          .isInstanceOfSatisfying(RpcException.class, e -> assertThat(e.code()).isEqualTo(7));
      assertThat(receivedMessages)
          .map(json -> json.path("method").asText())
          .containsExactly("asks");
    }
  }

  @Test
  void call_processExits_failsWithStderrTail() throws Exception {
    try (var process =
        JsonProcess.start(createShellCommand("read a; echo no key >&2; exit 3"), _ -> {})) {
      for (int i = 0; i < 2; i++) {
        assertThatThrownBy(() -> process.await(process.call("any", Map.of()), TIMEOUT))
            .hasMessage("sh exited with status 3: no key");
      }
    }
  }

  @Test
  void runCommand_outputClosedWithoutExit_timesOut() {
    Command command = createShellCommand("exec sleep 60 >&-");

    assertThatThrownBy(() -> ProcessCalls.runCommand(command, Duration.ofMillis(50)))
        .hasMessageContaining("sh exceeded the timeout");
  }

  @Test
  void call_childNotReading_doesNotBlock() throws Exception {
    try (var process = JsonProcess.start(createShellCommand("exec sleep 60"), _ -> {})) {
      var response = process.call("big", Map.of("text", "x".repeat(1 << 20)));
      assertThatThrownBy(() -> process.await(response, Duration.ZERO))
          .hasMessageContaining("did not respond");
    }
  }
}
