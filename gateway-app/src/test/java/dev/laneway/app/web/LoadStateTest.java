package dev.laneway.app.web;

import dev.laneway.fakes.model.ModelCall;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** A view says so when its data is missing or out of date. */
final class LoadStateTest extends WebAppFixture {
  @Test
  void views_whileDisconnected_areStaleOrFailedAndThenRecover() {
    storeTurns(key + "b", "ok", "another chat");
    navigateTo("#/dashboard/messages");
    browser.waitForSubstring(".results .title", "another chat");
    gateway.kill();
    browser.waitForSubstring(".dashboard > .stale", "Not updated since");
    browser.waitForSubstring(".session-area .stale", "Not updated since");
    navigateTo("#/dashboard/sends");
    browser.waitForTexts(".dashboard .load-state b", "Cannot be loaded");
    browser.waitForTexts(".dashboard .empty");
    navigateTo("#/chat/" + key + "b");
    browser.waitForTexts("main > .load-state b", "Cannot be loaded");
    gateway.start();
    browser.waitForTexts(".bubble", "another chat");
    browser.waitForTexts(".stale");
  }

  @Test
  void links_malformed_showPlainMessages() {
    navigateTo("#/chat/%E0%A4%A");
    browser.waitForTexts(".load-state p", "This link is not valid. It may have been cut off.");
    navigateTo("#/dashboard/messages/abc");
    browser.waitForTexts(".load-state p", "This link does not lead to a message.");
    navigateTo("#/dashboard/messages/987654");
    browser.waitForTexts(".load-state p", "There is no message 987654 in the store.");
  }

  @Test
  void messageSearch_matchChangesAndArrives_updatesResults() throws Exception {
    gateway.getClient().sendMessage(key, "invoice for Acme");
    ModelCall call = model.awaitNextCall();
    navigateTo("#/dashboard/messages");
    browser.typeKeys(".search", "Acme invoice", Keys.ENTER);
    browser.waitForTexts(getCardSelector("Matches") + ".badge", "Running");
    call.sendAnswer("done");
    browser.waitForTexts(getCardSelector("Matches") + ".badge", "Answered");
    storeTurns(key, "ok", "ACME: invoice paid");
    browser.waitForTexts(
        getCardSelector("Matches") + ".title", "ACME: invoice paid", "invoice for Acme");
  }
}
