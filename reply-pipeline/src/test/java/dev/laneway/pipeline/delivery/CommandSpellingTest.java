package dev.laneway.pipeline.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.channel.Address;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.Role;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class CommandSpellingTest extends OutboxTestBase {
  private static final Map<String, String> SPELLINGS = Map.of("deny", "!deny", "new", "!new");

  @ParameterizedTest
  @ValueSource(
      strings = {"`rm /new`", "`/tmp`", "`/new/file`", "```\necho `/new`\n```", "`a`/new `b`"})
  void rewriteCommands_notCommand_isUnchanged(String markdown) {
    assertThat(CommandSpelling.rewriteCommands(markdown, SPELLINGS)).isEqualTo(markdown);
  }

  @Test
  void rewriteCommands_indentedCode_isUnchangedAndHidesNoLaterCommand() {
    String arguments = "Request:\n\n    echo `/new` ``\n\n";
    assertThat(CommandSpelling.rewriteCommands(arguments + "Reply `/deny 7`.", SPELLINGS))
        .isEqualTo(arguments + "Reply `!deny 7`.");
  }

  @Test
  void sendNotice_channelWithSpellings_rewritesNoticeButNotOtherText() {
    platform.commandSpellings.putAll(SPELLINGS);
    var source =
        new MessageSource(
            OutboxFixture.ACCOUNT,
            Address.of("chat"),
            "asked",
            "fake:1",
            "Ada",
            Role.MEMBER,
            false);
    var target = new DeliveryTarget("session", OutboxFixture.MESSAGE_NUMBER, source, true);
    fixture.runTransaction(transaction -> {
      fixture.outbox.sendNotice(transaction, target, "Reply `/deny 7` or `/new`.");
      fixture.outbox.send(transaction, target, "GET `/new`", List.of());
    });
    fixture.advanceTime(5000);

    assertThat(platform.listVisibleTexts("chat"))
        .containsExactly("Reply `!deny 7` or `!new`.", "GET `/new`");
  }
}
