package dev.laneway.whatsapp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.whatsapp.FakeWhatsApp;
import dev.laneway.fakes.whatsapp.FakeWhatsApp.SentMessage;
import dev.laneway.fakes.whatsapp.FakeWhatsApp.UserMessage;
import dev.laneway.fakes.whatsapp.WebhookSender;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.server.WebRequest;
import dev.laneway.plugin.server.WebResponse;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.RecordingContext;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class WhatsAppChannelTest {
  private static final String ADA = "15550100199";
  private static final byte[] BYTES = {1, 2, 3};

  private final RecordingContext gateway = RecordingContext.create();
  private final FakeWhatsApp meta = new FakeWhatsApp();
  private final Channel channel =
      new WhatsAppPlugin().create(WhatsAppConfigs.of(meta), gateway.context());
  private final Outlet outlet = channel.outlet().orElseThrow();

  @BeforeEach
  void startChannel() {
    channel.start();
    meta.getWebhooks()
        .attachTarget(
            (headers, body) -> gateway.routes().post(WhatsAppConfigs.WEBHOOK_PATH, headers, body));
  }

  @AfterEach
  void stopChannel() {
    channel.close();
    meta.close();
    assertThat(meta.violations()).isEmpty();
  }

  @Test
  void verification_echoesChallengeOnlyForVerifyToken() {
    assertThat(requestVerification(WhatsAppConfigs.VERIFY_TOKEN).body())
        .asString()
        .isEqualTo("1158201444");
    assertThat(requestVerification("other words").status()).isEqualTo(403);
  }

  @Test
  void webhook_invalidSignatureOrBody_isRejected() {
    assertThat(postWebhook(Map.of(), "{}")).isEqualTo(401);
    assertThat(postWebhook(WebhookSender.createSignedHeaders("another secret", "{}"), "{}"))
        .isEqualTo(401);
    assertThat(postWebhook(WebhookSender.createSignedHeaders(FakeWhatsApp.APP_SECRET, "{}"), "{ }"))
        .isEqualTo(401);
    assertThat(postWebhook(WebhookSender.createSignedHeaders(FakeWhatsApp.APP_SECRET, "{"), "{"))
        .isEqualTo(400);
  }

  @Test
  void receive_text_includesSender() {
    UserMessage userMessage = meta.receiveMessage(ADA, "héllo 😀");

    InboundMessage stored = awaitStored(userMessage);
    assertThat(stored.sentAt()).isNotNull();
    assertThat(stored.withSentAt(null))
        .isEqualTo(
            InboundMessage.text(
                userMessage.id(),
                Address.of(ADA),
                new Conversation.Direct(null),
                Sender.person(ADA, "Person " + ADA),
                "héllo 😀",
                true));
  }

  @Test
  void send_userWithoutPhoneNumber_usesUserId() throws Exception {
    InboundMessage message = awaitStored(meta.receiveMessage("US.42", "hi"));
    outlet.send(new Envelope(message.address(), message.id(), "a", false), Chunk.ofPlain("hello"));

    assertThat(message.sender()).isEqualTo(Sender.person("US.42", "Person US.42"));
    assertThat(meta.getSentMessages().getFirst())
        .extracting(SentMessage::to, SentMessage::replyTo)
        .containsExactly("US.42", message.id());
  }

  @Test
  void receive_numberHiddenLater_keepsSenderId() {
    awaitStored(receiveText("hi", message -> message.put("from_user_id", "US.42")));

    assertThat(awaitStored(meta.receiveMessage("US.42", "again")).sender().id()).isEqualTo(ADA);
  }

  @Test
  void webhook_batch_isStoredBeforeResponse() {
    ObjectNode batch = meta.receiveMessage(ADA, "first").value().deepCopy();
    gateway.awaitMessages(1);
    ObjectNode message = (ObjectNode) batch.at("/messages/0");
    batch.withArrayProperty("messages").add(message.deepCopy().put("id", "wamid.3"));
    message.put("id", "wamid.2");

    meta.getWebhooks().sendNotification(batch).join();

    assertThat(gateway.inbox().messages()).extracting("id").endsWith("wamid.2", "wamid.3");
  }

  @Test
  void webhook_fullBacklog_returns503() {
    ObjectNode batch = meta.receiveMessage(ADA, "first").value().deepCopy();
    gateway.awaitMessages(1);
    gateway.disk().hold();
    ArrayNode messages = batch.withArrayProperty("messages");
    messages.addAll(Collections.nCopies(999, messages.get(0)));

    assertTimeoutPreemptively(
        Duration.ofSeconds(20),
        () -> IntStream.range(0, 11).forEach(_ -> meta.getWebhooks().sendNotification(batch)));
    assertThat(postWebhook(WebhookSender.createSignedHeaders(FakeWhatsApp.APP_SECRET, "{}"), "{}"))
        .isEqualTo(503);
  }

  @Test
  void webhook_reactionGroupOrOtherNumber_isAcknowledgedAndIgnored() {
    UserMessage reaction = meta.receiveMessage(ADA, "reaction", Map.of("emoji", "👍"), _ -> {});
    ObjectNode otherNumberValue =
        receiveText("hi", message -> message.put("group_id", "G")).value().deepCopy();
    ((ObjectNode) otherNumberValue.at("/messages/0")).remove("group_id");
    otherNumberValue.putObject("metadata").put("phone_number_id", "2");

    reaction.acknowledged().join();
    meta.getWebhooks().sendNotification(otherNumberValue).join();
    awaitStored(meta.receiveMessage(ADA, "only this"));

    assertThat(gateway.inbox().messages()).hasSize(1);
  }

  @Test
  void receive_locationOrUnknownType_becomesTextOrAttachment() {
    var location = Map.of("name", "Home", "latitude", 45.5, "longitude", 9.25);
    assertThat(awaitStored(meta.receiveMessage(ADA, "location", location, _ -> {})).text())
        .isEqualTo("Location: Home, 45.5, 9.25");

    Attachment.Remote poll =
        awaitAttachment(meta.receiveMessage(ADA, "unsupported", Map.of(), _ -> {}));
    assertThatThrownBy(() -> channel.download(poll, 10)).hasMessageContaining("kind of message");
  }

  @Test
  void receive_unsupportedGesture_isIgnored() {
    for (String type : List.of("pin", "poll_update", "keep_in_chat", "reaction")) {
      meta.receiveMessage(ADA, "unsupported", Map.of("type", type), _ -> {}).acknowledged().join();
    }

    assertThat(gateway.inbox().messages()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"forwarded", "frequently_forwarded"})
  void receive_forward_isMarkedAndOpensMessageGroup(String flag) {
    InboundMessage forward =
        awaitStored(receiveText("offer", message -> message.putObject("context").put(flag, true)));
    InboundMessage comment = awaitStored(meta.receiveMessage(ADA, "is it real?"));

    assertThat(forward.text()).isEqualTo("[Forwarded] offer");
    assertThat(forward.album()).isEqualTo("forward:" + forward.id());
    assertThat(comment.album()).isNull();
  }

  @Test
  void receive_reply_namesOriginalAndHasFallbackText() {
    InboundMessage reply =
        awaitStored(
            receiveText("why?", message -> message.putObject("context").put("id", "wamid.old")));

    assertThat(reply.quote().text()).contains("not available");
    assertThat(reply.quote().originalId()).isEqualTo("wamid.old");
    assertThat(awaitStored(meta.receiveMessage(ADA, "hello")).quote()).isNull();
  }

  @Test
  void download_enforcesSizeLimitAndHost() throws Exception {
    UserMessage userMessage = meta.receiveMedia(ADA, "look", "image/png", BYTES);
    assertThat(awaitStored(userMessage).text()).isEqualTo("look");
    assertThat(channel.download(awaitAttachment(userMessage), 3)).isEqualTo(BYTES);
    assertThatThrownBy(() -> channel.download(awaitAttachment(userMessage), 2))
        .hasMessageContaining("larger");

    try (FakeWhatsApp other = new FakeWhatsApp()) {
      meta.serveMediaFrom(other.url());
      assertThatThrownBy(() -> channel.download(awaitAttachment(userMessage), 3))
          .hasMessage("the file is not stored at WhatsApp");
    }
  }

  @ParameterizedTest
  @CsvSource({"image/png, image", "text/markdown, document", "application/pdf, document"})
  void sendFile_selectsMessageType(String mediaType, String type) throws Exception {
    meta.openServiceWindow(ADA);
    outlet.sendFile(
        new Envelope(Address.of(ADA), null, "a", false), new FileData("a", mediaType, BYTES));

    SentMessage sent = meta.getSentMessages().getFirst();
    assertThat(sent.type()).isEqualTo(type);
    assertThat(meta.getMediaBytes(sent.content().path("id").asText())).isEqualTo(BYTES);
  }

  @Test
  void typingAndReact_referenceInboundMessage() throws Exception {
    String id = meta.receiveMessage(ADA, "hi").id();
    outlet.typing(Address.of(ADA), id);
    outlet.react(Address.of(ADA), id, Outlet.Reaction.QUEUED);

    assertThat(meta.hasTypingIndicator(id)).isTrue();
    assertThat(meta.getSentMessages().getFirst().content().path("message_id").asText())
        .isEqualTo(id);
  }

  @Test
  void send_outsideServiceWindow_reportsDeliveryFailure() throws Exception {
    String id = sendText("good morning");

    Polling.waitUntil("a report", () -> !gateway.inbox().events().isEmpty());
    assertThat(gateway.inbox().events().getFirst()).contains("failed " + id, "131047", "24 hours");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "131056; RateLimited[retryAfter=PT6S, wholeAccount=false]",
        "130429; RateLimited[retryAfter=PT1S, wholeAccount=true]",
        "190; Unavailable[]",
        "131000; Uncertain[]",
        "131047; Rejected[]"
      })
  void send_graphError_isClassifiedByCode(int code, String failure) {
    meta.rejectNextSend(code);

    assertThat(catchThrowableOfType(ChannelException.class, () -> sendText("hi")).failure())
        .hasToString(failure);
  }

  @Test
  void render_convertsMarkdownStyles() {
    String markdown = "**a** *b* ~~c~~ `d` [e](https://e.test)\n\n```java\nf < g\n```";

    assertThat(outlet.render(markdown, 4096).getFirst().formatted())
        .isEqualTo("*a* _b_ ~c~ `d` e (https://e.test)\n\n```f < g```");
  }

  private String sendText(String text) throws Exception {
    return outlet.send(new Envelope(Address.of(ADA), null, "a", false), Chunk.ofPlain(text));
  }

  private UserMessage receiveText(String text, Consumer<ObjectNode> customizer) {
    return meta.receiveMessage(ADA, "text", Map.of("body", text), customizer);
  }

  private InboundMessage awaitStored(UserMessage userMessage) {
    userMessage.acknowledged().join();
    return gateway.inbox().messages().getLast();
  }

  private Attachment.Remote awaitAttachment(UserMessage userMessage) {
    return (Attachment.Remote) awaitStored(userMessage).attachments().getFirst();
  }

  private int postWebhook(Map<String, String> headers, String body) {
    return gateway
        .routes()
        .post(WhatsAppConfigs.WEBHOOK_PATH, headers, body.getBytes(StandardCharsets.UTF_8))
        .join();
  }

  private WebResponse requestVerification(String token) {
    var query =
        Map.of("hub.mode", "subscribe", "hub.verify_token", token, "hub.challenge", "1158201444");
    return gateway
        .routes()
        .call("GET", new WebRequest(WhatsAppConfigs.WEBHOOK_PATH, query, Map.of(), new byte[0]))
        .join();
  }
}
