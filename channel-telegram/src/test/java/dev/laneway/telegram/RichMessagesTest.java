package dev.laneway.telegram;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.laneway.fakes.telegram.BotApiError;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.fakes.telegram.SentTelegramMessage;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.DraftContent;
import dev.laneway.plugin.channel.DraftRequest;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.config.Secret;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class RichMessagesTest extends TelegramFixture {
  private static final String TABLE = "| a | b |\n|---|--:|\n| 1 | 2 |";
  private static final Envelope ENVELOPE = new Envelope(Address.of("7"), null, "k", false);

  private Outlet outlet;

  @BeforeEach
  void createOutlet() {
    telegram.deliverMessage(telegram.createMessage(USER_ID, USER_ID, "hi"));
    var config =
        new TelegramConfig(
            new Secret(FakeTelegram.TOKEN), telegram.url(), 30, null, null, null, 300, true);
    outlet = createChannel(config).outlet().orElseThrow();
  }

  private List<SentTelegramMessage> sendMarkdown(String markdown) throws Exception {
    for (Chunk chunk : outlet.render(markdown, 4096)) {
      assertThat(chunk.plain().length()).isLessThanOrEqualTo(4096);
      outlet.send(ENVELOPE, chunk);
    }
    return telegram.getChats().getSentMessages();
  }

  @Test
  void send_tableHeadingAndFormulas_isOneRichMessage() throws Exception {
    String markdown =
        "## Title\n\n"
            + TABLE
            + "\n\n$$\nx_1 < y_1\n$$\n\n\\(a*b*c\\) costs $5 or $6\nat https://a.test/x.";

    assertThat(sendMarkdown(markdown))
        .extracting(SentTelegramMessage::rawText)
        .containsExactly(
            "<h2>Title</h2><table bordered><tr><th>a</th><th align=\"right\">b</th></tr>"
                + "<tr><td>1</td><td align=\"right\">2</td></tr></table>"
                + "<tg-math-block>x_1 &lt; y_1</tg-math-block>"
                + "<p><tg-math>a*b*c</tg-math> costs $5 or $6<br>at"
                + " <a href=\"https://a.test/x\">https://a.test/x</a>.</p>");
  }

  @Test
  void send_mentionsImagesAndHtml_stayText() throws Exception {
    SentTelegramMessage sent =
        sendMarkdown("# @someone\n\n[you](tg://user?id=7) ![alt](https://a.test/i) <img src=\"x\">")
            .getFirst();

    assertThat(sent.mentions()).isEmpty();
    assertThat(sent.text()).isEqualTo("@someone you alt <img src=\"x\">");
  }

  @Test
  void send_withoutRichContent_isOrdinaryMessage() throws Exception {
    assertThat(sendMarkdown("**a**"))
        .extracting(SentTelegramMessage::rawText)
        .containsExactly("<b>a</b>");
    assertThat(telegram.getCalls("sendRichMessage")).isEmpty();
  }

  @Test
  void send_blocksBeyondLimits_deliversAllText() throws Exception {
    String wideTable =
        "| c ".repeat(21) + "|\n" + "|---".repeat(21) + "|\n" + "| d ".repeat(21) + "|";
    String markdown =
        "# h\n\n".repeat(600)
            + wideTable
            + "\n\n"
            + "> ".repeat(20)
            + "q\n\n"
            + "w ".repeat(3000)
            + "\n\n# z";

    String text =
        String.join("", sendMarkdown(markdown).stream().map(SentTelegramMessage::text).toList());

    assertThat(text.replaceAll("[^hqwz]", ""))
        .isEqualTo("h".repeat(600) + "q" + "w".repeat(3000) + "z");
    assertThat(text.replaceAll("[^d]", "")).hasSize(21);
  }

  @Test
  void send_serverWithoutRichMessages_throwsBadFormat() {
    telegram.failNext("sendRichMessage", new BotApiError(404, "Not Found"));

    assertThat(catchThrowableOfType(ChannelException.class, () -> sendMarkdown(TABLE)).failure())
        .isEqualTo(new Failure.BadFormat());
  }

  @Test
  void editAndDraft_richContent_useRichMessages() throws Exception {
    String id = outlet.send(ENVELOPE, Chunk.ofPlain("preview"));
    outlet.edit(ENVELOPE.address(), id, outlet.render("# Title", 4096).getFirst());
    outlet
        .drafts()
        .orElseThrow()
        .createDraft(new DraftRequest(ENVELOPE.address(), "k", null, null))
        .orElseThrow()
        .update(new DraftContent("# Draft", null));

    assertThat(telegram.getChats().getSentMessages().getFirst().rawText())
        .isEqualTo("<h1>Title</h1>");
    assertThat(telegram.getCalls("sendRichMessageDraft")).hasSize(1);
  }
}
