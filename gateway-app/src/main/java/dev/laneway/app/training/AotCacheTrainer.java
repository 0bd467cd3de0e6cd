package dev.laneway.app.training;

import dev.laneway.app.cli.Cli;
import dev.laneway.app.client.AdminClient;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.StateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Starts a gateway in a temporary directory, sends it messages over the WebSocket and Telegram, and
 * runs the common commands. The JVM loads every class of a cache at start-up, so the gateway is a
 * separate process with a separate cache. It inherits none of the operator's variables.
 */
public final class AotCacheTrainer {
  private static final int TURN_COUNT = 3;
  private static final String MESSAGE = "Hello?";
  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

  private static final List<String> COMMANDS =
      List.of(
          "send Hello",
          "status",
          "why",
          "why Hello",
          "sessions",
          "sessions show main",
          "usage --by sender,day",
          "usage --csv",
          "usage --json --by chat --days 90",
          "pairing",
          "outbox",
          "cron list",
          "open",
          "config show --changed");

  private final Installation installation;
  private final Semaphore answers = new Semaphore(0);

  private AotCacheTrainer(Installation installation) {
    this.installation = installation;
  }

  /**
   * Runs the workload.
   *
   * @param gatewayCommand the command line that starts the gateway
   */
  public static void main(String[] gatewayCommand) throws Exception {
    Path temporaryDirectory = Files.createTempDirectory("laneway-training");
    var installation =
        new Installation(
            Map.of("LANEWAY_STATE_DIR", temporaryDirectory.toString()), temporaryDirectory);
    var trainer = new AotCacheTrainer(installation);
    try (var server = TrainingServer.start(trainer.answers::release)) {
      StateDirectory.writePrivateFile(
          installation.getConfigFile(),
          """
          {gateway: {port: 0}, agents: {defaults: {model: "local/model"}},
           models: {providers: {local: {baseUrl: "%1$s/v1", models: [{id: "model", cost: {input: 0.5, output: 2}}]}}},
           channels: {telegram: {botToken: "1:training", apiRoot: "%1$s", dmPolicy: "open", allowFrom: ["*"], pacing: false}}}
          """
              .formatted(server.getUrl()));
      trainer.runWorkload(
          server, new ProcessBuilder(gatewayCommand).directory(temporaryDirectory.toFile()));
    } finally {
      try (Stream<Path> files = Files.walk(temporaryDirectory)) {
        for (Path file : files.toList().reversed()) {
          Files.delete(file);
        }
      }
    }
    System.exit(0);
  }

  private void runWorkload(TrainingServer server, ProcessBuilder builder)
      throws IOException, InterruptedException {
    builder.environment().keySet().retainAll(List.of("LANG", "LC_ALL", "LC_CTYPE"));
    builder
        .environment()
        .put("LANEWAY_STATE_DIR", installation.getStateDirectory().root().toString());
    Process gateway = builder.inheritIO().start();
    try {
      while (installation.getStateDirectory().findRunningPort().isEmpty()) {
        if (gateway.waitFor(POLL_INTERVAL)) {
          throw new IllegalStateException(
              "the gateway process exited before it published its port");
        }
      }
      sendMessages(server);
      COMMANDS.forEach(this::runCommand);
    } finally {
      // The gateway writes its cache on exit.
      gateway.destroy();
      gateway.waitFor();
    }
  }

  private void runCommand(String command) {
    String[] arguments = command.split(" ");
    if (Cli.execute(installation, arguments) != 0) {
      throw new IllegalStateException("`laneway " + command + "` failed");
    }
  }

  private void sendMessages(TrainingServer server) throws InterruptedException {
    try (AdminClient client =
        AdminClient.connect(
            installation,
            List.of(),
            (_, event) -> {
              if (event.path("outcome").asText().equals("answered")) {
                answers.release();
              }
            })) {
      for (int turn = 1; turn <= TURN_COUNT; turn++) {
        client.call(
            "chat.send",
            Map.of("sessionKey", "main", "message", MESSAGE, "idempotencyKey", "turn-" + turn));
        awaitAnswer();
      }
    }
    for (int turn = 1; turn <= TURN_COUNT; turn++) {
      server.enqueueMessage(MESSAGE);
      awaitAnswer();
    }
  }

  private void awaitAnswer() throws InterruptedException {
    if (!answers.tryAcquire(30, TimeUnit.SECONDS)) {
      throw new IllegalStateException("a message was not answered within 30 s");
    }
  }
}
