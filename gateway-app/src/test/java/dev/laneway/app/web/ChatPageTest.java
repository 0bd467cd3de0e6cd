package dev.laneway.app.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.ModelCall;
import java.awt.image.BufferedImage;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

final class ChatPageTest extends WebAppFixture {
  private static final String STATE_SELECTOR = ".user-message:not([data-state=handled]) .badge";
  private static final String ANSWER_SELECTOR = ".answer .markdown";
  private static final String QUEUED_SELECTOR =
      ".queue li:not([inert]) .item:not([data-state=sending]) .text";

  @Test
  void answer_streamed_rendersMarkdown() throws Exception {
    ModelCall call = startRun().streamText("A **bo");
    browser.waitForTexts(ANSWER_SELECTOR, "A **bo");
    browser.waitForTexts(STATE_SELECTOR, "Running");
    browser.waitForSubstring(".sessions [aria-current]", "Running");
    call.streamText("ld** start &amp; end\n\n1. one\n\n2. t")
        .streamText("wo\n\n|a|b|\n|-|-|\n|1|2|\n\n```java\nif (a < b) retu")
        .sendAnswer("rn;\n```");

    browser.waitForTexts(STATE_SELECTOR, "Answered");
    browser.waitForTexts(".answer .blocks > p", "A bold start & end");
    browser.waitForTexts(".answer ol li", "one", "two");
    browser.waitForTexts(".answer td", "1", "2");
    browser.waitForTexts(".answer .hljs-keyword", "if", "return");
    browser.waitForTexts(".answer pre", "if (a < b) return;");
    browser.clickElement(".code .copy");
    browser.waitForTexts(".code .copy", "Copied");
  }

  @Test
  void steer_afterToolCall_joinsRun() throws Exception {
    browser.waitForTexts("#mode-source", "from built-in default");
    ModelCall call = startRun();
    browser.sendMessage("second");
    browser.waitForSubstring(".queue li", "Joins the run");
    call.callTool("no_such_tool", "{}");

    ModelCall next = model.awaitNextCall().streamText("bo");
    assertThat(next.getLastText()).isEqualTo("second");
    browser.waitForSubstring(".tool", "no_such_tool");
    browser.waitForTexts(STATE_SELECTOR, "Running", "Steered");
    next.sendAnswer("th");
    browser.waitForTexts(STATE_SELECTOR, "Answered", "Answered");
    browser.waitForTexts(ANSWER_SELECTOR, "both");
  }

  @Test
  void followup_queuedMessages_showPositionsAndAreEditable() throws Exception {
    selectMode("followup");
    ModelCall call = startRun();
    browser.sendMessage("unwanted");
    browser.sendMessage("thrid");
    browser.waitForTexts(".queue .position", "Position 1", "Position 2");
    browser.clickElement(".queue li:first-child [aria-label=Cancel]");
    browser.waitForTexts(QUEUED_SELECTOR, "thrid");
    browser.clickElement(".queue li:not([inert]) [aria-label=Edit]");
    browser.typeKeys(".editor textarea", Keys.chord(Keys.CONTROL, "a"), "third", Keys.ENTER);
    browser.waitForTexts(QUEUED_SELECTOR, "third");
    call.sendAnswer("one");

    ModelCall next = model.awaitNextCall();
    assertThat(next.getMessages())
        .extracting(ModelCall.RequestMessage::text)
        .endsWith("first", "one", "third");
    next.sendAnswer("three");
    browser.waitForTexts(STATE_SELECTOR, "Answered", "Cancelled", "Answered");
    assertThat(browser.getTexts(".user-message[data-state=cancelled] .reason"))
        .singleElement()
        .asString()
        .isNotBlank();
  }

  @Test
  void collect_queuedMessages_shareOneAnswer() throws Exception {
    selectMode("collect");
    ModelCall call = startRun();
    browser.sendMessage("second");
    browser.sendMessage("third");
    browser.waitForTexts(QUEUED_SELECTOR, "second", "third");
    call.sendAnswer("one");
    model.awaitNextCall().sendAnswer("two and three");

    browser.waitForTexts(
        ".user-message:not([data-state=handled]) .bubble, " + ANSWER_SELECTOR,
        "first",
        "one",
        "second",
        "third",
        "two and three");
    browser.waitForTexts(STATE_SELECTOR, "Answered", "Answered", "Answered");
  }

  @Test
  void interrupt_keepsPartialTextAndRunsNewest() throws Exception {
    selectMode("interrupt");
    startRun().streamText("half");
    browser.waitForTexts(ANSWER_SELECTOR, "half");
    browser.sendMessage("second");
    model.awaitNextCall().sendAnswer("whole");

    browser.waitForTexts(ANSWER_SELECTOR, "half", "whole");
    browser.waitForTexts(STATE_SELECTOR, "Superseded", "Answered");
  }

