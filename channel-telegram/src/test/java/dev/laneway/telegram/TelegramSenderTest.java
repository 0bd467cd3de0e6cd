package dev.laneway.telegram;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.telegram.BotApiError;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.fakes.telegram.SentTelegramMessage;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TelegramSenderTest extends TelegramFixture {
  private static final Address PRIVATE_CHAT = Address.of("7");
  private static final Address TOPIC = new Address(String.valueOf(GROUP_ID), "55");
  private static final Chunk PLAIN_CHUNK = Chunk.ofPlain("hi");

  private Outlet outlet;

  @BeforeEach
  void registerChats() {
    telegram.deliverMessage(telegram.createMessage(USER_ID, USER_ID, "hello"));
    telegram.deliverMessage(telegram.createTopicMessage(GROUP_ID, 55, USER_ID, "hello"));
    outlet = createChannel(createPollingConfig()).outlet().orElseThrow();
  }

  private static Envelope createEnvelope(Address address) {
    return new Envelope(address, null, "key", false);
  }

  private List<SentTelegramMessage> sendMarkdown(String markdown) throws Exception {
    for (Chunk chunk : outlet.render(markdown, outlet.capabilities().textLimit())) {
      outlet.send(createEnvelope(PRIVATE_CHAT), chunk);
    }
    return telegram.getChats().getSentMessages();
  }

  private void assertSendFails(Address address, Chunk chunk, Failure expected) {
    assertThatThrownBy(() -> outlet.send(createEnvelope(address), chunk))
        .hasMessageNotContaining(FakeTelegram.TOKEN)
        .extracting("failure")
        .isEqualTo(expected);
  }

  @Test
  void render_markdown_producesTelegramHtml() throws Exception {
    assertThat(
            sendMarkdown(
                    "# A<T>\n\n*b* ~~c~~ [`d`](https://e.example/?a&b)\n\n> q\n\n```java\n1<2\n```")
                .getFirst()
                .rawText())
        .isEqualTo(
            """
            <b>A&lt;T&gt;</b>

            <i>b</i> <s>c</s> <a href="https://e.example/?a&amp;b">d</a>

            <blockquote>q</blockquote>

            <pre><code class="language-java">1&lt;2</code></pre>\
            """);
  }

  @Test
  void send_plainOrHtmlMention_triggersNoNotification() throws Exception {
    outlet.send(createEnvelope(PRIVATE_CHAT), Chunk.ofPlain("😀 @alice"));

    assertThat(sendMarkdown("@alice **@bob_1** @car*ol* @*dave* [x](tg://user?id=7)"))
        .flatExtracting(SentTelegramMessage::mentions)
        .isEmpty();
  }

  @Test
  void render_entityLimitExceeded_keepsAllLinks() throws Exception {
    String sent =
        sendMarkdown("[a](https://a.example) ".repeat(250)).stream()
            .map(SentTelegramMessage::rawText)
            .collect(joining());

    assertThat(Pattern.compile("href").matcher(sent).results().count()).isEqualTo(250);
  }

  @Test
  void send_generalTopic_setsThreadIdOnlyForTyping() throws Exception {
    Address general = new Address(TOPIC.chat(), "1");
    outlet.send(createEnvelope(general), PLAIN_CHUNK);
    outlet.typing(general, "1000-1");

    assertThat(telegram.getChats().getSentMessages().getFirst().topic()).isZero();
    assertThat(telegram.getCalls("sendChatAction").getFirst().path("message_thread_id").asInt())
        .isEqualTo(1);
  }

  @Test
  void send_replyToOtherBotsMessageId_omitsReply() throws Exception {
    outlet.send(new Envelope(PRIVATE_CHAT, "1000-1", "a", false), PLAIN_CHUNK);
    outlet.send(new Envelope(PRIVATE_CHAT, "2000-1", "b", false), PLAIN_CHUNK);

    assertThat(telegram.getChats().getSentMessages())
        .extracting(SentTelegramMessage::replyTo)
        .containsExactly(1, 0);
  }

  @Test
  void editAndDelete_repeated_areIdempotent() throws Exception {
    String id = outlet.send(createEnvelope(PRIVATE_CHAT), PLAIN_CHUNK);
    outlet.edit(PRIVATE_CHAT, id, new Chunk("<b>new</b>", "new"));
    outlet.edit(PRIVATE_CHAT, id, new Chunk("<b>new</b>", "new"));
    assertThat(telegram.getChats().getSentMessages())
        .extracting(SentTelegramMessage::text)
        .containsExactly("new");

    outlet.delete(PRIVATE_CHAT, id);
    outlet.delete(PRIVATE_CHAT, id);
    assertThatThrownBy(() -> outlet.edit(PRIVATE_CHAT, id, PLAIN_CHUNK))
        .extracting("failure")
        .isEqualTo(new Failure.MessageGone());
  }

  @Test
  void react_allReactions_usePermittedEmoji() throws Exception {
    for (Outlet.Reaction reaction : Outlet.Reaction.values()) {
      outlet.react(PRIVATE_CHAT, "1000-1", reaction);
    }

    assertThat(telegram.getCalls("setMessageReaction"))
        .map(call -> call.at("/reaction/0/type").asText())
        .containsExactly("emoji", "emoji");
  }

  @Test
  void send_errorResponses_mapToFailures() {
    assertSendFails(PRIVATE_CHAT, new Chunk("<T>", "<T>"), new Failure.BadFormat());
    telegram.failNext("sendMessage", BotApiError.tooManyRequests(35));
    assertSendFails(
        PRIVATE_CHAT, PLAIN_CHUNK, new Failure.RateLimited(Duration.ofSeconds(35), false));
    telegram.failNext("sendMessage", _ -> FakeResponse.ofBytes(502, "text/html", new byte[] {'<'}));
    assertSendFails(PRIVATE_CHAT, PLAIN_CHUNK, new Failure.Uncertain());

    telegram.failNext("sendMessage", new BotApiError(401, "Unauthorized"));
    assertSendFails(PRIVATE_CHAT, PLAIN_CHUNK, new Failure.Unavailable());

    telegram.failNext("sendMessage", new BotApiError(404, "Not Found"));
    assertSendFails(PRIVATE_CHAT, PLAIN_CHUNK, new Failure.Unavailable());
    telegram.getChats().blockBot(USER_ID);
    assertSendFails(PRIVATE_CHAT, PLAIN_CHUNK, new Failure.Rejected());
    telegram.getChats().deleteTopic(GROUP_ID, 55);
    assertSendFails(TOPIC, PLAIN_CHUNK, new Failure.Rejected());
    telegram.getChats().migrateGroup(GROUP_ID, -1009);
    assertSendFails(TOPIC, PLAIN_CHUNK, new Failure.ChatMoved("-1009"));

    assertThat(telegram.getChats().getSentMessages()).isEmpty();
  }

  @Test
  void send_groupRateExceeded_throwsRateLimited() throws Exception {
    telegram.getChats().enforceRateLimits();
    for (int i = 0; i < 20; i++) {
      outlet.send(createEnvelope(TOPIC), PLAIN_CHUNK);
    }

    assertThatThrownBy(() -> outlet.send(createEnvelope(TOPIC), PLAIN_CHUNK))
        .extracting("failure")
        .isInstanceOf(Failure.RateLimited.class);
    assertThat(outlet.chatRate(TOPIC.chat()).perMinute()).isEqualTo(20);
  }

  @Test
  void send_lostResponse_throwsUncertainWithoutRetry() throws Exception {
    outlet.typing(
        PRIVATE_CHAT, "1000-1"); // Opens a pooled connection, on which OkHttp retries by default.
    telegram.failNext(
        "sendMessage",
        execution -> {
          var _ = execution.get();
          return FakeResponse.HANG_UP;
        });

    assertSendFails(PRIVATE_CHAT, PLAIN_CHUNK, new Failure.Uncertain());
    assertThat(telegram.getChats().getSentMessages()).hasSize(1);
  }

  @Test
  void send_connectionRefused_throwsUnavailable() {
    telegram.close();

    assertSendFails(PRIVATE_CHAT, PLAIN_CHUNK, new Failure.Unavailable());
  }

  @Test
  void sendFile_rejectedPhoto_fallsBackToDocumentInTopic() throws Exception {
    FileData image = new FileData("è.png", "image/png", new byte[] {1, 2});
    outlet.sendFile(createEnvelope(TOPIC), image);
    telegram.failNext("sendPhoto", BotApiError.badRequest("PHOTO_INVALID_DIMENSIONS"));
    outlet.sendFile(createEnvelope(TOPIC), image);

    assertThat(telegram.getChats().getSentMessages())
        .extracting(sent -> sent.file().name())
        .containsExactly("", "è.png");
    assertThat(telegram.getChats().getSentMessages())
        .allSatisfy(sent -> {
          assertThat(sent.topic()).isEqualTo(55);
          assertThat(sent.file().bytes()).containsExactly(1, 2);
        });
  }

  @Test
  void sendFile_rateLimited_throwsRateLimited() {
    telegram.failNext("sendDocument", BotApiError.tooManyRequests(3));

    assertThatThrownBy(() ->
            outlet.sendFile(
                createEnvelope(PRIVATE_CHAT), new FileData("a.txt", "text/plain", new byte[1])))
        .extracting("failure")
        .isEqualTo(new Failure.RateLimited(Duration.ofSeconds(3), false));
  }
}
