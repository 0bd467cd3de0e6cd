package dev.laneway.app.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.fakes.telegram.BotApiError;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** An action applies once, to the row that the user aimed at, and reports its result. */
final class DashboardActionTest extends WebAppFixture {
  private static List<String> listValues(String method, String listName, String field) {
    return callMethod(method, Map.of()).path(listName).findValuesAsText(field);
  }

  @AfterEach
  void removeJobs() {
    listValues("cron.list", "jobs", "id")
        .forEach(id -> callMethod("cron.remove", Map.of("id", id)));
  }

  @Test
  void approve_doubleClick_pairsOneSenderAndHoldsRows() throws Exception {
    requestPairing(11, "from eleven");
    String secondCode = requestPairing(12, "from twelve");
    navigateTo("#/dashboard/access");
    String card = getCardSelector("Pairing requests");
    browser.waitForTexts(card + ".note", "from eleven", "from twelve");
    browser.doubleClickElement(card + getActionSelector("Approve"));
    browser.waitForSubstring(".toasts", "(telegram:11)");
    model.awaitNextCall().sendAnswer("welcome");
    browser.waitForTexts(card + "[inert] .note", "from eleven");
    browser.waitForTexts(card + ".note", "from eleven", "from twelve");
    waitForFocus(".card");
    browser.hoverElement("h1");
    browser.waitForTexts(card + ".note", "from twelve");
    assertThat(listValues("pairing.list", "paired", "senderId"))
        .contains("telegram:11")
        .doesNotContain("telegram:12");
    callMethod("pairing.reject", Map.of("code", secondCode));
  }

  @Test
  void stop_doubleClick_stopsOneRun() throws Exception {
    gateway.getClient().sendMessage(key + "a", "to stop");
    model.awaitNextCall();
    ModelCall otherCall = startRun();
    navigateTo("#/dashboard");
    browser.waitForTexts(getCardSelector("Lane main") + ".title", "to stop", "first");
    browser.doubleClickElement(getActionSelector("Stop"));
    browser.waitForTexts(".toasts p", "Stopped “to stop”.");
    browser.hoverElement("h1");
    browser.waitForTexts(getCardSelector("Lane main") + ".title", "first");
    assertThat(otherCall.getCancellation()).isNotDone();
  }

  @Test
  void invite_doubleClickAndSecondGuest_keepLinksUntilDismissed() {
    navigateTo("#/dashboard/access");
    browser.typeKeys("#guest-name", "Ada");
    browser.doubleClickElement(getActionSelector("Invite"));
    waitForValues("#guest-name", "");
    browser.typeKeys("#guest-name", "Grace", Keys.ENTER);
    browser.waitForTexts(".invitation-link bdi", "Ada", "Grace");
    browser.getDriver().navigate().refresh();
    browser.doubleClickElement(getActionSelector("Dismiss"));
    browser.waitForTexts(".invitation-link bdi", "Grace");
    assertThat(listValues("invites.list", "invites", "name"))
        .containsExactlyInAnyOrder("Ada", "Grace");
  }

  @Test
  void jobForm_invalidThenValidSchedule_addsReminderThatRunsOnRequest() {
    navigateTo("#/dashboard/background");
    browser.clickElement(".new-job");
    browser.typeKeys("#job-text", "Water the plants");
    browser.typeKeys("#job-session", key);
    browser.clickElement("#job-mode [value=reminder]");
    browser.clickElement("#job-scheduleKind [value=cron]");
    browser.typeKeys("#job-schedule", "0 9 * *", Keys.ENTER);
    browser.waitForSubstring(".job-form .error", "Nothing was changed");
    browser.typeKeys("#job-schedule", " MON", Keys.ENTER);
    browser.waitForSubstring(getCardSelector("Cron jobs") + "li", "0 9 * * MON");

    browser.doubleClickElement(getActionSelector("Pause"));
    browser.waitForTexts(".toasts p", "Paused “Water the plants”.");
    browser.doubleClickElement(getActionSelector("Run now"));
    browser.waitForSubstring(".toasts", "Sent the reminder “Water the plants”");
    assertThat(listValues("cron.list", "jobs", "next")).containsExactly("paused");
    navigateTo("#/chat/" + key);
    browser.waitForTexts(".answer .markdown", "Water the plants");
  }

  @Test
  void overview_cronRun_isListedOnceByItsText() throws Exception {
    JsonNode job = callMethod("cron.add", Map.of("text", "Write the digest", "every", "1d"));
    callMethod("cron.run", Map.of("id", job.path("id")));
    ModelCall call = model.awaitNextCall();
    navigateTo("#/dashboard");
    browser.waitForTexts("[aria-label^=Lane] .title", "Write the digest");
    call.sendAnswer("the digest");
  }

  @Test
  void revoke_senderWithUnsentReply_discardsItAndShowsDeliveryState() throws Exception {
    callMethod("pairing.approve", Map.of("code", requestPairing(13, "from thirteen")));
    ModelCall call = model.awaitNextCall();
    telegram.failNext("sendMessage", BotApiError.tooManyRequests(600));
    call.sendAnswer("never sent");
    navigateTo("#/chat/agent:main:telegram:direct:13");
    browser.waitForTexts(".user-message .badge", "Answer not sent yet");
    callMethod("pairing.revoke", Map.of("sender", "telegram:13"));
    browser.waitForTexts(".user-message .badge", "Answer not delivered");
    assertThat(listValues("outbox.list", "sends", "chat")).doesNotContain("13");
    browser.clickElement(".user-message footer a");
    browser.waitForSubstring(".trace", "pairing was revoked");
    assertThat(browser.getTexts(".trace li[data-state=good] b")).doesNotContain("Outcome");
  }

  @Test
  void usage_pricedAndUnpricedModels_showsChartTableAndDownloads(@TempDir Path directory)
      throws Exception {
    browser
        .getDriver()
        .executeCdpCommand(
            "Browser.setDownloadBehavior",
            Map.of("behavior", "allow", "downloadPath", directory.toString()));
    storeTurns(key, "ok", "priced", "/model fake/unpriced", "unpriced");
    navigateTo("#/dashboard/usage");
    browser.waitForTexts(".usage-table tbody th", "fake/model", "fake/unpriced");
    browser.waitForTexts(".usage-table tbody tr:last-child td:first-of-type", "unknown");
    browser.waitForSubstring(getCardSelector("Cost") + ".figure", "+ unknown");
    assertThat(browser.getTexts(".chart.cost rect.total:not([height='0'])")).isNotEmpty();
    for (String format : List.of("CSV", "JSON")) {
      browser.clickElement(getActionSelector(format));
      Path file = directory.resolve("usage-by-model." + format.toLowerCase(Locale.ROOT));
      browser.waitUntil("the download " + file, () -> file.toFile().length() > 0);
      assertThat(file).content(StandardCharsets.UTF_8).contains("fake/unpriced", "inputTokens");
    }
    browser.clickElement("#usage-dimension [value=agent]");
    browser.waitForTexts(".usage-table tbody th", "main");
  }
}
