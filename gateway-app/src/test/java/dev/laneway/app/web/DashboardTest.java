package dev.laneway.app.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.model.ModelCall;
import dev.laneway.fakes.telegram.BotApiError;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

final class DashboardTest extends WebAppFixture {
  private static void clickButton(String label) {
    browser.clickElement(".dashboard " + getActionSelector(label));
    // A list keeps its rows while the pointer is over it.
    browser.hoverElement("h1");
  }

  private static void openTab(String tab) {
    browser.clickElement("a[href='#/dashboard/" + tab + "']");
  }

  @BeforeEach
  void openDashboard() {
    browser.clickElement("a[href='#/dashboard']");
    browser.waitForTexts("h1", "Dashboard");
  }

  @Test
  void stop_runningMessage_cancelsAndShowsTrace() throws Exception {
    gateway.getClient().sendMessage(key, "a needle to find");
    ModelCall call = model.awaitNextCall();
    browser.waitForTexts(getCardSelector("Lane main") + ".title", "a needle to find");
    browser.waitForTexts(getCardSelector("Channels") + ".badge", "Alive", "Alive");
    clickButton("Stop");
    assertThat(call.getCancellation()).succeedsWithin(Duration.ofSeconds(20));
    browser.waitForTexts(getCardSelector("Lane main") + ".title");
    browser.waitUntil(
        "a bar", () -> !browser.getTexts(".throughput rect.total:not([height='0'])").isEmpty());

    openTab("messages");
    browser.typeKeys(".search", "NEEDLE");
    browser.waitForTexts(getCardSelector("Matches") + ".badge", "Cancelled");
    browser.clickElement(getCardSelector("Matches") + "a");
    browser.waitForSubstring(".trace b", "Outcome");
    browser.waitForSubstring(".trace", "a needle to find");
  }

  @Test
  void approvePairing_thenRetrySend_deliversAnswer() throws Exception {
    String text = "<img src=x onerror=document.title='ran'>";
    var sent = new CopyOnWriteArrayList<String>();
    telegram.onSend(message -> sent.add(message.text()));
    telegram.deliverMessage(telegram.createMessage(7, 7, text));
    browser.waitUntil("the pairing code", () -> !sent.isEmpty());
    openTab("access");
    browser.waitForTexts(getCardSelector("Pairing requests") + ".note", text);
    clickButton("Approve");
    ModelCall call = model.awaitNextCall();
    telegram.failNext(
        "sendMessage", new BotApiError(403, "Forbidden: bot was blocked by the user"));
    call.sendAnswer("at last");

    openTab("messages");
    browser.waitForSubstring(".results .badge[data-state=bad]", "Not delivered");
    openTab("sends");
    browser.waitForSubstring(getCardSelector("Not delivered") + ".note", "blocked");
    clickButton("Retry");
    browser.waitForTexts(getCardSelector("Not delivered") + "li");
    browser.waitUntil("the answer", () -> sent.contains("at last"));
  }

  @Test
  void retry_doubleClick_runsOnceAndChatShowsAnswer() throws Exception {
    browser.loadUrl(toUrl("#/chat/" + key));
    startRun().sendError(400, "the request is invalid");
    browser.waitForTexts(".user-message .badge", "Failed");
    browser.clickElement(".user-message footer a");
    browser.waitForTexts(".trace .button", "Retry");
    int callCount = model.getCallCount();
    browser
        .getDriver()
        .executeScript(
            "const button = document.querySelector('.trace .button'); button.click();"
                + " button.click();");
    model.awaitNextCall().sendAnswer("second attempt");

    browser.waitForSubstring(".trace .headline", "after a retry");
    browser.waitForSubstring(".trace", "the request is invalid");
    assertThat(model.getCallCount()).isEqualTo(callCount + 1);
    browser.loadUrl(toUrl("#/chat/" + key));
    browser.waitForTexts(".user-message .badge", "Answered");
  }

  @Test
  void retryCommand_inOpenChat_replacesFailureWithAnswer() throws Exception {
    browser.loadUrl(toUrl("#/chat/" + key));
    startRun().sendError(400, "the request is invalid");
    browser.waitForTexts(".user-message .badge", "Failed");
    browser.sendMessage("/retry");
    model.awaitNextCall().sendAnswer("second attempt");

    browser.waitForSubstring(".answer", "second attempt");
    browser.waitForTexts(".user-message .badge", "Answered", "Handled");
  }

  @Test
  void invite_thenRevoke_removesGuest() {
    openTab("access");
    browser.typeKeys(".invite input", "Ada", Keys.ENTER);
    browser.waitForSubstring(".secret", "#invite=");
    browser.clickElement(getCardSelector("Guests of web chat") + "li .button");
    browser.getDriver().switchTo().alert().accept();
    browser.hoverElement("h1");

    browser.waitForTexts(getCardSelector("Guests of web chat") + "li");
    assertThat(gateway.getClient().callMethod("invites.list", Map.of()).path("invites")).isEmpty();
  }

  @Test
  void cronJob_pauseRunAndCancel_updatesStates() throws Exception {
    gateway
        .getClient()
        .callMethod(
            "cron.add", Map.of("name", "Digest", "text", "Write the digest", "every", "1d"));
    openTab("background");
    clickButton("Pause");
    browser.waitForTexts(getCardSelector("Cron jobs") + ".badge", "Paused");
    clickButton("Run now");
    ModelCall call = model.awaitNextCall();
    browser.waitForTexts(getCardSelector("Tasks") + ".badge", "Running");
    clickButton("Cancel");

    assertThat(call.getCancellation()).succeedsWithin(Duration.ofSeconds(20));
    browser.waitForTexts(getCardSelector("Tasks") + ".badge", "Cancelled");
  }
}
