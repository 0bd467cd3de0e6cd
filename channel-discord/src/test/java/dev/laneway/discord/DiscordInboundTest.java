package dev.laneway.discord;

import static dev.laneway.discord.DiscordFixture.MENTION;
import static dev.laneway.discord.DiscordFixture.USER_ID;
import static dev.laneway.fakes.discord.FakeDiscord.CHANNEL;
import static dev.laneway.fakes.discord.FakeDiscord.GUILD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.laneway.fakes.Json;
import dev.laneway.fakes.discord.FakeDiscord;
import dev.laneway.fakes.discord.FakeDiscord.SentMessage;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ButtonOutlet;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.testkit.Polling;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class DiscordInboundTest {
  private final DiscordFixture fixture = new DiscordFixture();
  private final FakeDiscord discord = fixture.discord;

  @BeforeEach
  void connect() {
    fixture.connect();
  }

  @AfterEach
  void tearDown() {
    fixture.close();
  }

  @Test
  void receive_botOrRoleMention_isAddressed() {
    discord.postMessage(CHANNEL, USER_ID, MENTION + "/stop");
    discord.postMessage(CHANNEL, USER_ID, "<@&" + FakeDiscord.BOT_ROLE + ">: by role");
    discord.postMessage(CHANNEL, USER_ID, "ask <@!" + FakeDiscord.BOT + "> for $1");
    discord.postMessage(CHANNEL, USER_ID, "<@42> <@&43> @everyone");

    assertThat(fixture.gateway.awaitMessages(4))
        .extracting(InboundMessage::text, InboundMessage::addressed)
        .containsExactly(
            tuple("/stop", true),
            tuple("by role", true),
            tuple("ask @laneway for $1", true),
            tuple("@user42 <@&43> @everyone", false));
  }

  @Test
  void receive_threadMessage_includesParentAndRoles() {
    discord.addThread("55", CHANNEL);
    discord.grantRoles(USER_ID, "7");
    discord.postMessage("55", USER_ID, "in a thread");
    fixture.awaitTexts(1);
    discord.postMessage(CHANNEL, USER_ID, "outside");

    List<InboundMessage> messages = fixture.gateway.awaitMessages(2);
    assertThat(messages)
        .extracting(InboundMessage::address, InboundMessage::conversation)
        .containsExactly(
            tuple(
                Address.of("55"),
                new Conversation.Room("channel", CHANNEL, "thread:55", List.of(GUILD, CHANNEL))),
            tuple(
                Address.of(CHANNEL),
                new Conversation.Room("channel", CHANNEL, null, List.of(GUILD, CHANNEL))));
    assertThat(messages.getFirst().sender().roles()).containsExactly("7");
  }

  @Test
  void receive_replyAfterOwnAndSystemMessages_storesOnlyAddressedReply() throws Exception {
    String botMessageId =
        fixture
            .getOutlet()
            .send(new Envelope(Address.of(CHANNEL), null, "k", false), Chunk.ofPlain("earlier"));
    discord.postMessage(CHANNEL, USER_ID, "", pinned -> pinned.put("type", 6));
    discord.postReply(CHANNEL, USER_ID, "why?", botMessageId);

    InboundMessage reply = fixture.gateway.awaitMessages(1).getFirst();
    assertThat(reply.text()).isEqualTo("why?");
    assertThat(reply.addressed()).isTrue();
    assertThat(reply.quote())
        .extracting(InboundMessage.Quote::ours, InboundMessage.Quote::text)
        .containsExactly(true, "earlier");
  }

  @Test
  void receive_forwardStickerAndBotMessage_mapsEach() {
    discord.postMessage(
        fixture.privateChatId,
        USER_ID,
        "",
        payload ->
            payload
                .putArray("message_snapshots")
                .addObject()
                .putObject("message")
                .put("content", "/stop"));
    discord.postMessage(
        fixture.privateChatId,
        USER_ID,
        "",
        payload ->
            payload
                .putArray("sticker_items")
                .addObject()
                .put("id", "1")
                .put("name", "Wave")
                .put("format_type", 1));
    discord.postMessage(
        fixture.privateChatId,
        USER_ID,
        "beep",
        payload -> payload.withObject("author").put("bot", true));

    assertThat(fixture.awaitTexts(3))
        .containsExactly("[Forwarded] /stop", "[Sticker] Wave", "beep");
    assertThat(fixture.gateway.inbox().messages().getLast().sender().kind())
        .isEqualTo(Sender.Kind.BOT);
  }

  @Test
  void receive_editAndDelete_waitForMessageCommit() {
    fixture.gateway.disk().hold();
    String id = discord.postMessage(CHANNEL, USER_ID, MENTION + "frist");
    discord.editMessage(CHANNEL, id, MENTION + "first");
    discord.deleteMessage(CHANNEL, id);
    fixture.awaitPendingEvents();
    assertThat(fixture.gateway.inbox().events()).noneMatch(event -> event.contains(id));

    fixture.gateway.disk().release();

    Polling.waitUntilAsserted(() ->
        assertThat(fixture.gateway.inbox().events())
            .endsWith("edit " + CHANNEL + " " + id + " first", "delete " + CHANNEL + " " + id));
  }

  @Test
  void slashCommand_invoked_acknowledgesAfterCommit() throws Exception {
    Polling.waitUntilAsserted(() ->
        assertThat(discord.getRegisteredCommands().findValuesAsText("name"))
            .containsExactlyInAnyOrder("stop", "queue", "input"));
    fixture.gateway.disk().hold();
    var interaction = discord.invokeCommand(CHANNEL, USER_ID, "queue", "collect cap:3");
    Polling.assertRemainsTrue("no response", () -> !interaction.response().isDone());

    fixture.gateway.disk().release();

    assertThat(interaction.response().get().at("/data/flags").asInt() & 64)
        .as("ephemeral")
        .isNotZero();
    discord.invokeCommand(fixture.privateChatId, USER_ID, "stop", "");
    assertThat(fixture.gateway.awaitMessages(2))
        .extracting(
            InboundMessage::text, message -> message.sender().id(), InboundMessage::addressed)
        .containsExactly(
            tuple("/queue collect cap:3", USER_ID, true), tuple("/stop", USER_ID, true));
    fixture
        .getOutlet()
        .react(
            Address.of(CHANNEL),
            fixture.gateway.inbox().messages().getFirst().id(),
            Outlet.Reaction.QUEUED);
  }

  @Test
  void receive_embeds_appendsTheirTextAndOmitsLinkPreviews() {
    discord.postMessage(
        CHANNEL,
        USER_ID,
        "see https://a.test",
        message ->
            message.set(
                "embeds",
                Json.parse(
                    """
                    [{"type": "link", "url": "https://a.test", "title": "a link preview"},
                     {"type": "rich", "title": "Build failed", "description": "exit 1",
                      "fields": [{"name": "Branch", "value": "main"}], "footer": {"text": "CI"}}]
                    """)));

    assertThat(fixture.awaitTexts(1))
        .containsExactly("see https://a.test\n[Embed] Build failed\nexit 1\nBranch: main\nCI");
  }

  @Test
  void receive_replyToEmbed_quotesItsText() {
    String alert =
        discord.postMessage(
            CHANNEL,
            "100000000000000002",
            "",
            message ->
                message
                    .withArray("embeds")
                    .addObject()
                    .put("type", "rich")
                    .put("title", "Disk full"));
    discord.postReply(CHANNEL, USER_ID, MENTION + "why?", alert);

    assertThat(fixture.gateway.awaitMessages(2).getLast().quote().text())
        .isEqualTo("[Embed] Disk full");
  }

  @Test
  void receive_payloadThatJdaCannotParse_isRecoveredFromHistory() {
    discord.addChannel("77");
    discord.postMessage(fixture.privateChatId, USER_ID, "first");
    fixture.awaitTexts(1);
    for (String chat : List.of("77", fixture.privateChatId)) {
      discord.postMessage(chat, USER_ID, "unparsable", message -> message.remove("mention_roles"));
    }
    discord.postMessage(fixture.privateChatId, USER_ID, "last");

    assertThat(fixture.gateway.awaitMessages(4))
        .extracting(message -> message.address().chat(), InboundMessage::text)
        .contains(tuple("77", "unparsable"))
        .containsSubsequence(
            tuple(fixture.privateChatId, "unparsable"), tuple(fixture.privateChatId, "last"));
  }

  @Test
  void sendPrivateReply_tokenValidOrLost_usesInteractionOrDirectMessage() throws Exception {
    discord.setChannelHidden(CHANNEL, true);
    discord.invokeCommand(CHANNEL, USER_ID, "queue", "");
    InboundMessage command = fixture.gateway.awaitMessages(1).getFirst();
    sendPrivateReply(command, "one", List.of());
    sendPrivateReply(command, "two", List.of());
    fixture.recreateChannel();
    sendPrivateReply(command, "three", List.of());

    assertThat(discord.getEphemeralMessages(USER_ID))
        .extracting(SentMessage::content)
        .containsExactly("one", "two");
    assertThat(discord.getSentMessages())
        .extracting(SentMessage::channel, SentMessage::content)
        .containsExactly(tuple(fixture.privateChatId, "three"));
  }

  @Test
  void sendPrivateReply_pressOnEphemeralMessage_replacesIt() throws Exception {
    discord.invokeCommand(CHANNEL, USER_ID, "queue", "");
    sendPrivateReply(
        fixture.gateway.awaitMessages(1).getFirst(),
        "choose",
        List.of(new Button("a", "collect", Button.Style.DEFAULT)));

    discord.pressButton(discord.getEphemeralMessages(USER_ID).getFirst(), "a", USER_ID);
    sendPrivateReply(fixture.gateway.awaitMessages(2).getLast(), "chosen", List.of());

    assertThat(discord.getEphemeralMessages(USER_ID))
        .extracting(SentMessage::content, SentMessage::buttons)
        .containsExactly(tuple("chosen", List.of()));
  }

  @Test
  void sendButtons_pressAndRemoval_acknowledgesAfterCommit() throws Exception {
    ButtonOutlet outlet = fixture.getOutlet().buttons().orElseThrow();
    List<Button> buttons =
        IntStream.range(0, 7)
            .mapToObj(index -> new Button("b" + index, index + "x".repeat(90), Button.Style.DANGER))
            .toList();
    String id =
        outlet.sendButtons(
            new Envelope(Address.of(CHANNEL), null, "k", false), Chunk.ofPlain("choose"), buttons);
    assertThat(discord.getSentMessages().getFirst().buttons()).hasSize(7);

    fixture.gateway.disk().hold();
    var press = discord.pressButton(discord.getSentMessages().getFirst(), "b6", USER_ID);
    Polling.assertRemainsTrue("no response", () -> !press.response().isDone());
    fixture.gateway.disk().release();
    Polling.waitUntil("a response", press.response()::isDone);
    outlet.removeButtons(Address.of(CHANNEL), id, Chunk.ofPlain("choose"));

    assertThat(ButtonPress.findButtonId(fixture.gateway.awaitMessages(1).getFirst()))
        .contains("b6");
    assertThat(discord.getSentMessages())
        .extracting(SentMessage::content, SentMessage::buttons)
        .containsExactly(tuple("choose", List.of()));
  }

  private void sendPrivateReply(InboundMessage command, String text, List<Button> buttons)
      throws Exception {
    fixture
        .getOutlet()
        .interactions()
        .orElseThrow()
        .sendPrivateReply(
            command.id(),
            new Envelope(command.address(), null, text, false),
            Chunk.ofPlain(text),
            buttons);
  }

  @Test
  void download_enforcesHostAndSizeLimit() throws Exception {
    discord.postAttachment(
        fixture.privateChatId, USER_ID, "a.png", "image/png", new byte[] {1, 2, 3});
    var file =
        (Attachment.Remote) fixture.gateway.awaitMessages(1).getFirst().attachments().getFirst();

    assertThat(file.mediaType()).isEqualTo("image/png");
    assertThat(fixture.channel.download(file, 3)).containsExactly(1, 2, 3);
    assertThatThrownBy(() -> fixture.channel.download(file, 2)).hasMessageContaining("larger");
    try (var otherDiscord = new FakeDiscord()) {
      var foreignAttachment =
          new Attachment.Remote(
              "a.png", "image/png", 3, otherDiscord.url() + "/attachments/1?hm=1");
      assertThatThrownBy(() -> fixture.channel.download(foreignAttachment, 3))
          .hasMessageContaining("not stored at Discord");
    }
  }
}
