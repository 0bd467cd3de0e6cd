package dev.laneway.slack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.CommandInfo;
import dev.laneway.support.markdown.Markdown;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class SlackTextTest {
  private final SlackTextParser parser =
      new SlackTextParser(
          List.of(new CommandInfo("stop", "", ""), new CommandInfo("queue", "", "")));

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          <@UBOT> hello => hello
          <@UBOT|laneway>: /stop => /stop
          <@UBOT> => @name-of-UBOT
          ask <@UBOT> and <@U2> => ask @name-of-UBOT and @name-of-U2
          !stop => /stop
          <@UBOT> !Queue: collect => /Queue: collect
          !stopwatch => !stopwatch
          !important => !important
          a &lt;b&gt; &amp;amp; &lt;@U2&gt; => a <b> &amp; <@U2>
          <https://a.test/?x=1&amp;y=$2> => https://a.test/?x=1&y=$2
          <http://a.test|a.test> <mailto:me@a.test|me@a.test> => a.test me@a.test
          <https://a.test|the page> => [the page](https://a.test)
          in <#C1|general> <#C2|> <!here> <!subteam^S1|@ops> => in #general #C2 @here @ops
          """)
  void parseMessageText_mrkdwn_decodesToPlainText(String rawText, String expected) {
    assertThat(parser.parseMessageText(rawText, "UBOT", id -> "name-of-" + id)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "'', /help",
    "stop, /stop",
    "/stop, /stop",
    "queue collect cap:3, /queue collect cap:3",
    "what time is it, what time is it"
  })
  void parseSlashCommandText_returnsCommandOrPrompt(String arguments, String expected) {
    assertThat(parser.parseSlashCommandText(arguments, id -> id)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          **bold** *italic* ~~gone~~ => *bold* _italic_ ~gone~
          `a<b>` & <T> => `a&lt;b&gt;` &amp; &lt;T&gt;
          [a > b](https://a.test/?x=1&y=2) => <https://a.test/?x=1&amp;y=2|a &gt; b>
          hi <!channel> <@U1> => hi &lt;!channel&gt; &lt;@U1&gt;
          > said => > said
          """)
  void render_markdown_producesMrkdwn(String markdown, String expected) {
    assertThat(renderMrkdwn(markdown)).containsExactly(expected);
  }

  @Test
  void render_linkWithMentionTarget_producesNoMention() {
    assertThat(renderMrkdwn("[a](!channel) [b](@U1) [c](#C1)").getFirst()).doesNotContain("<");
  }

  @Test
  void render_nestedFence_keepsOneCodeBlock() {
    assertThat(renderMrkdwn("````md\n```\nx\n```\n````").getFirst().split("```", -1)).hasSize(3);
  }

  private static List<String> renderMrkdwn(String markdown) {
    return Markdown.render(markdown, new Mrkdwn(), 4000).stream().map(Chunk::formatted).toList();
  }
}