  @Test
  void escape_closesCommandMenuThenStopsSession() throws Exception {
    selectMode("followup");
    ModelCall call = startRun();
    browser.sendMessage("second");
    browser.typeKeys("#message", "/who");
    browser.waitForTexts("#commands b", "/whoami");
    browser.typeKeys("#message", Keys.ESCAPE);
    browser.waitForTexts("#commands");
    browser.typeKeys("#message", "a", Keys.ENTER, Keys.ENTER);
    browser.waitForTexts(".user-message[data-state=handled] .bubble", "/queue followup", "/whoami");
    browser.waitForTexts(QUEUED_SELECTOR, "second");

    browser.typeKeys("#message", Keys.ESCAPE);
    assertThat(call.getCancellation()).succeedsWithin(Duration.ofSeconds(20));
    browser.waitForTexts(STATE_SELECTOR, "Cancelled", "Cancelled");
  }

  @Test
  void restart_duringStream_losesAndDuplicatesNothing() throws Exception {
    selectMode("followup");
    startRun().streamText("lost half");
    browser.sendMessage("second");
    browser.waitForTexts(QUEUED_SELECTOR, "second");
    browser.waitForTexts(ANSWER_SELECTOR, "lost half");

    gateway.kill();
    browser.waitForSubstring(".offline", "Reconnecting");
    browser.sendMessage("while down");
    browser.waitForSubstring(".queue [data-state=sending]", "while down");
    gateway.start();

    ModelCall resumed = model.awaitNextCall().streamText("one, ");
    browser.waitForTexts(ANSWER_SELECTOR, "one,");
    resumed.sendAnswer("whole");
    model.awaitNextCall().sendAnswer("two");
    model.awaitNextCall().sendAnswer("three");
    browser.waitForTexts(
        ".user-message:not([data-state=handled]) .bubble, " + ANSWER_SELECTOR,
        "first",
        "one, whole",
        "second",
        "two",
        "while down",
        "three");
    browser.waitForTexts(".queue");
  }

  @Test
  void secondTab_openedDuringStream_staysSynchronized() throws Exception {
    ModelCall call = startRun().streamText("begun ");
    browser.waitForTexts(ANSWER_SELECTOR, "begun");
    runInNewTab(
        toUrl("#/chat/" + key),
        () -> {
          browser.waitForTexts(ANSWER_SELECTOR, "begun");
          call.streamText("and going");
          browser.waitForTexts(ANSWER_SELECTOR, "begun and going");
          selectMode("collect");
          browser.sendMessage("from the other tab");
          browser.waitForTexts(QUEUED_SELECTOR, "from the other tab");
        });

    browser.waitForTexts(QUEUED_SELECTOR, "from the other tab");
    browser.waitForTexts("#mode :checked", "Collect");
    browser.waitForTexts(ANSWER_SELECTOR, "begun and going");
  }

  @Test
  void attachments_areSentToModelAndDisplayed(@TempDir Path directory) throws Exception {
    Path imageFile = directory.resolve("dot.png");
    ImageIO.write(new BufferedImage(3, 2, BufferedImage.TYPE_INT_RGB), "png", imageFile.toFile());
    browser.typeKeys(
        "#files",
        imageFile + "\n" + Files.writeString(directory.resolve("notes.txt"), "crème brûlée"));
    browser.waitForTexts(".composer .chip bdi", "dot.png", "notes.txt");
    ModelCall call = startRun();

    assertThat(call.getLastText()).contains("crème brûlée");
    browser.waitForTexts(".user-message .chip bdi", "notes.txt");
    browser.waitUntil(
        "the picture",
        () ->
            Objects.equals(
                browser
                    .getDriver()
                    .executeScript(
                        "return document.querySelector('.user-message img')?.naturalWidth"),
                3L));
  }

  @Test
  void scroll_toTop_loadsEarlierMessages() {
    model.setHandler(call -> call.sendAnswer("re " + call.getLastText()));
    String[] texts = IntStream.range(0, 60).mapToObj(i -> "m" + i).toArray(String[]::new);
    Arrays.stream(texts).forEach(text -> gateway.getClient().sendAndAwaitReply(key, text));
    model.holdCalls();
    browser.loadUrl(toUrl("#/chat/" + key));
    browser.waitForTexts(".bubble", Arrays.copyOfRange(texts, 35, 60));

    browser.waitUntil(
        "the first message",
        () -> {
          browser.getDriver().executeScript("document.querySelector('.scroller').scrollTop = -1e6");
          return browser.getTexts(".earlier").isEmpty();
        });
    browser.waitForTexts(".bubble", texts);
    assertThat(browser.getTexts(STATE_SELECTOR)).hasSize(60).containsOnly("Answered");
  }

