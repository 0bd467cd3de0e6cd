package dev.laneway.fakes;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.process.E2eTools;
import dev.laneway.fakes.process.ProcessTree;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs a platform server from crabline, a third-party set of fakes. */
public final class Crabline implements AutoCloseable {

  private static final Duration START_TIMEOUT = Duration.ofSeconds(30);

  /**
   * Crabline keeps its lock files in the OS account's home directory. This script makes it use
   * {@code $HOME}.
   */
  private static final String HOME_OVERRIDE_SCRIPT =
      """
      const os = require('node:os');
      const user = os.userInfo();
      os.userInfo = () => ({ ...user, homedir: process.env.HOME });
      require('node:module').syncBuiltinESMExports();
      """;

  private final Process process;
  private final Path directory;
  private final JsonNode serverInfo;

  /**
   * Starts the server for {@code platform}, such as {@code telegram}, with its files in {@code
   * directory}.
   */
  public Crabline(String platform, Path directory) throws IOException, InterruptedException {
    this.directory = directory;
    Path preloadScript = Files.writeString(directory.resolve("home.cjs"), HOME_OVERRIDE_SCRIPT);
    Path readyFile = directory.resolve("ready.json");
    Path logFile = directory.resolve("output.log");
    ProcessBuilder command =
        new ProcessBuilder(
                E2eTools.NODE.toString(),
                "--require",
                preloadScript.toString(),
                E2eTools.NODE_MODULES
                    .resolve("@openclaw/crabline/dist/src/bin/crabline.js")
                    .toString(),
                "--json",
                "serve",
                platform,
                "--ready-file",
                readyFile.toString(),
                "--recorder",
                directory.resolve("recorded.jsonl").toString())
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(logFile.toFile());
    command.environment().put("HOME", directory.toString());
    process = command.start();
    long deadline = System.nanoTime() + START_TIMEOUT.toNanos();
    while (!Files.exists(readyFile)) {
      if (process.waitFor(20, TimeUnit.MILLISECONDS) || System.nanoTime() > deadline) {
        ProcessTree.killTree(process);
        throw new IOException("crabline did not start: " + Files.readString(logFile));
      }
    }
    serverInfo = Json.parse(Files.readString(readyFile));
  }

  /** Returns the server's ready file, which has its {@code endpoints} and the bot token. */
  public JsonNode getServerInfo() {
    return serverInfo;
  }

  /** Injects an inbound user message and returns the server's response. */
  public JsonNode injectMessage(Map<String, ?> message) throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(serverInfo.at("/endpoints/adminInboundUrl").asText()))
            .header("X-Crabline-Admin-Token", serverInfo.path("adminToken").asText())
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(Json.tree(message).toString()))
            .build();
    try (HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() >= 300) {
        throw new IOException("crabline rejected the message: " + response.body());
      }
      return Json.parse(response.body());
    }
  }

  /** Returns the bot's API calls, each with {@code path}, {@code body} and {@code accepted}. */
  public List<JsonNode> readRecordedCalls() throws IOException {
    String recorded = Files.readString(directory.resolve("recorded.jsonl"));
    return recorded
        .substring(0, recorded.lastIndexOf('\n') + 1)
        .lines()
        .map(Json::parse)
        .filter(line -> line.path("type").asText().equals("api"))
        .toList();
  }

  @Override
  public void close() {
    ProcessTree.killTree(process);
  }
}
