package dev.laneway.app.tui;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TranscriptTest {
  private final List<String> printedLines = new ArrayList<>();
  private final Transcript transcript =
      new Transcript(
          line -> printedLines.addAll(List.of(line.toString().split("\n", -1))), () -> 30);

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5, 100})
  void handleEvent_duplicateFragments_printsAnswerOnce(int fragmentLength) {
    String answer = "one\n\n  two\nthree\n\nfour";
    for (int offset = 0; offset < answer.length(); offset += fragmentLength) {
      String text = answer.substring(offset, Math.min(answer.length(), offset + fragmentLength));
      sendDelta(offset, text);
      sendDelta(offset, text);
    }
    sendEntry(answer);
    sendEntry(answer);
    assertThat(String.join("\n", printedLines)).isEqualTo(answer);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 200})
  void handleEvent_longLines_wrapsProseButNotCode(int fragmentLength) {
    String code = "run --with a --very long --list of --options";
    String answer =
        "This sentence is longer than the terminal is wide.\n```\n"
            + code
            + "\n```\nAnd so is this one, by a few words.";
    for (int offset = 0; offset < answer.length(); offset += fragmentLength) {
      sendDelta(
          offset, answer.substring(offset, Math.min(answer.length(), offset + fragmentLength)));
    }
    sendEntry(answer);
    assertThat(printedLines)
        .containsExactly(
            "This sentence is longer than",
            "the terminal is wide.",
            "```",
            code,
            "```",
            "And so is this one, by a few",
            "words.");
  }

  @Test
  void handleEvent_streamedBlankLines_areNotRepeated() {
    sendDelta(0, "one\n\n");
    sendEntry("one\n\ntwo");
    assertThat(printedLines).containsExactly("one", "", "two");
  }

  @Test
  void handleEvent_changedPrefix_printsRestartNotice() {
    sendDelta(0, "Yes.\nBecause");
    sendDelta(0, "No.\n");
    sendEntry("No.\nSorry.");
    assertThat(printedLines).containsExactly("Yes.", "(answer restarted)", "No.", "Sorry.");
  }

  @Test
  void handleEvent_gapInDeltas_isFilledFromEntry() {
    sendDelta(0, "one\n");
    sendDelta(8, "three\n");
    sendEntry("one\ntwo\nthree");
    assertThat(printedLines).containsExactly("one", "two", "three");
  }

  private void sendDelta(int offset, String text) {
    transcript.handleEvent(toJson(Map.of("type", "delta", "offset", offset, "text", text)));
  }

  private void sendEntry(String text) {
    transcript.handleEvent(
        toJson(
            Map.of(
                "type",
                "entry",
                "entry",
                Map.of("position", 1, "kind", "assistant", "text", text))));
  }

  private static JsonNode toJson(Object value) {
    return new ObjectMapper().valueToTree(value);
  }
}
