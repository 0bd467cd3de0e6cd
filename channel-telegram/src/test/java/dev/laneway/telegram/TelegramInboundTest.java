package dev.laneway.telegram;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.testkit.Polling;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TelegramInboundTest extends TelegramFixture {
  private static final String CHAT = String.valueOf(GROUP_ID);

  @BeforeEach
  void startChannel() {
    createChannel(createPollingConfig()).start();
  }

  private List<InboundMessage> receiveMessages(JsonNode... messages) {
    Stream.of(messages).forEach(telegram::deliverMessage);
    Polling.waitUntil("confirmation", () -> telegram.getUnconfirmedUpdates().isEmpty());
    return gateway.inbox().messages();
  }

  private InboundMessage receiveMessage(JsonNode message) {
    assertThat(receiveMessages(message)).hasSize(1);
    return gateway.inbox().messages().getFirst();
  }

  /** Returns a group message with additional {@code fields}, given as JSON with single quotes. */
  private ObjectNode createGroupMessage(String text, String fields) {
    ObjectNode message = telegram.createMessage(GROUP_ID, USER_ID, text);
    if (text.isEmpty()) {
      message.remove("text");
    }
    return message.setAll((ObjectNode) Json.parse("{" + fields.replace('\'', '"') + "}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hello                          | hello                     | false
          @laneway_bot hello             | hello                     | true
          @Laneway_Bot, hello            | hello                     | true
          @laneway_bot                   | @laneway_bot              | true
          ask @laneway_bot first         | ask @laneway_bot first    | true
          @laneway_bot2 hello            | @laneway_bot2 hello       | false
          me@laneway_bot.org             | me@laneway_bot.org        | false
          /queue@LANEWAY_BOT collect     | /queue collect            | true
          /queue@laneway_bot: collect    | /queue: collect           | true
          @laneway_bot /stop@laneway_bot | /stop                     | true
          /stop@laneway_bot!             | /stop!                    | true
          ' @laneway_bot\u00a0/stop'     | /stop                     | true
          /queue@laneway_bot\u00a0reset  | /queue\u00a0reset         | true
          /queue collect @laneway_bot    | /queue collect            | true
          '  indented'                   | '  indented'              | false
          /roll                          | /roll                     | false
          """)
  void receive_groupMentionOrCommand_stripsBotUsername(
      String rawText, String expectedText, boolean expectedAddressed) {
    assertThat(receiveMessage(createGroupMessage(rawText, "")))
        .extracting(InboundMessage::text, InboundMessage::addressed)
        .containsExactly(expectedText, expectedAddressed);
  }

  @Test
  void receive_irrelevantUpdates_confirmsAndIgnores() {
    assertThat(
            receiveMessages(
                createGroupMessage("/stop@other_bot", ""),
                createGroupMessage("echo", "'from':" + FakeTelegram.createBotUser()),
                createGroupMessage("", "'new_chat_title':'Team'")))
        .isEmpty();
  }

  @Test
  void receive_forumTopic_usesTopicSessionWithoutQuote() {
    InboundMessage message =
        receiveMessage(telegram.createTopicMessage(GROUP_ID, 55, USER_ID, "hi"));

    assertThat(message.address()).isEqualTo(new Address(CHAT, "55"));
    assertThat(message.conversation())
        .isEqualTo(new Conversation.Room("group", CHAT, "topic:55", List.of(CHAT, "55")));
    assertThat(message.quote()).isNull();
    assertThat(message.addressed()).isFalse();
  }

  @Test
  void receive_generalTopic_usesTopicIdOne() {
    ObjectNode general = createGroupMessage("hi", "");
    general.withObjectProperty("chat").put("is_forum", true);

    assertThat(receiveMessage(general).conversation())
        .isEqualTo(new Conversation.Room("group", CHAT, "topic:1", List.of(CHAT, "1")));
  }

  @Test
  void receive_privateTopic_usesTopicSession() {
    InboundMessage message = receiveMessage(telegram.createTopicMessage(USER_ID, 9, USER_ID, "hi"));

    assertThat(message.address()).isEqualTo(new Address("7", "9"));
    assertThat(message.conversation()).isEqualTo(new Conversation.Direct("topic:9"));
  }

  @Test
  void receive_replyChain_quotesSelectionWithoutTopic() {
    InboundMessage message =
        receiveMessage(
            createGroupMessage(
                "why?",
                "'message_thread_id':3,'quote':{'text':'two'},'reply_to_message':{'text':'one"
                    + " two','from':"
                    + FakeTelegram.createBotUser()
                    + "}"));

    assertThat(message.address()).isEqualTo(Address.of(CHAT));
    assertThat(message.addressed()).isTrue();
    assertThat(message.quote()).extracting("ours", "text").containsExactly(true, "two");
  }

  @Test
  void receive_quoteFromAnotherChat_namesItsAuthor() {
    InboundMessage message =
        receiveMessage(
            createGroupMessage(
                "true?",
                "'quote':{'text':'two'},'external_reply':{'origin':{'chat':{'title':'News'}}}"));

    assertThat(message.quote().text()).isEqualTo("[Quoted from News in another chat]\ntwo");
  }

  @Test
  void receive_senderChat_usesChatAsSender() {
    assertThat(
            receiveMessage(createGroupMessage("hi", "'sender_chat':{'id':-42,'title':'News'}"))
                .sender())
        .isEqualTo(Sender.person("-42", "News"));
  }

  @Test
  void receive_forwardedCommand_isPlainText() {
    InboundMessage message =
        receiveMessage(
            createGroupMessage(
                "/stop", "'forward_origin':{'type':'hidden_user','sender_user_name':'Bo'}"));

    assertThat(message.text()).isEqualTo("[Forwarded from Bo]\n/stop");
    assertThat(message.addressed()).isFalse();
  }

  @Test
  void receive_textLink_appendsUrl() {
    String entities =
        "'entities':[{'type':'text_link','offset':3,'length':4,'url':'https://a.example'}]";

    assertThat(receiveMessage(createGroupMessage("😀 this one", entities)).text())
        .isEqualTo("😀 this (https://a.example) one");
  }

  @Test
  void receive_albumPhoto_keepsCaptionAndLargestSize() {
    InboundMessage message =
        receiveMessage(
            createGroupMessage(
                "",
                "'caption':'cat','media_group_id':'g1','photo':[{'file_id':'s'},{'file_id':'l','file_size':9}]"));

    assertThat(message.text()).isEqualTo("cat");
    assertThat(message.album()).isEqualTo("g1");
    assertThat(message.attachments())
        .containsExactly(new Attachment.Remote("photo.jpg", "image/jpeg", 9, "l"));
  }

  @Test
  void receive_nonTextContent_returnsDescription() {
    assertThat(
            receiveMessages(
                createGroupMessage("", "'location':{'latitude':45.5,'longitude':9.25}"),
                createGroupMessage(
                    "", "'poll':{'question':'Lunch?','options':[{'text':'Yes'},{'text':'No'}]}"),
                createGroupMessage(
                    "", "'paid_media':{'paid_media':[{'type':'not_invented_yet'}]}")))
        .extracting(InboundMessage::text)
        .containsExactly(
            "[Location: 45.5, 9.25]",
            "[Poll: Lunch? Yes / No]",
            "[A Telegram paid media, which cannot be read here]");
  }

  @Test
  void receive_edit_referencesOriginalMessageId() {
    ObjectNode message = createGroupMessage("@laneway_bot teh", "");
    String id = receiveMessage(message).id();
    telegram.deliverEdit(message.put("text", "@laneway_bot the"));

    assertThat(receiveMessages()).hasSize(1);
    assertThat(gateway.inbox().events()).containsExactly("edit " + CHAT + " " + id + " the");
  }

  @Test
  void receive_migrationInEitherChat_reportsChatMoved() {
    receiveMessages(
        createGroupMessage("", "'migrate_to_chat_id':-1009"),
        createGroupMessage("", "'migrate_from_chat_id':-5"));

    assertThat(gateway.inbox().events())
        .containsExactly("moved " + CHAT + " -1009", "moved -5 " + CHAT);
  }

  @Test
  void download_understatedSize_enforcesLimit() throws Exception {
    telegram.addFile("f", new byte[] {1, 2, 3});
    Attachment.Remote file = new Attachment.Remote("a.txt", "text/plain", 0, "f");

    assertThat(channel.download(file, 3)).containsExactly(1, 2, 3);
    assertThatThrownBy(() -> channel.download(file, 2))
        .extracting("failure")
        .isEqualTo(new Failure.Rejected());
  }
}
