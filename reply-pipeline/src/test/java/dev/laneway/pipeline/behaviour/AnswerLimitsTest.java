package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.delivery.AnswerTruncator;
import dev.laneway.pipeline.run.AsyncAgentRun;
import org.junit.jupiter.api.Test;

final class AnswerLimitsTest extends PipelineFixture {
  @Test
  void streamDelta_endlessStream_endsRunWithBeginningAndNotice() {
    receiveFromAnn("A", "B");
    AsyncAgentRun run = getLatestRun();
    for (int i = 0; i < 100_000; i++) {
      run.streamDelta("endless words ");
    }
    advanceTime(2000);

    assertThat(run.isAborted()).isTrue();
    assertThat(getStates("A")).containsExactly("answered");
    assertThat(getLastSentText())
        .endsWith("[The answer was cut off at the limit of 200,000 characters.]");
    assertThat(String.join("", readHistory(ANN_SESSION))).hasSizeBetween(200_000, 200_100);
    assertThat(listPrompts()).containsExactly("A", "B");
  }

  @Test
  void commitAnswer_aboveCharacterLimit_isTruncated() {
    receiveFromAnn("A");
    commitAnswer("word ".repeat(1_000_000));
    assertThat(listSentTexts()).hasSizeLessThan(53);
    assertThat(getLastSentText()).endsWith("200,000 characters.]");
  }

  @Test
  void truncate_insideCodeBlockAndGrapheme_closesFence() {
    assertThat(AnswerTruncator.truncate("```\nab🇮🇹cd", 8))
        .isEqualTo("```\nab\n```\n\n[The answer was cut off at the limit of 8 characters.]");
    assertThat(AnswerTruncator.truncate("12345678", 8)).isEqualTo("12345678");
  }
}
