package dev.laneway.benchmarks.commands;

import static com.google.common.math.Quantiles.median;
import static dev.laneway.benchmarks.commands.SampleStore.FIRST_USER_ID;
import static dev.laneway.benchmarks.commands.SampleStore.GROUP_CHAT_ID;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.laneway.fakes.PostgresServer;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.telegram.FakeTelegram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Measures the wall-clock time of each command that uses the store or the gateway, on a small and a
 * large store. It excludes {@code tui}, which does not exit. {@code storage copy} requires
 * PostgreSQL.
 *
 * <p>Arguments: the {@code laneway} launcher, then the message count of the large store (default
 * 1,000,000).
 */
public final class CommandSpeed {
  /** The minimum that gives every command some data. */
  private static final int SMALL_MESSAGE_COUNT = 50;

  private static final int RUN_COUNT = 3;
  private static final Duration TIMEOUT = Duration.ofMinutes(10);

  private final GatewayProcess gateway;
  private final FakeModel model;
  private final FakeTelegram telegram;
  private final Map<String, List<Long>> millisByCommand = new LinkedHashMap<>();

  private CommandSpeed(GatewayProcess gateway, FakeModel model, FakeTelegram telegram) {
    this.gateway = gateway;
    this.model = model;
    this.telegram = telegram;
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (arguments.length == 0) {
      throw new IllegalArgumentException("expected arguments: LAUNCHER [MESSAGE_COUNT]");
    }
    String launcher = Path.of(arguments[0]).toAbsolutePath().toString();
    int largeMessageCount = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 1_000_000;
    Map<String, List<Long>> small = measureStore(launcher, SMALL_MESSAGE_COUNT);
    Map<String, List<Long>> large = measureStore(launcher, largeMessageCount);
    System.out.printf("%,9d  %,9d  messages; medians%n", SMALL_MESSAGE_COUNT, largeMessageCount);
    small.forEach((command, times) ->
        System.out.printf(
            "%6.0f ms  %6.0f ms  %s%n",
            median().compute(times),
            median().compute(requireNonNull(large.get(command))),
            command));
  }

