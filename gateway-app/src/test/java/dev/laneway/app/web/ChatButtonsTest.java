package dev.laneway.app.web;

import org.junit.jupiter.api.Test;

final class ChatButtonsTest extends WebAppFixture {
  private static final String BUTTON_SELECTOR = ".prompts button";

  @Test
  void picker_afterReload_storesChoiceAndDisappears() {
    browser.sendMessage("/queue");
    browser.waitForTexts(BUTTON_SELECTOR, "steer", "followup", "collect", "interrupt");
    browser.getDriver().navigate().refresh();
    browser.waitForTexts(BUTTON_SELECTOR, "steer", "followup", "collect", "interrupt");

    browser.clickElement(".prompts " + getActionSelector("collect"));

    waitForValues("#mode", "collect");
    browser.waitForTexts(BUTTON_SELECTOR);
  }

  @Test
  void retry_failedMessage_runsItAgain() throws Exception {
    startRun().sendError(400, "the request is invalid");
    browser.waitForTexts(BUTTON_SELECTOR, "Retry");

    browser.clickElement(BUTTON_SELECTOR);

    model.awaitNextCall().sendAnswer("second attempt");
    browser.waitForSubstring(".timeline", "second attempt");
    browser.waitForTexts(BUTTON_SELECTOR);
  }
}
