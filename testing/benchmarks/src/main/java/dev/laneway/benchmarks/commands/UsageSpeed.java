package dev.laneway.benchmarks.commands;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.store.SqlStore;
import dev.laneway.store.api.Store;
import dev.laneway.store.model.UsageKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Measures usage reports on a company's year: 200 senders, each with 4 chats and 3 models, chosen
 * uniformly.
 *
 * <p>Arguments: the {@code laneway} launcher, then the message count (default 1,000,000).
 */
public final class UsageSpeed {
  private static final int SENDER_COUNT = 200;
  private static final int DAY_COUNT = 365;
  private static final int RUN_COUNT = 3;
  private static final String PRICES =
      IntStream.range(0, 3)
          .mapToObj(
              "{id: 'model-%d', cost: {input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75}}"
                  ::formatted)
          .collect(
              Collectors.joining(
                  ", ",
                  "{models: {providers: {acme: {baseUrl: 'http://127.0.0.1:1/v1', models: [",
                  "]}}}}"));

  private UsageSpeed() {}

  public static void main(String[] arguments) throws IOException {
    if (arguments.length == 0) {
      throw new IllegalArgumentException("expected arguments: LAUNCHER [MESSAGE_COUNT]");
    }
    Path home = Files.createTempDirectory("laneway-usage");
    try (var gateway =
        new GatewayProcess(List.of(Path.of(arguments[0]).toAbsolutePath().toString()), home)) {
      gateway.configure(PRICES).start().terminate();
      printMedian("laneway sessions, on an empty store", () -> gateway.runCommand("sessions"));
      printMedian("laneway usage, on an empty store", () -> runCommand(gateway, ""));
      populateDatabase(
          gateway.getStateDirectory().resolve("laneway.db"),
          arguments.length > 1 ? Integer.parseInt(arguments[1]) : 1_000_000);
      measureCommand(gateway);
      measureMethod(gateway.start().getClient());
    } finally {
      MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  /**
   * Records each message's usage. A report reads no other row, except one message for each sender's
   * name.
   */
  private static void populateDatabase(Path database, int messageCount) {
    var random = new SplittableRandom(1);
    LocalDate firstDay = LocalDate.now(ZoneOffset.UTC).minusDays(DAY_COUNT - 1);
    try (Store store = SqlStore.openSqlite(database)) {
      Store.WriteTransaction transaction = store.begin();
      for (long index = 0; index < messageCount; index++) {
        int sender = random.nextInt(SENDER_COUNT);
        int chat = random.nextInt(4);
        var key =
            new UsageKey(
                firstDay.plusDays(index * DAY_COUNT / messageCount),
                "telegram:" + (SampleStore.FIRST_USER_ID + sender),
                "telegram",
                chat == 0
                    ? Long.toString(SampleStore.FIRST_USER_ID + sender)
                    : "-100" + (sender % 10) + chat,
                "main",
                "acme/model-" + random.nextInt(3));
        transaction.tables().usage().add(key, new TokenUsage(3000, 400, 2000, 500, 100));
      }
      transaction.commit();
    }
  }

  private static void measureCommand(GatewayProcess gateway) {
    LocalDate lastMonthEnd = LocalDate.now(ZoneOffset.UTC).withDayOfMonth(1).minusDays(1);
    // This period lacks a day at each end, so it has the most days outside whole months.
    String slowestPeriod =
        " --since=%s --until=%s"
            .formatted(lastMonthEnd.minusMonths(10).withDayOfMonth(2), lastMonthEnd.minusDays(1));
    for (String options :
        List.of(
            "--by=sender",
            "--by=chat",
            "--by=day,sender",
            "--by=day,sender --csv",
            "--by=day,sender --json",
            "--by=day,chat",
            "--by=day,model --days=365",
            "--by=sender" + slowestPeriod,
            "--by=sender,chat,model" + slowestPeriod,
            "--by=day,chat --days=365 --sender=telegram:" + SampleStore.FIRST_USER_ID,
            "--by=day,sender --days=365",
            "--by=day,chat --days=365")) {
      printMedian("laneway usage " + options, () -> runCommand(gateway, options));
    }
  }

  private static void measureMethod(GatewayClient client) {
    for (int days : List.of(30, DAY_COUNT)) {
      for (String dimension : List.of("model", "day", "sender", "chat")) {
        printMedian(
            "usage.report by " + dimension + ", " + days + " days",
            () ->
                client.callMethod("usage.report", Map.of("by", List.of(dimension), "days", days)));
      }
    }
  }

  private static void runCommand(GatewayProcess gateway, String options) {
    GatewayProcess.CommandResult result = gateway.runCommand(("usage " + options).split(" "));
    if (result.exitCode() != 0) {
      throw new IllegalStateException("usage " + options + " failed: " + result.stderr());
    }
  }

  private static void printMedian(String label, Runnable operation) {
    long[] millis = new long[RUN_COUNT];
    for (int index = 0; index < RUN_COUNT; index++) {
      long startNanos = System.nanoTime();
      operation.run();
      millis[index] = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    }
    Arrays.sort(millis);
    System.out.printf("%6d ms  %s%n", millis[RUN_COUNT / 2], label);
  }
}
