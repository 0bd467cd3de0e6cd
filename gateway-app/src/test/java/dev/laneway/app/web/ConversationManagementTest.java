package dev.laneway.app.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.model.ModelCall;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Renaming, deleting and searching conversations. */
final class ConversationManagementTest extends WebAppFixture {
  private static final String EXCERPT_SELECTOR = ".matches .excerpt";

  private static void searchConversations(String query) {
    browser.typeKeys(".session-search", Keys.ESCAPE, query, Keys.ENTER);
  }

  private static void renameConversation(String title) {
    browser.clickElement("[aria-label=Rename]");
    browser.typeKeys("#title", title, Keys.ENTER);
    browser.waitForTexts("h1", title);
  }

  private static void deleteConversation(String title) {
    browser.clickElement(getActionSelector("Delete"));
    var question = browser.getDriver().switchTo().alert();
    assertThat(question.getText()).contains(title);
    question.accept();
    browser.waitForTexts(".toasts p", "Deleted “" + title + "”.");
  }

  @Test
  void rename_duringRun_persistsAndIsSearchable() throws Exception {
    ModelCall call = startRun();
    renameConversation("Budget <b>2031</b>");
    call.sendAnswer("done");
    browser.waitForTexts(".answer .markdown", "done");
    browser.loadUrl(toUrl("#/chat/" + key));
    browser.waitForTexts(".sessions [aria-current] .title", "Budget <b>2031</b>");
    searchConversations("2031 budget");
    browser.waitForTexts(".matches .title", "Budget <b>2031</b>");
  }

  @Test
  void delete_runningConversation_stopsAndRemovesIt() throws Exception {
    browser.sendMessage("obsolete walrus");
    ModelCall call = model.awaitNextCall();
    browser.waitForTexts(".user-message .badge", "Running");
    deleteConversation("obsolete walrus");
    assertThat(call.getCancellation()).succeedsWithin(Duration.ofSeconds(20));
    browser.waitForTexts(".bubble, .sessions [aria-current]");
    searchConversations("walrus");
    browser.waitForTexts(".session-area .load-state", "No conversation matches.");
  }

  @Test
  void delete_byAnotherClient_resetsOpenView() throws Exception {
    storeTurns(key, "old answer", "old question");
    browser.waitForTexts(".answer .markdown", "old answer");
    callMethod("sessions.delete", Map.of("key", key));
    browser.waitForTexts("h1", "New chat");
    startRun().sendAnswer("new answer");
    browser.waitForTexts(".bubble, .answer .markdown", "first", "new answer");
  }

  @Test
  void search_anyOrderCaseAndScript_findsAndStaysLive() {
    storeTurns(key, "ok", "the invoice for Acme", "Über alles", "先月の請求書です");
    searchConversations("ACME \"invoice");
    browser.waitForTexts(EXCERPT_SELECTOR, "the invoice for Acme");
    storeTurns(key, "ok", "Acme paid the invoice");
    browser.waitForTexts(EXCERPT_SELECTOR, "Acme paid the invoice", "the invoice for Acme");
    searchConversations("über");
    browser.waitForTexts(EXCERPT_SELECTOR, "Über alles");
    searchConversations("請求");
    browser.waitForTexts(".matches mark", "請求");
  }

  @Test
  void search_moreThanOnePage_reachesOldestMatch() {
    storeTurns(
        key, "ok", IntStream.range(0, 55).mapToObj(i -> "ledger " + i).toArray(String[]::new));
    browser.loadUrl(toUrl("#/dashboard/messages"));
    browser.typeKeys(".search", "LEDGER", Keys.ENTER);
    browser.clickElement(getCardSelector("Matches") + ".pager button:last-child");
    browser.waitForTexts(
        ".results .title", "ledger 4", "ledger 3", "ledger 2", "ledger 1", "ledger 0");

    searchConversations("ledger");
    browser.waitUntil("the first page", () -> browser.getTexts(EXCERPT_SELECTOR).size() == 50);
    browser.clickElement(".session-area .more");
    browser.clickElement(".matches li:nth-child(55) a");
    browser.waitForTexts(".timeline .match .bubble", "ledger 0");
  }

  @Test
  void guest_searchRenameAndDelete_applyOnlyToOwnConversations() throws Exception {
    storeTurns(key, "ok", "confidential salary");
    String link = callMethod("invites.create", Map.of("name", "Grace")).path("url").asText();
    try (var guest =
        GatewayClient.connect(gateway.getPort(), link.substring(link.lastIndexOf('=') + 1))) {
      for (String method : List.of("sessions.rename", "sessions.delete")) {
        assertThatThrownBy(() -> guest.callMethod(method, Map.of("key", key, "title", "mine")))
            .hasMessageContaining("FORBIDDEN");
      }
    }
    runInNewTab(
        link,
        () -> {
          browser.waitForTexts(".user-name", "Grace");
          browser.sendMessage("my salary");
          model.awaitNextCall().sendAnswer("ok");
          browser.waitForTexts(".user-message .badge", "Answered");
          searchConversations("salary");
          browser.waitForTexts(EXCERPT_SELECTOR, "my salary");
          renameConversation("Pay");
          deleteConversation("Pay");
          browser.waitForTexts(EXCERPT_SELECTOR);
          callMethod("invites.revoke", Map.of("name", "Grace"));
          browser.waitForSubstring(".sign-in .error", "revoked");
        });
  }
}
