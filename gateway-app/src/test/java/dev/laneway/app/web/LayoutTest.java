package dev.laneway.app.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.fakes.telegram.BotApiError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;

/**
 * Every view fits a desktop and a phone. If the variable {@code SCREENSHOT_DIRECTORY} is set, a
 * screenshot of each view in both themes is saved there.
 */
@Timeout(300)
final class LayoutTest extends WebAppFixture {
  private static final int PHONE_WIDTH = 390;

  /**
   * Lists the visible controls that are outside the viewport, or whose label is clipped or wrapped.
   */
  private static final String FIND_OVERFLOW =
      """
      return [...document.querySelectorAll('.button, .icon-button, .tabs a, .card, input, select, .badge')]
        .filter(element => {
          const box = element.getBoundingClientRect();
          const isLabel = element.matches('.button, .tabs a');
          return box.width && (box.left < 0 || box.right > innerWidth
            || (isLabel && (element.scrollWidth > element.clientWidth + 1 || box.height > 48)));
        }).map(element => element.outerHTML)
      """;

  private int width;

  @BeforeAll
  static void storeSampleData() throws InterruptedException {
    storeTurns(
        "web:release",
        "The release notes are drafted. The invoice export is the main feature.",
        "Draft the release notes for version 2.4");
    storeTurns(
        "web:invoice",
        "The Acme invoice of March is overdue by 12 days.",
        "/model fake/unpriced",
        "Which invoice for Acme is overdue?");
    callMethod(
        "pairing.approve",
        Map.of("code", requestPairing(21, "Can you summarize the incident report?")));
    ModelCall call = model.awaitNextCall();
    telegram.failNext(
        "sendMessage", new BotApiError(403, "Forbidden: bot was blocked by the user"));
    call.sendAnswer("The outage lasted 14 minutes.");
    browser.waitUntil(
        "the failed send",
        () -> callMethod("outbox.list", Map.of()).toString().contains("blocked"));
    requestPairing(22, "Hello, I have just joined the support team");
    JsonNode job =
        callMethod(
            "cron.add",
            Map.of(
                "name",
                "Morning digest",
                "text",
                "Sum up the open incidents",
                "cron",
                "0 9 * * MON-FRI"));
    callMethod("cron.run", Map.of("id", job.path("id")));
    model.awaitNextCall().sendAnswer("No incident is open.");
    callMethod("cron.pause", Map.of("id", job.path("id")));
  }

  private void checkView(String name, String readySelector) throws IOException {
    browser.waitUntil(readySelector, () -> !browser.getTexts(readySelector).isEmpty());
    assertThat((List<?>) browser.getDriver().executeScript(FIND_OVERFLOW)).as(name).isEmpty();
    String directory = System.getenv("SCREENSHOT_DIRECTORY");
    for (String theme : directory == null ? List.<String>of() : List.of("light", "dark")) {
      browser
          .getDriver()
          .executeScript("document.documentElement.dataset.theme = arguments[0]", theme);
      Files.write(
          Path.of(directory, "%d-%s-%s.png".formatted(width, theme, name)),
          browser.getDriver().getScreenshotAs(OutputType.BYTES));
    }
  }

  private void checkTab(String tab, String readySelector) throws IOException {
    navigateTo("#/dashboard/" + tab);
    checkView(tab, readySelector);
  }

  @ParameterizedTest
  @ValueSource(ints = {1280, PHONE_WIDTH})
  void views_atWidth_fitViewport(int viewportWidth) throws Exception {
    width = viewportWidth;
    browser.setViewport(width, 800);
    checkView("welcome", ".welcome");
    checkChatViews();
    checkDashboardViews();
    gateway.kill();
    checkView("stale", ".dashboard > .stale");
    navigateTo("#/chat/web:release");
    checkView("failed", "main > .load-state.failed");
    gateway.start();
    model.awaitNextCall();
    browser.waitForTexts(".offline");
    browser.getDriver().executeScript("localStorage.clear()");
    browser.loadUrl(toUrl(""));
    checkView("sign-in", ".sign-in");
    browser.loadUrl(createOperatorLink());
    browser.waitForTexts(".user-name", "Operator");
  }

  private void checkChatViews() throws Exception {
    storeTurns(
        key,
        """
        Staging is **one version ahead**. Deploy it with:

        ```sh
        ./deploy --env production --version 2.4.0
        ```
        """,
        """
        Compare these:

        | Environment | Version |
        |-|-|
        | staging | `2.4.0` |
        | production | `2.3.1` |
        """);
    callMethod("sessions.rename", Map.of("key", key, "title", "Deploying 2.4"));
    browser.sendMessage("What changed in between?");
    model.awaitNextCall().streamText("Three things changed: the invoice export, a faster");
    browser.sendMessage("Only the changes that users notice");
    browser.sendMessage("And say whether a migration is needed");
    checkView("chat", ".queue li:nth-child(2) [aria-label=Edit]");
    browser.clickElement("[aria-label=Rename]");
    browser.clickElement(".queue [aria-label=Edit]");
    checkView("editors", ".editor");
    browser.typeKeys("#message", Keys.ESCAPE, Keys.ESCAPE, "/");
    checkView("commands", "#commands");
    if (width == PHONE_WIDTH) {
      browser.clickElement(".menu button");
      checkView("drawer", "[data-drawer=true]");
    }
    browser.typeKeys(".session-search", "invoice", Keys.ENTER);
    checkView("search", ".matches");
    browser.clickElement(".matches a");
    checkView("match", ".timeline .match");
  }

  private void checkDashboardViews() throws IOException {
    browser.loadUrl(toUrl("#/dashboard"));
    checkTab("overview", ".chart");
    assertThat(
            browser
                .getDriver()
                .findElement(By.cssSelector(getCardSelector("Queued in their sessions") + "li"))
                .getLocation()
                .getY())
        .isLessThan(700);
    checkTab("messages", ".results li");
    browser.getDriver().findElement(By.xpath("//main//a[contains(., 'incident report')]")).click();
    checkView("trace", ".trace");
    if (width == PHONE_WIDTH) {
      browser.clickElement(".back");
      browser.waitForTexts(".trace");
    }
    navigateTo("#/dashboard/access");
    browser.typeKeys("#guest-name", "Guest " + width, Keys.ENTER);
    checkView("access", ".invitation-link");
    checkTab("sends", getActionSelector("Discard"));
    checkTab("background", getActionSelector("Resume"));
    browser.clickElement(".new-job");
    browser.typeKeys("#job-text", "List the overdue invoices");
    browser.typeKeys("#job-schedule", "soon", Keys.ENTER);
    checkView("job-form", ".job-form .error");
    checkTab("usage", ".usage-table");
  }
}
