package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.ToolCall;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that the chat, the clients and the history agree on what the model wrote. */
class ChatHistoryTest extends PipelineFixture {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "NO_REPLY",
        "\n no_reply.\n",
        "**NO_REPLY**",
        "`NO_REPLY`",
        "“NO_REPLY”",
        "[NO_REPLY]",
        "NO\\_REPLY",
        "<NO_REPLY>",
        "```text\nNO_REPLY\n```",
        "{\"action\": \"NO_REPLY\"}",
        "<answer>NO_REPLY</answer>",
        "NO_REPLY。",
        "NO_REPLY\n\nNO_REPLY",
        "NO_REPLY (not addressed to me)",
        "NO REPLY"
      })
  void commitAnswer_silenceToken_isNeitherStreamedNorSent(String text) {
    receiveFromAnn("A");
    streamByCharacter(text);
    commitAnswer(text);

    assertThat(getStreamedText()).isEmpty();
    assertThat(listSentTexts()).isEmpty();
    assertThat(readHistory(ANN_SESSION)).containsExactly("user A", "assistant ");
    assertThat(getStates("A")).containsExactly("answered");
    assertThat(findMessage("A").toStatus().reason()).isEqualTo("the agent chose not to reply");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"Done.\n\nNO_REPLY", "Done. NO_REPLY", "NO_REPLY\n\nDone.", "Done.\n`NO_REPLY`\n"})
  void commitAnswer_tokenBesideText_sendsOnlyText(String text) {
    receiveFromAnn("A");
    streamByCharacter(text);
    commitAnswer(text);

    assertThat(getStreamedText()).startsWith("Done.").doesNotContain("N");
    assertThat(listSentTexts()).containsExactly("Done.");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"No.", "NO_REPLY is a token.", "Write to NO_REPLY@example.org.", "No reply came."})
  void commitAnswer_tokenInsideSentence_isUnchanged(String text) {
    receiveFromAnn("A");
    streamByCharacter(text);
    commitAnswer(text);

    assertThat(getStreamedText()).isEqualTo(text);
    assertThat(listSentTexts()).containsExactly(text);
  }

  @Test
  void commitToolCalls_withText_sendsItBeforeAnswer() {
    receiveFromAnn("A");
    callTool("Checking.");
    callTool("NO_REPLY");
    commitAnswer("Done.");

    assertThat(listSentTexts()).containsExactly("Checking.", "Done.");
  }

  @Test
  void commitAnswer_emptyAfterTextAndToolCall_sendsNoNotice() {
    receiveFromAnn("A");
    callTool("The answer.");
    commitAnswer("");

    assertThat(listSentTexts()).containsExactly("The answer.");
    assertThat(findMessage("A").toStatus().notice()).isEmpty();
  }

  @Test
  void stop_runningAndWaitingMessages_appendsOneStopMarker() {
    receiveFromAnn("A", "S");
    consumeSteers();
    receiveFromAnn("W", "/stop");
    endAbortedRuns();
    receiveFromAnn("B");

    assertThat(readHistory(ANN_SESSION)).containsExactly("user A", "user S", "stopped", "user B");
  }

  @Test
  void prompt_resumedLater_keepsStoredTime() {
    receiveFromAnn("A");
    advanceTime(120_000);
    restart();
    advanceTime(60_000);

    assertThat(getLatestRun().context().prompt())
        .extracting(Entry.User::prompt)
        .containsExactly("[From Ann (chat:ann), Tue 2030-01-01 12:00 UTC]\nA");
  }

  private void callTool(String text) {
    awaitResult(
        getLatestRun()
            .commitToolCalls(text, List.of(new ToolCall("1", "lookup", "{}")), TokenUsage.NONE));
    awaitResult(getLatestRun().commitToolResult(new Entry.ToolResult("1", "lookup", "ok", false)));
  }

  private void streamByCharacter(String text) {
    text.chars().forEach(character -> getLatestRun().streamDelta(Character.toString(character)));
    runUntilIdle();
  }

  private String getStreamedText() {
    var text = new StringBuilder();
    for (SessionEvent event : events) {
      if (event instanceof SessionEvent.Delta delta) {
        text.append(delta.text());
      }
    }
    return text.toString();
  }
}
