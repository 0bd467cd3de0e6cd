package dev.laneway.benchmarks.web;

import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.laneway.fakes.browser.Browser;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.store.SqlStore;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.Tables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Measures the page's time to interactive on a large store, and its frame intervals while a long
 * answer streams. Time to interactive runs from navigation start, with an empty cache, to the first
 * frame after the session list, history and composer are rendered.
 *
 * <p>Argument: the path of {@code laneway}.
 */
public final class PageSpeed {
  private static final int SESSION_COUNT = 100_000;
  private static final int MESSAGE_COUNT = 5000;
  private static final int ANSWER_CHARACTERS = 200_000;
  private static final int FRAGMENT_LENGTH = 100;
  private static final Duration FRAGMENT_INTERVAL = Duration.ofMillis(2);
  private static final int PAGE_LOAD_COUNT = 5;
  private static final String SESSION_KEY = "agent:main:main";
  private static final String CODE = "int twice(int n) { return n * 2; } // a line of code\n";
  private static final String SECTION =
      "## A heading\n\n"
          + "Some **bold** words, `code` and a [link](https://example.com). ".repeat(6)
          + "\n\n- one\n- two\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```java\n"
          + CODE.repeat(4)
          + "```\n\n";

  private static final String FRAME_MONITOR_SCRIPT =
      """
      let last = 0;
      window.gaps = [];
      const frame = (now) => {
        if (window.seen) window.usableAt ??= performance.now();
        window.seen ||= [".sessions a", ".answer", "#message"].every((part) => document.querySelector(part));
        gaps.push(now - last);
        last = now;
        requestAnimationFrame(frame);
      };
      requestAnimationFrame(frame);
      """;

  private final FakeModel model;
  private final Browser browser;

  private PageSpeed(FakeModel model, Browser browser) {
    this.model = model;
    this.browser = browser;
  }

  public static void main(String[] arguments) throws Exception {
    if (arguments.length != 1) {
      throw new IllegalArgumentException("expected argument: LAUNCHER");
    }
    Path home = Files.createTempDirectory("laneway-page");
    try (FakeModel model = FakeModel.start();
        var gateway =
            new GatewayProcess(List.of(Path.of(arguments[0]).toAbsolutePath().toString()), home);
        var browser = new Browser()) {
      populateDatabase(gateway.getStateDirectory().resolve("laneway.db"));
      gateway.withModel(model.getBaseUrl()).start();
      var benchmark = new PageSpeed(model, browser);
      benchmark.measurePageLoad(gateway);
      benchmark.measureStreaming(
          "mixed Markdown", SECTION.repeat(ANSWER_CHARACTERS / SECTION.length() + 1));
      benchmark.measureStreaming(
          "one code block",
          "```java\n" + CODE.repeat(ANSWER_CHARACTERS / CODE.length() + 1) + "```\n\n");
    }
    MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  private static void populateDatabase(Path database) {
    try (var store = SqlStore.openSqlite(database)) {
      Store.WriteTransaction transaction = store.begin();
      Tables tables = transaction.tables();
      Instant now = Instant.now();
      for (int i = 1; i < SESSION_COUNT; i++) {
        tables
            .sessions()
            .insert(
                SessionRow.empty("agent:main:web:" + i)
                    .withTitle("Session " + i)
                    .withUpdatedAt(now.minusSeconds(i)));
      }
      tables
          .sessions()
          .insert(
              SessionRow.empty(SESSION_KEY)
                  .withTitle("A long one")
                  .withUpdatedAt(now)
                  .withLastPosition(MESSAGE_COUNT)
                  .withContextFrom(MESSAGE_COUNT - 1));
      for (int position = 1; position <= MESSAGE_COUNT; position++) {
        Entry entry =
            position % 2 == 1
                ? new Entry.User("m" + position, "Operator", "", "Question " + position, List.of())
                : new Entry.Assistant("m" + (position - 1), SECTION, List.of(), List.of());
        tables.history().append(SESSION_KEY, new HistoryItem(position, now, entry));
      }
      transaction.commit();
    }
  }

  private void measurePageLoad(GatewayProcess gateway) {
    browser
        .getDriver()
        .executeCdpCommand(
            "Page.addScriptToEvaluateOnNewDocument", Map.of("source", FRAME_MONITOR_SCRIPT));
    var times = new ArrayList<Long>();
    while (times.size() < PAGE_LOAD_COUNT) {
      browser.getDriver().executeCdpCommand("Network.clearBrowserCache", Map.of());
      browser.loadUrl(gateway.getClient().callMethod("auth.link", Map.of()).path("url").asText());
      browser.waitUntil("a usable page", () -> evaluateNumber("window.usableAt ?? 0") > 0);
      times.add(evaluateNumber("usableAt"));
    }
    System.out.printf(
        "usable with %d sessions and %d messages: %d ms on the first load after start-up, then %s"
            + " ms%n",
        SESSION_COUNT, MESSAGE_COUNT, times.removeFirst(), times);
  }

  /**
   * Waits for the last word of the answer to render, so that the frame intervals cover all of it.
   */
  private void measureStreaming(String kind, String text) throws InterruptedException {
    String lastWord = "end" + System.nanoTime();
    browser.sendMessage("Write at length");
    ModelCall call = model.awaitNextCall();
    evaluateNumber("gaps.length = 0");
    for (int offset = 0; offset < text.length(); offset += FRAGMENT_LENGTH) {
      call.streamText(text.substring(offset, Math.min(offset + FRAGMENT_LENGTH, text.length())));
      Thread.sleep(FRAGMENT_INTERVAL);
    }
    call.sendAnswer(lastWord);
    long sentNanos = System.nanoTime();
    String isRenderedScript =
        "Number(document.querySelector('.timeline > .answer:last-child[aria-busy=false] .blocks:last-child > :last-child')?.textContent === '%s')"
            .formatted(lastWord);
    browser.waitUntil("the end of the answer", () -> evaluateNumber(isRenderedScript) == 1);
    long lagMillis = Duration.ofNanos(System.nanoTime() - sentNanos).toMillis();
    Thread.sleep(Duration.ofSeconds(1));
    System.out.printf(
        "%d KB of %s: frame gaps p95 %d ms, longest %d ms; complete %d ms after the model's last"
            + " word%n",
        text.length() / 1000,
        kind,
        evaluateNumber("gaps.sort((a, b) => a - b)[Math.floor(gaps.length * 0.95)]"),
        evaluateNumber("Math.max(...gaps)"),
        lagMillis);
  }

  private long evaluateNumber(String expression) {
    return ((Number) requireNonNull(browser.getDriver().executeScript("return " + expression)))
        .longValue();
  }
}
