package dev.laneway.telegram;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.telegram.SentTelegramMessage;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ButtonOutlet;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.testkit.Polling;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class TelegramButtonsTest extends TelegramFixture {
  private static final Chunk TEXT = Chunk.ofPlain("Approve?");
  private static final List<Button> BUTTONS =
      List.of(
          new Button("yes", "Approve", Button.Style.PRIMARY),
          new Button("no", "Deny", Button.Style.DEFAULT));

  private InboundMessage original;
  private ButtonOutlet buttons;
  private String messageId;
  private SentTelegramMessage sent;

  @BeforeEach
  void sendButtonsInTopic() throws Exception {
    telegram.deliverMessage(telegram.createTopicMessage(GROUP_ID, 55, USER_ID, "hi"));
    createChannel(createPollingConfig()).start();
    original = gateway.awaitMessages(1).getFirst();
    buttons = channel.outlet().flatMap(Outlet::buttons).orElseThrow();
    messageId =
        buttons.sendButtons(new Envelope(original.address(), null, "k", false), TEXT, BUTTONS);
    sent = telegram.getChats().getSentMessages().getFirst();
  }

  @Test
  void press_isAnsweredAfterCommitWithPressersIdentity() {
    gateway.disk().hold();
    telegram.pressButton(sent, 8, "yes");
    Polling.waitUntil("the press at the inbox", () -> gateway.disk().offered() == 2);
    assertThat(telegram.getUnansweredQueryIds()).hasSize(1);
    gateway.disk().release();

    InboundMessage press = gateway.awaitMessages(2).getLast();
    assertThat(ButtonPress.findButtonId(press)).hasValue("yes");
    assertThat(press.sender().id()).isEqualTo("8");
    assertThat(press.address()).isEqualTo(original.address());
    assertThat(press.conversation()).isEqualTo(original.conversation());
    Polling.waitUntil("the answer", () -> telegram.getUnansweredQueryIds().isEmpty());
  }

  @Test
  void removeButtons_repeatedOrDeletedMessage_succeeds() throws Exception {
    assertThat(telegram.getChats().listButtons(sent.id())).hasSize(2);
    buttons.removeButtons(original.address(), messageId, TEXT);
    assertThat(telegram.getChats().listButtons(sent.id())).isEmpty();

    buttons.removeButtons(original.address(), messageId, TEXT);
    channel.outlet().orElseThrow().delete(original.address(), messageId);
    buttons.removeButtons(original.address(), messageId, TEXT);
  }
}
