package dev.laneway.app.setup;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.app.client.AdminClient;
import dev.laneway.app.logging.Logging;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.Gateway;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.LoggingConfig;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.livecheck.LiveCheckTargets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a live check in the installation's gateway. If none is running, it runs one for the duration
 * of the check, because receiving a reply also consumes other senders' messages.
 */
public final class LiveCheckClient {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  /** The parameters of {@code channels.check.start}. */
  public record Request(
      String channel,
      @Nullable String account,
      String chat,
      @Nullable String thread,
      int timeoutSeconds) {}

  private final Installation installation;
  private final Consumer<CheckResult> resultListener;
  private final Consumer<String> promptListener;

  public LiveCheckClient(
      Installation installation,
      Consumer<CheckResult> resultListener,
      Consumer<String> promptListener) {
    this.installation = installation;
    this.resultListener = resultListener;
    this.promptListener = promptListener;
  }

  /** Passes each result to the listener as it arrives, and returns all of them. */
  public List<CheckResult> runCheck(Request request) throws InterruptedException {
    if (installation.getStateDirectory().findRunningPort().isPresent()) {
      return pollCheck(request);
    }
    var loader = new ConfigLoader(installation);
    LiveCheckTargets.findAccount(loader.load().config(), request.channel(), request.account());
    promptListener.accept(
        "No gateway is running, so one runs until the check ends. It handles other messages as"
            + " usual.");
    try (Gateway _ = Gateway.start(installation, loader, Time.system(), this::configureLogging)) {
      return pollCheck(request);
    }
  }

  private void configureLogging(LoggingConfig config) {
    Logging.configure(
        new LoggingConfig(LoggingConfig.Level.ERROR, config.format()), installation.getScrubber());
  }

  private List<CheckResult> pollCheck(Request request) throws InterruptedException {
    try (AdminClient client = AdminClient.connect(installation)) {
      JsonNode checkId = client.call("channels.check.start", request);
      List<CheckResult> results = new ArrayList<>();
      String lastPrompt = "";
      while (true) {
        JsonNode status = client.call("channels.check.status", checkId);
        while (results.size() < status.path("results").size()) {
          results.add(parseResult(request, status.path("results").path(results.size())));
          resultListener.accept(results.getLast());
        }
        if (status.path("finished").asBoolean()) {
          return results;
        }
        String prompt = status.path("prompt").asText();
        if (!prompt.isEmpty() && !prompt.equals(lastPrompt)) {
          promptListener.accept(prompt);
        }
        lastPrompt = prompt;
        Thread.sleep(POLL_INTERVAL);
      }
    }
  }

  private static CheckResult parseResult(Request request, JsonNode result) {
    return new CheckResult(
        request.channel() + " " + result.path("capability").asText(),
        new Finding(
            Finding.Level.valueOf(result.path("level").asText().toUpperCase(Locale.ROOT)),
            result.path("message").asText(),
            result.path("fix").asText()));
  }
}