  private static Map<String, List<Long>> measureStore(String launcher, int messageCount)
      throws IOException, InterruptedException {
    Path home = Files.createTempDirectory("laneway-commands");
    try (var model = FakeModel.start();
        var telegram = new FakeTelegram();
        var gateway = new GatewayProcess(List.of(launcher), home).withModel(model.getBaseUrl())) {
      gateway.configure(
          "{channels: {telegram: {botToken: '%s', apiRoot: '%s'}}}"
              .formatted(FakeTelegram.TOKEN, telegram.url()));
      Path database = gateway.getStateDirectory().resolve("laneway.db");
      SampleStore.populateDatabase(database, messageCount);
      System.out.printf("%,d messages, %,d MB%n", messageCount, Files.size(database) >> 20);
      var benchmark = new CommandSpeed(gateway, model, telegram);
      benchmark.measureAllCommands();
      return benchmark.millisByCommand;
    } finally {
      MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private void measureAllCommands() throws InterruptedException {
    // The gateway extracts SQLite's native library to the state directory, where commands reuse it.
    gateway.start();
    gateway.terminate();
    for (int runIndex = 0; runIndex < RUN_COUNT; runIndex++) {
      measureReadCommands();
    }
    gateway.start();
    for (int runIndex = 0; runIndex < RUN_COUNT; runIndex++) {
      model.setHandler(call -> call.sendAnswer("Done."));
      measureChatCommands(runIndex);
      measureAccessCommands(runIndex);
      measureJobCommands();
    }
    // These copy the entire store, so they run once.
    measureCommand("Wrote", "backup copy.db");
    gateway.terminate();
    measureCommand("Restored", "restore copy.db");
    try (var database = PostgresServer.launch()) {
      gateway.configure("{storage: {url: '%s'}}".formatted(database.getUrl()));
      measureCommand("Copied", "storage copy");
    }
  }

  /** Measures the commands that read the store directly and need no gateway. */
  private void measureReadCommands() {
    measureCommand("Answered in", "why");
    measureCommand("Message 2 from", "why 2");
    measureCommand("Answered in", "why --person " + (FIRST_USER_ID + 1));
    measureCommand("in a room", "why --chat " + GROUP_CHAT_ID);
    measureCommand("answered", "why --list 20");
    measureCommand("No such message", "why words that nobody wrote");
    measureCommand("No gateway is running", "status");
    measureCommand("agent:main:", "sessions");
    measureCommand("failing build", "sessions show telegram:group:" + GROUP_CHAT_ID);
    measureCommand("failing build", "sessions export telegram:direct:" + (FIRST_USER_ID + 1));
    measureCommand("Paired:", "pairing list");
    measureCommand("undeliverable", "outbox list");
    measureCommand("it can be read", "doctor");
  }

  private void measureChatCommands(int runIndex) {
    measureCommand("\"running\" : true", "status --json");
    measureCommand("Done.", "send hello");
    measureCommand(
        "Deleted", "sessions delete … --yes", "telegram:direct:" + (FIRST_USER_ID + 2 + runIndex));
    String sendNumber = callMethod("outbox.list").at("/sends/0/number").asText();
    measureCommand("Discarded", "outbox discard …", sendNumber);
    measureCommand("tried again", "outbox retry …", sendNumber);
  }

  private void measureAccessCommands(int runIndex) {
    long userId = 7000L + runIndex;
    measureCommand("Rejected", "pairing reject …", requestPairingCode(userId));
    measureCommand("Approved", "pairing approve …", requestPairingCode(userId));
    measureCommand("Revoked", "pairing revoke …", "telegram:" + userId);
    measureCommand("#code=", "open");
    measureCommand("Send this link", "invite Grace");
    measureCommand("Grace", "invite list");
    measureCommand("Revoked", "invite revoke Grace");
  }

  private void measureJobCommands() throws InterruptedException {
    measureCommand("Added job", "cron add --every 1d report");
    measureCommand("report", "cron list");
    String jobId = callMethod("cron.list").at("/jobs/0/id").asText();
    measureCommand("Paused", "cron pause …", jobId);
    measureCommand("Resumed", "cron resume …", jobId);
    model.holdCalls();
    measureCommand("Started", "cron run …", jobId);
    model.awaitNextCall();
    measureCommand("running", "tasks");
    measureCommand(
        "Cancelled", "tasks cancel …", callMethod("tasks.list").at("/tasks/0/id").asText());
    measureCommand("Removed", "cron remove …", jobId);
  }

  private String requestPairingCode(long userId) {
    var replySent = new CompletableFuture<Boolean>();
    telegram.onSend(sent -> {
      if (sent.chat() == userId) {
        replySent.complete(true);
      }
    });
    telegram.deliverMessage(telegram.createMessage(userId, userId, "let me in"));
    replySent.orTimeout(30, TimeUnit.SECONDS).join();
    return callMethod("pairing.list").at("/requests/0/code").asText();
  }

  private JsonNode callMethod(String method) {
    return gateway.getClient().callMethod(method, Map.of());
  }

  private void measureCommand(String expected, String command) {
    measureCommand(expected, command, "");
  }

  /**
   * Runs {@code command} with "…" replaced by {@code argument}, and records its time. Fails unless
   * the output contains {@code expected}.
   */
  private void measureCommand(String expected, String command, String argument) {
    long start = System.nanoTime();
    GatewayProcess.CommandResult result =
        gateway.runCommand(TIMEOUT, command.replace("…", argument).split(" "));
    long elapsed = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    if (!(result.stdout() + result.stderr()).contains(expected)) {
      throw new AssertionError(command + ": expected \"" + expected + "\" in " + result);
    }
    millisByCommand.computeIfAbsent(command, _ -> new ArrayList<>()).add(elapsed);
  }
}
