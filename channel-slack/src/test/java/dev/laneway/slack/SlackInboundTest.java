package dev.laneway.slack;

import static dev.laneway.fakes.slack.FakeSlack.MENTION;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.slack.FakeSlack;
import dev.laneway.fakes.slack.FakeSlack.Fault;
import dev.laneway.fakes.slack.FakeSlack.PostedMessage;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.testkit.Polling;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class SlackInboundTest extends SlackFixture {
  @BeforeEach
  void connect() {
    startChannel();
  }

  @Test
  void receive_directMessage_resolvesUserNames() {
    slack.setUserName("U1", "Ada");
    slack.setUserName("U2", "Grace");
    PostedMessage posted = slack.postMessage("D1", "U1", "ask <@U2> if 1 &lt; 2");

    assertThat(awaitStored(posted))
        .isEqualTo(
            InboundMessage.text(
                    posted.ts(),
                    Address.of("D1"),
                    new Conversation.Direct(null),
                    Sender.person("U1", "Ada"),
                    "ask @Grace if 1 < 2",
                    true)
                .withSentAt(
                    Instant.ofEpochMilli(
                        new BigDecimal(posted.ts()).movePointRight(3).longValue())));
    awaitStored(slack.postMessage("D1", "U1", "again"));
    assertThat(slack.getCallCount("users.info")).isEqualTo(2);
  }

  @Test
  void receive_nameLookupFails_usesUserId() {
    slack.failNext("users.info", Fault.rateLimit(600));

    assertThat(awaitStored(slack.postMessage("D1", "U1", "hi")).sender().name()).isEqualTo("U1");
    awaitStored(slack.postMessage("D2", "U2", "hi"));
    assertThat(slack.getCallCount("users.info")).isEqualTo(1);
  }

  @Test
  void receive_messageOrAppMention_mapsIdentically() {
    String ts = slack.postWithoutEvent("C1", null, "U1", MENTION + " hello");
    var mention = Map.of("type", "app_mention", "channel", "C1", "user", "U1", "ts", ts);
    var event = Json.createObject().put("text", MENTION + " hello");
    mention.forEach(event::put);
    slack.getEvents().sendEvent(event).getAcknowledgement().join();
    InboundMessage fromMention = gateway.inbox().messages().getFirst();
    slack.sendMessageEvents("C1", ts).acknowledged().join();
    InboundMessage fromMessage = awaitStored(slack.postMessage("C1", "U1", MENTION + " hello"));

    assertThat(gateway.inbox().messages()).hasSize(2);
    assertThat(fromMention)
        .usingRecursiveComparison()
        .ignoringFields("id", "sentAt")
        .isEqualTo(fromMessage);
    assertThat(fromMention.addressed()).isTrue();
  }

  @Test
  void receive_thread_quotesRootOnceAndRequiresOneMention() {
    PostedMessage root = slack.postMessage("C1", "U2", "the build is red");
    assertThat(awaitStored(root).addressed()).isFalse();
    assertThat(awaitStored(slack.postMessage("C1", root.ts(), "U1", "oh no")).addressed())
        .isFalse();

    InboundMessage first = awaitStored(slack.postMessage("C1", root.ts(), "U1", MENTION + " why?"));
    channel.close();
    startChannel();
    InboundMessage second = awaitStored(slack.postMessage("C1", root.ts(), "U1", "and now?"));

    assertThat(first.address()).isEqualTo(new Address("C1", root.ts()));
    assertThat(first.conversation())
        .isEqualTo(new Conversation.Room("channel", "C1", "thread:" + root.ts(), List.of("C1")));
    assertThat(first.quote().text()).isEqualTo("the build is red");
    assertThat(second.addressed()).isTrue();
    assertThat(second.quote()).isNull();
  }

  @Test
  void receive_requireExplicitMention_replyIsNotAddressed() {
    channel.close();
    var config =
        SlackTestConfigs.createSocketConfig(
            slack.getApiRoot(), FakeSlack.BOT_TOKEN, FakeSlack.APP_TOKEN, true);
    startChannel(new SlackPlugin().create(config, gateway.context()));
    String root = slack.postMessage("C1", "U1", "root").ts();
    awaitStored(slack.postMessage("C1", root, "U1", MENTION + " hi"));

    assertThat(awaitStored(slack.postMessage("C1", root, "U1", "more")).addressed()).isFalse();
  }

  @Test
  void receive_allCommandSyntaxes_areAddressed() {
    slack.invokeCommand("C1", "U1", "stop");
    slack.postMessage("C1", "U1", MENTION + " /stop");
    slack.postMessage("C1", "U1", "!stop");

    assertThat(awaitTexts(3)).containsExactly("/stop", "/stop", "/stop");
    assertThat(gateway.inbox().messages()).allMatch(InboundMessage::addressed);
  }

  @Test
  void receive_editAndDelete_ignoresUnchangedText() {
    PostedMessage posted = slack.postMessage("C1", "U1", MENTION + " see this");
    slack.editMessage(posted, MENTION + " see this");
    slack.editMessage(posted, MENTION + " see that");
    slack.deleteMessage(posted).getAcknowledgement().join();

    assertThat(gateway.inbox().events())
        .containsExactly("edit C1 " + posted.ts() + " see that", "delete C1 " + posted.ts());
  }

  @Test
  void receive_ownAndSystemMessages_areIgnored() throws Exception {
    slack.joinConversation("D1");
    Outlet outlet = channel.outlet().orElseThrow();
    String ts = outlet.send(new Envelope(Address.of("D1"), null, "a", false), Chunk.ofPlain("x"));
    outlet.edit(Address.of("D1"), ts, Chunk.ofPlain("y"));
    outlet.delete(Address.of("D1"), ts);
    sendEvent("{'type':'message','subtype':'channel_join','channel':'D1','user':'U1','ts':'1.1'}");
    sendEvent("{'type':'reaction_added','user':'U1','item':{'channel':'D1'}}");
    sendEvent(
        "{'type':'message','channel':'D1','user':'U9','bot_id':'B9','ts':'1.2','text':'beep'}");

    assertThat(gateway.inbox().events()).isEmpty();
    assertThat(gateway.inbox().messages())
        .singleElement()
        .satisfies(message -> assertThat(message.sender().kind()).isEqualTo(Sender.Kind.BOT));
  }

  @Test
  void receive_forwardedMessage_mapsToQuote() {
    sendEvent(
        "{'type':'message','channel':'D1','user':'U1','ts':'1.1','text':'true?','attachments':"
            + "[{'is_share':true,'author_id':'U2','author_name':'Grace','text':'it is done'}]}");

    assertThat(gateway.inbox().messages().getFirst().quote())
        .isEqualTo(new InboundMessage.Quote(Sender.person("U2", "Grace"), false, "it is done"));
  }

  @Test
  void receive_slowCommit_delaysOnlySameConversation() {
    CompletableFuture<Boolean> commit = new CompletableFuture<>();
    Inbox delayingInbox =
        (Inbox)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Inbox.class},
                (_, _, arguments) -> {
                  InboundMessage message = (InboundMessage) arguments[0];
                  return (message.text().equals("slow") ? commit : completedFuture(true))
                      .thenCompose(_ -> gateway.inbox().receive(message));
                });
    ChannelContext defaultContext = gateway.context();
    channel.close();
    startChannel(
        new SlackChannel(
            SlackTestConfigs.createSocketConfig(slack),
            new ChannelContext(
                "default",
                delayingInbox,
                defaultContext.state(),
                defaultContext.health(),
                defaultContext.endpoints(),
                defaultContext.conversations(),
                defaultContext.commands(),
                defaultContext.time())));

    PostedMessage slow = slack.postMessage("D1", "U1", "slow");
    PostedMessage queued = slack.postMessage("D1", "U1", "behind");
    awaitStored(slack.postMessage("D2", "U2", "other"));
    Polling.assertRemainsTrue("no acknowledgement", () -> !slow.acknowledged().isDone());
    commit.complete(true);

    awaitStored(queued);
    assertThat(awaitTexts(3)).containsExactly("other", "slow", "behind");
  }

  private void sendEvent(String event) {
    slack.getEvents().sendEvent(Json.parse(event.replace('\'', '"'))).getAcknowledgement().join();
  }

  @Test
  void receive_systemUser_isBot() {
    assertThat(awaitStored(slack.postMessage("D1", "USLACK", "notice")).sender().kind())
        .isEqualTo(Sender.Kind.BOT);
  }

  @Test
  void receive_stopButton_mapsToStopCommandOfUser() {
    slack.joinConversation("C1");
    slack.stopSession("C1", "1.1", "U2").getAcknowledgement().join();

    assertThat(gateway.inbox().messages())
        .extracting(InboundMessage::text, InboundMessage::address, message -> message.sender().id())
        .containsExactly(tuple("/stop", new Address("C1", "1.1"), "U2"));
  }

  @Test
  void receive_pastedTable_appendsRowsToText() {
    PostedMessage posted =
        postJson(
            """
            {"user": "U1", "text": "total?",
             "blocks": [{"type": "rich_text", "elements": [
               {"type": "rich_text_section", "elements": [{"type": "text", "text": "total?"}]}]}],
             "attachments": [{"fallback": "[no preview available]", "blocks": [{"type": "table", "rows": [
               [{"type": "raw_text", "text": "item"}, {"type": "raw_text", "text": "price"}],
               [{"type": "rich_text", "elements": [
                  {"type": "rich_text_section", "elements": [{"type": "text", "text": "tea"}]}]},
                {"type": "raw_number", "value": 3}]]}]}]}
            """);

    assertThat(awaitStored(posted).text())
        .isEqualTo("total?\n[Attached content]\n| item | price |\n| tea | 3 |");
  }

  @Test
  void receive_blocksWithoutText_flattensThemAndOmitsButtons() {
    PostedMessage posted =
        postJson(
            """
            {"subtype": "bot_message", "bot_id": "B9", "text": "", "blocks": [
              {"type": "header", "text": {"type": "plain_text", "text": "Deploy failed"}},
              {"type": "section", "text": {"type": "mrkdwn", "text": "see <https://ci.test/7|run 7>"},
               "fields": [{"type": "mrkdwn", "text": "exit 1"}]},
              {"type": "context", "elements": [{"type": "mrkdwn", "text": "on main"}]},
              {"type": "actions", "elements": [{"type": "button", "text": {"type": "plain_text", "text": "Rerun"}}]}]}
            """);

    assertThat(awaitStored(posted).text())
        .isEqualTo(
            "[Attached content]\nDeploy failed\nsee [run 7](https://ci.test/7)\nexit 1\non main");
  }

  @Test
  void receive_mentionUnderAlert_quotesAlertAttachment() {
    PostedMessage alert =
        postJson(
            """
            {"subtype": "bot_message", "bot_id": "B9", "text": "", "attachments": [
              {"pretext": "FIRING", "title": "Disk full", "text": "db-1 &gt; 95%", "fields": [{"title": "Severity", "value": "critical"}]},
              {"from_url": "https://a.test", "title": "a link preview"}]}
            """);

    assertThat(
            awaitStored(slack.postMessage("C1", alert.ts(), "U1", MENTION + " why?"))
                .quote()
                .text())
        .isEqualTo("FIRING\nDisk full\ndb-1 > 95%\nSeverity\ncritical");
  }

  private PostedMessage postJson(String message) {
    return slack.postRawMessage("C1", (ObjectNode) Json.parse(message));
  }
}
