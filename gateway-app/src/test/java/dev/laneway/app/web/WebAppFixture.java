package dev.laneway.app.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.browser.Browser;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.fakes.telegram.FakeTelegram;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.WindowType;

/**
 * Chromium, signed in to a gateway process whose model calls the test answers. Each test has its
 * own session.
 */
@Tag("e2e")
@Timeout(120)
abstract class WebAppFixture {
  static FakeModel model;
  static GatewayProcess gateway;
  static Browser browser;
  static FakeTelegram telegram;

  final String key = "agent:main:web:" + UUID.randomUUID();

  @BeforeAll
  @Timeout(120)
  static void startServices(@TempDir Path home) {
    model = FakeModel.start();
    telegram = new FakeTelegram();
    gateway =
        GatewayProcess.fromClasspath(home)
            .withModel(model.getBaseUrl())
            .configure("{messages: {queue: {debounceMs: 10}}}")
            .configure(
                "{models: {providers: {fake: {models: [{id: 'model', cost: {input: 3000, output:"
                    + " 15000}}, {id: 'unpriced'}]}}}}")
            .configure(
                "{channels: {telegram: {botToken: '%s', apiRoot: '%s'}}}"
                    .formatted(FakeTelegram.TOKEN, telegram.url()))
            .start();
    browser = new Browser();
    browser.loadUrl(createOperatorLink());
    browser.waitForTexts(".user-name", "Operator");
  }

  @AfterAll
  static void stopServices() {
    gateway.close();
    model.close();
    telegram.close();
    browser.close();
  }

  @BeforeEach
  void openNewSession() {
    browser.loadUrl(toUrl("#/chat/" + key));
    browser.waitForTexts("h1", "New chat");
  }

  @AfterEach
  void abortSessionAndAssertNoConsoleErrors() {
    gateway.getClient().callMethod("chat.abort", Map.of("sessionKey", key));
    assertThat(browser.drainConsoleErrors())
        .filteredOn(error -> !error.contains("WebSocket connection to"))
        .isEmpty();
  }

  static String toUrl(String fragment) {
    return "http://127.0.0.1:" + gateway.getPort() + "/" + fragment;
  }

  static String createOperatorLink() {
    return gateway.getClient().callMethod("auth.link", Map.of()).path("url").asText();
  }

  /** Starts a run from the page and returns its model call. */
  static ModelCall startRun() throws InterruptedException {
    browser.sendMessage("first");
    return model.awaitNextCall();
  }

  static void selectMode(String mode) {
    browser.clickElement("#mode option[value=" + mode + "]");
    browser.waitForTexts("#mode-source", "from /queue in this session");
  }

  /** Opens {@code url} in a second tab, runs {@code action}, and closes the tab. */
  static void runInNewTab(String url, BrowserAction action) throws Exception {
    String firstWindow = browser.getDriver().getWindowHandle();
    browser.getDriver().switchTo().newWindow(WindowType.TAB).get(url);
    try {
      action.run();
    } finally {
      browser.getDriver().close();
      browser.getDriver().switchTo().window(firstWindow);
    }
  }

  static JsonNode callMethod(String method, Map<String, Object> params) {
    return gateway.getClient().callMethod(method, params);
  }

  /** Sends each text to {@code sessionKey}, and answers it with {@code answer}. */
  static void storeTurns(String sessionKey, String answer, String... texts) {
    model.setHandler(call -> call.sendAnswer(answer));
    Stream.of(texts).forEach(text -> gateway.getClient().sendAndAwaitReply(sessionKey, text));
    model.holdCalls();
  }

  /** Writes to the Telegram bot as a new sender, and returns their pairing code. */
  static String requestPairing(long userId, String text) {
    telegram.deliverMessage(telegram.createMessage(userId, userId, text));
    Supplier<Optional<JsonNode>> findRequest =
        () ->
            callMethod("pairing.list", Map.of())
                .path("requests")
                .valueStream()
                .filter(request -> request.path("senderId").asText().equals("telegram:" + userId))
                .findAny();
    browser.waitUntil("the pairing request", () -> findRequest.get().isPresent());
    return findRequest.get().orElseThrow().path("code").asText();
  }

  /** Follows a link within the page, without reloading it. */
  static void navigateTo(String fragment) {
    browser.getDriver().executeScript("location.hash = arguments[0]", fragment);
  }

  static void waitForValues(String selector, String... expectedValues) {
    browser.waitUntil(
        selector + " to have the values " + List.of(expectedValues),
        () ->
            List.of(expectedValues)
                .equals(
                    browser
                        .getDriver()
                        .executeScript(
                            "return [...document.querySelectorAll(arguments[0])].map(e => e.value)",
                            selector)));
  }

  static void waitForFocus(String selector) {
    browser.waitUntil(
        "the focus on " + selector,
        () ->
            Boolean.TRUE.equals(
                browser
                    .getDriver()
                    .executeScript(
                        "return document.activeElement.matches(arguments[0])", selector)));
  }

  static String getCardSelector(String title) {
    return "[aria-label='" + title + "'] ";
  }

  /** Selects the guarded buttons with {@code label}, except in rows that have left their list. */
  static String getActionSelector(String label) {
    return "[data-action^='" + label + " ']:not([inert] *)";
  }

  interface BrowserAction {
    void run() throws Exception;
  }
}