  @Test
  void answer_withHtml_runsNoScriptAndLoadsNothing() throws Exception {
    browser.sendMessage("<img src=x onerror=document.title='ran'>");
    model
        .awaitNextCall()
        .sendAnswer(
            """
            <script>document.title = 'ran'</script>

            Inline <img src=x onerror="document.title = 'ran'"> [click](javascript:alert(1))
            [entity](&#106;avascript:alert(1)) ![pixel](%s)

            ```html
            </code><img src=x onerror="document.title = 'ran'">
            ```
            """
                .formatted(toUrl("pixel.png")));

    browser.waitForSubstring(ANSWER_SELECTOR, "<script>document.title");
    browser.waitForSubstring(".answer .hljs-name", "img");
    browser.waitForTexts("main :is(script, img), .sessions img");
    browser.waitForTexts(".answer a", "Image: pixel");
    assertThat(browser.getDriver().getTitle()).isEqualTo("Laneway");
  }

  @Test
  void answer_cjkLatexHtmlAndPath_isReadable() throws Exception {
    startRun().sendAnswer("**注意：**文字 $x^2$ <b>b</b> C:\\a\\.b __init__");

    browser.waitForTexts(ANSWER_SELECTOR, "注意：文字 x² b C:\\a\\.b __init__");
    browser.waitForTexts(".answer strong", "注意：", "b");
  }

  @Test
  void answer_deeplyNestedMarkdown_isDisplayed() throws Exception {
    startRun()
        .sendAnswer(
            "- ".repeat(3000)
                + "deep\n\n"
                + "**a ".repeat(600)
                + "b"
                + " a**".repeat(600)
                + "\n\nthe end");

    browser.waitForSubstring(ANSWER_SELECTOR, "deep");
    browser.waitForSubstring(ANSWER_SELECTOR, "the end");
  }

  @Test
  void guest_accessesOnlyOwnSessionsUntilRevoked() throws Exception {
    String name = "<img src=x onerror=document.title='ran'>";
    ModelCall operatorCall = startRun();
    String link =
        gateway.getClient().callMethod("invites.create", Map.of("name", name)).path("url").asText();
    var session = new AtomicReference<String>();

    runInNewTab(
        link,
        () -> {
          browser.waitForTexts(".user-name", name);
          assertThat(browser.getDriver().getCurrentUrl()).doesNotContain("invite");
          browser.sendMessage("from a guest");
          ModelCall guestCall = model.awaitNextCall();
          browser.waitForTexts(".sessions .title", "from a guest");
          session.set(
              (String)
                  browser
                      .getDriver()
                      .executeScript("return document.querySelector('.sessions a').href"));
          browser.waitForTexts("a[href*=dashboard]");
          browser.typeKeys("#message", Keys.ESCAPE);
          assertThat(guestCall.getCancellation()).succeedsWithin(Duration.ofSeconds(20));

          browser.getDriver().get(toUrl("#/chat/" + key));
          browser.waitForSubstring(".load-state", "You do not have access");
          browser.waitForTexts(".bubble");

          gateway.getClient().callMethod("invites.revoke", Map.of("name", name));
          browser.waitForSubstring(".sign-in .error", "revoked");
        });

    assertThat(operatorCall.getCancellation()).isNotDone();
    browser.loadUrl(session.get());
    browser.waitForTexts(".sender", name);
    browser.waitForTexts("main img");
  }

  @Test
  void load_serverUrlInLink_isIgnored() throws Exception {
    try (var otherServer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String otherUrl = "ws://127.0.0.1:" + otherServer.getLocalPort();
      String query = "gatewayUrl=%1$s&url=%1$s&server=%1$s".formatted(otherUrl);

      browser.loadUrl(toUrl("?" + query + "#" + query));
      browser.waitForTexts(".user-name", "Operator");

      otherServer.setSoTimeout(1);
      assertThatThrownBy(otherServer::accept).isInstanceOf(SocketTimeoutException.class);
    }
  }

  @Test
  void signIn_afterSignOut_requiresNewLinkOrToken() {
    String link = createOperatorLink();
    browser.loadUrl(link);
    browser.clickElement("[aria-label='Sign out']");
    browser.waitForTexts("h1", "Sign in to Laneway");
    browser.loadUrl(link);
    browser.waitForSubstring(".error", "already used");

    browser.typeKeys("#password", GatewayProcess.TOKEN, Keys.ENTER);
    browser.waitForTexts(".user-name", "Operator");
    assertThat((String) browser.getDriver().executeScript("return JSON.stringify(localStorage)"))
        .doesNotContain(GatewayProcess.TOKEN);
  }
}
