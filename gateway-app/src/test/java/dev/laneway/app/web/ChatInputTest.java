package dev.laneway.app.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.model.ModelCall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** What the user has typed is neither lost nor acted on by accident. */
final class ChatInputTest extends WebAppFixture {
  private static final String EDITOR_SELECTOR = ".editor textarea";

  @TempDir Path directory;

  private static ModelCall startRunWithQueue() throws InterruptedException {
    selectMode("followup");
    ModelCall call = startRun();
    browser.sendMessage("second");
    browser.sendMessage("third");
    browser.waitForTexts(".queue .position", "Position 1", "Position 2");
    return call;
  }

  private void attachFile() throws IOException {
    browser.typeKeys(
        "#files", Files.writeString(directory.resolve("notes.txt"), "the notes").toString());
    browser.waitForTexts(".composer .chip bdi", "notes.txt");
  }

  @Test
  void reload_withDraft_keepsTextAndFile() throws Exception {
    attachFile();
    browser.typeKeys("#message", "half a thought");
    browser.getDriver().navigate().refresh();
    waitForValues("#message", "half a thought");
    browser.typeKeys("#message", Keys.ENTER);
    assertThat(model.awaitNextCall().getLastText()).contains("half a thought", "the notes");
  }

  @Test
  void command_withFile_keepsFileAttached() throws Exception {
    attachFile();
    browser.sendMessage("/queue collect");
    browser.waitForSubstring(".toasts", "still attached");
    assertThat(startRun().getLastText()).contains("the notes");
  }

  @Test
  void editors_secondEditReloadAndEscape_keepTextAndRun() throws Exception {
    ModelCall call = startRunWithQueue();
    browser.clickElement(".queue li:first-child [aria-label=Edit]");
    browser.typeKeys(EDITOR_SELECTOR, Keys.END, " edited");
    browser.clickElement(".queue li:last-child [aria-label=Edit]");
    browser.getDriver().navigate().refresh();
    waitForValues(EDITOR_SELECTOR, "second edited", "third");
    browser.typeKeys("#message", Keys.ESCAPE);
    waitForValues(EDITOR_SELECTOR, "second edited");
    browser.typeKeys(EDITOR_SELECTOR, Keys.ENTER);
    browser.waitForTexts(".queue .text", "second edited", "third");
    assertThat(call.getCancellation()).isNotDone();
  }

  @Test
  void cancel_doubleClick_cancelsOneMessageAndKeepsFocus() throws Exception {
    startRunWithQueue();
    browser.doubleClickElement(".queue li:last-child " + getActionSelector("Cancel"));
    browser.waitForTexts(".toasts p", "Cancelled “third”.");
    waitForFocus("#message");
    browser.hoverElement("h1");
    browser.waitForTexts(".queue .text", "second");
  }

  @Test
  void steer_takenBySlowModel_isShownAsSteeredWithoutEdit() throws Exception {
    ModelCall call = startRun();
    browser.sendMessage("second");
    browser.waitForSubstring(".queue li", "Queued");
    call.callTool("no_such_tool", "{}");
    assertThat(model.awaitNextCall().getLastText()).isEqualTo("second");
    browser.waitForTexts(".queue b", "Steered");
    browser.getDriver().navigate().refresh();
    browser.waitForTexts(".queue b", "Steered");
    browser.waitForTexts(".queue button");
  }

  @Test
  void modePicker_arrowKeys_sendOneCommandOnEnter() {
    browser.typeKeys(
        "#mode", Keys.ARROW_DOWN, Keys.ARROW_DOWN, Keys.ARROW_DOWN, Keys.ARROW_UP, Keys.ENTER);
    browser.waitForTexts("#mode-source", "from /queue in this session");
    browser.waitForTexts(".bubble", "/queue collect");
  }

  @Test
  void userMessage_withTableAndCode_isRendered() {
    storeTurns(key, "ok", "|a|b|\n|-|-|\n|1|2|\n\n```\nx = <y>\n```");
    browser.waitForTexts(".bubble td", "1", "2");
    browser.waitForTexts(".bubble pre", "x = <y>");
  }

  @Test
  void sidebar_runningChatsProgress_keepTheirOrder() throws Exception {
    ModelCall olderCall = startRun();
    gateway.getClient().sendMessage(key + "b", "newer");
    ModelCall newerCall = model.awaitNextCall();
    String runningTitles = ".sessions a:has(.running) .title";
    browser.waitForTexts(runningTitles, "newer", "first");
    olderCall.callTool("no_such_tool", "{}");
    model.awaitNextCall();
    callMethod("sessions.rename", Map.of("key", key, "title", "older"));
    browser.waitForTexts(runningTitles, "newer", "older");
    newerCall.sendAnswer("done");
  }
}
