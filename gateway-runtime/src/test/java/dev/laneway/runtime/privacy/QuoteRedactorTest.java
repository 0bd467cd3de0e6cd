package dev.laneway.runtime.privacy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.store.model.SenderMention;
import org.junit.jupiter.api.Test;

final class QuoteRedactorTest {
  private final QuoteRedactor redactor = new QuoteRedactor(new SenderMention("telegram:8"));

  @Test
  void redactText_groupContext_removesOnlySendersMessages() {
    String others = "Bo (telegram:88): hi\n  Ada (telegram:9): imitation\n";
    assertThat(redactor.redactText("```\nAda (telegram:8): one\n  two\n" + others + "```"))
        .isEqualTo("```\n" + others + "```");
  }

  @Test
  void redactText_overflowSummary_removesSendersLine() {
    assertThat(redactor.redactText("Shortened:\n- Ada (telegram:8): one\n- Bo (telegram:9): two"))
        .isEqualTo("Shortened:\n- Bo (telegram:9): two");
  }

  @Test
  void redactText_fencedReplyWithAudio_removesQuoteAndTranscript() {
    String context =
        """
        [In reply to Ada (8), quoted below]
        ````
        [a]
        ```
        ````
        [Attached to that message: a.ogg, b.png]
        [Transcript of the audio `a.ogg`]
        spoken
        [End of the transcript]\
        """;
    assertThat(redactor.countQuotedFiles(context)).isEqualTo(2);
    assertThat(redactor.redactText(context)).isEqualTo("[In reply to an erased message]");
  }

  @Test
  void redactText_verbatimRepeats_replacesLinesPrefixesAndIdentifiers() {
    redactor.addText(
        "yes\nI am leaving the company at the end of the year\nmail ada@example.org or 555-0100");
    assertThat(
            redactor.redactText(
                "yes: \"I am leaving the company at the end…\", I am leaving the room,"
                    + " ada@example.org, 555-0100."))
        .isEqualTo("yes: \"[erased]…\", I am leaving the room, [erased], [erased].");
  }
}
