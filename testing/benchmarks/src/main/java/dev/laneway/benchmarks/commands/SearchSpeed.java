package dev.laneway.benchmarks.commands;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.laneway.fakes.PostgresServer;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * Measures the response time of the search methods on a large store, over the WebSocket.
 *
 * <p>Arguments: the {@code laneway} launcher, the message count (default 1,000,000), and {@code
 * postgres} to repeat the measurement on a copy in PostgreSQL.
 */
public final class SearchSpeed {
  private static final int RUN_COUNT = 5;
  private static final int VOCABULARY_SIZE = 50_000;
  private static final int WORDS_PER_TEXT = 12;

  private SearchSpeed() {}

  public static void main(String[] arguments) throws IOException {
    if (arguments.length == 0) {
      throw new IllegalArgumentException("expected arguments: LAUNCHER [MESSAGE_COUNT] [postgres]");
    }
    int messageCount = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 1_000_000;
    Path home = Files.createTempDirectory("laneway-search");
    try (var gateway =
        new GatewayProcess(List.of(Path.of(arguments[0]).toAbsolutePath().toString()), home)) {
      Path database = gateway.getStateDirectory().resolve("laneway.db");
      var random = new Random(1);
      SampleStore.populateDatabase(database, messageCount, () -> generateText(random));
      System.out.printf("SQLite, %,d MB%n", Files.size(database) >> 20);
      measureQueries(gateway);
      if (arguments.length > 2) {
        try (var postgres = PostgresServer.launch()) {
          gateway.configure("{storage: {url: '%s'}}".formatted(postgres.getUrl()));
          System.out.println(
              "PostgreSQL: " + gateway.runCommand(Duration.ofHours(1), "storage", "copy").stdout());
          measureQueries(gateway);
        }
      }
    } finally {
      MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  /**
   * Returns words with a Zipf distribution, a word that every text has, and one of two that exclude
   * each other.
   */
  private static String generateText(Random random) {
    return random
        .doubles(WORDS_PER_TEXT)
        .mapToObj(value -> "w" + (int) Math.pow(VOCABULARY_SIZE, value))
        .collect(joining(" ", " Please ", random.nextBoolean() ? " north 請求書" : " south"));
  }

  private static void measureQueries(GatewayProcess gateway) {
    GatewayClient operator = gateway.start().getClient();
    String link =
        operator
            .callMethod("invites.create", Map.of("name", UUID.randomUUID().toString()))
            .path("url")
            .asText();
    System.out.println("median (maximum) in ms, and matches: conversations | a guest's | messages");
    try (var guest =
        GatewayClient.connect(gateway.getPort(), link.substring(link.lastIndexOf('=') + 1))) {
      for (String query :
          List.of(
              "please",
              "please w1 w2",
              "w300",
              "w49000",
              "question 17",
              "請求書",
              "plea",
              "please w12x",
              "absent",
              "north south")) {
        System.out.printf(
            "%s | %s | %s  %s%n",
            measureQuery(operator, "sessions.search", query),
            measureQuery(guest, "sessions.search", query),
            measureQuery(operator, "messages.search", query),
            query);
      }
    }
    gateway.terminate();
  }

  private static String measureQuery(GatewayClient client, String method, String query) {
    List<Long> millis = new ArrayList<>();
    int matchCount = 0;
    for (int i = 0; i < RUN_COUNT; i++) {
      long startNanos = System.nanoTime();
      JsonNode result = client.callMethod(method, Map.of("query", query, "limit", 50));
      millis.add(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos));
      matchCount = result.path("matches").size() + result.path("messages").size();
    }
    Collections.sort(millis);
    return "%4d (%4d) %2d".formatted(millis.get(RUN_COUNT / 2), millis.getLast(), matchCount);
  }
}
