package dev.laneway.whatsappweb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.whatsapp.FakeSidecar;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.ChannelLogin;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.RecordingContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
final class WhatsAppWebChannelTest {
  private static final String ANN = "15551230001@s.whatsapp.net";
  private static final String ANN_LID = "900000000000001@lid";
  private static final String GROUP = "120363000000000001@g.us";

  private final RecordingContext gateway = RecordingContext.create();
  private final FakeMediaServer media = new FakeMediaServer();
  private final List<String> displayedLines = new ArrayList<>();
  private final Path directory;
  private final FakeSidecar sidecar;
  private final WhatsAppWebConfig config;
  private final Channel channel;
  private final Outlet outlet;

  WhatsAppWebChannelTest(@TempDir Path directory) throws IOException {
    this.directory = directory;
    sidecar = new FakeSidecar(directory);
    config = new WhatsAppWebConfig(sidecar.getNodeExecutable().toString(), media.getWebSocketUrl());
    channel = new WhatsAppWebPlugin().withDirectory(directory).create(config, gateway.context());
    outlet = channel.outlet().orElseThrow();
  }

  @AfterEach
  void closeChannel() {
    channel.close();
    sidecar.close();
    media.close();
    assertThat(sidecar.violations()).isEmpty();
  }

  @Test
  void login_qrCode_connectsWaitingChannelAndKeepsMessages() throws Exception {
    channel.start();
    awaitProblem("no device is linked", "laneway channels login whatsappWeb");
    ObjectNode event = sidecar.receiveText(ANN, "during the login");

    ChannelLogin.Result result = logIn(null, false);
    assertThat(sidecar.isAcknowledged(event)).isTrue();
    result.stateEntries().forEach(gateway.state()::put);

    assertThat(result.summary()).isEqualTo("Linked +15550000000.");
    assertThat(displayedLines).contains("QR " + FakeSidecar.QR_CONTENT);
    assertThat(gateway.awaitMessages(1))
        .extracting(InboundMessage::text)
        .containsExactly("during the login");
    Polling.waitUntil("health", gateway.health()::isAlive);
    assertThat(gateway.state().withPrefix(""))
        .containsOnlyKeys("device/credentials", "device/session/" + ANN);
    assertThat(logIn(null, false).stateEntries()).isEmpty();
    assertThat(logIn(null, true).stateEntries()).isNotEmpty();
  }

  @Test
  void login_phoneNumber_showsPairingCode() throws Exception {
    logIn("+1 (555) 000-0000", false);

    assertThat(String.join("\n", displayedLines)).contains("ABCD-1234").doesNotContain("QR ");
  }

  @Test
  void login_invalidNumberOrExpiredCode_fails() {
    sidecar.expireCodes();

    assertThatThrownBy(() -> logIn("0555", false)).hasMessageContaining("country code");
    assertThatThrownBy(() -> logIn(null, false)).hasMessageContaining("the code expired");
  }

  @Test
  void login_missingOrOldNode_namesWhatToInstall() throws IOException {
    Files.writeString(sidecar.getNodeExecutable(), "#!/bin/sh\necho v22.1.0\n");
    assertThatThrownBy(() -> logIn(null, false))
        .hasMessageContainingAll("v22.1.0", "Install Node.js 26");

    Files.delete(sidecar.getNodeExecutable());
    assertThatThrownBy(() -> logIn(null, false))
        .hasMessageContainingAll("not found", "Install Node.js 26");
  }

  @Test
  void login_npmFails_leavesNoInstallation() throws IOException {
    Files.writeString(directory.resolve("npm"), "#!/bin/sh\necho ETIMEDOUT >&2\nexit 1\n");

    assertThatThrownBy(() -> logIn(null, false))
        .hasMessageContainingAll("cannot install Baileys", "ETIMEDOUT");
    assertThat(directory.toFile().list()).containsExactlyInAnyOrder("node", "npm");
  }

  @Test
  void connection_logout_reportsRemediationUntilNextLogin() throws Exception {
    startLinkedChannel();

    sidecar.closeConnection(401);

    awaitProblem("logged out", "laneway channels login whatsappWeb");
    assertThat(gateway.state().withPrefix("device/")).isEmpty();
    assertThat(sidecar.countProcesses()).isZero();
    logIn(null, false).stateEntries().forEach(gateway.state()::put);
    Polling.waitUntil("health", gateway.health()::isAlive);
  }

  @ParameterizedTest
  @CsvSource({"403,banned,phone", "405,no longer accepts,Upgrade", "440,another client,Stop"})
  void connection_rejected_reportsRemediationAndKeepsCredentials(
      int statusCode, String problem, String remediation) {
    startLinkedChannel();

    sidecar.closeConnection(statusCode);

    awaitProblem(problem, remediation);
    assertThat(gateway.state().get("device/credentials")).isPresent();
  }

  @Test
  void receive_pendingWrite_commitsNoKeyBeforeMessage() {
    startLinkedChannel();
    gateway.disk().hold();

    ObjectNode event = sidecar.receiveText(ANN, "hello");

    Polling.waitUntil("the message at the inbox", () -> gateway.disk().offered() > 0);
    Polling.assertRemainsTrue(
        "no key", () -> gateway.state().withPrefix("device/session").isEmpty());
    gateway.disk().release();
    Polling.waitUntil("the acknowledgement", () -> sidecar.isAcknowledged(event));
    assertThat(gateway.state().withPrefix("device/session")).hasSize(1);
    assertThat(gateway.disk().offered()).isOne();
  }

  @Test
  void receive_lidOrPhoneNumber_identifiesSameSender() {
    startLinkedChannel();
    gateway.state().put("device/lid-mapping/900000000000001_reverse", "\"15551230001\"").join();
    gateway.state().put("device/lid-mapping/15551230001", "\"900000000000001\"").join();

    sidecar.receiveText(ANN, "phone mapping");
    deliverWithKey(
        "900000000000001:3@lid",
        Map.of("conversation", "alternate"),
        "remoteJidAlt",
        "15551230001:3@s.whatsapp.net");
    sidecar.receiveText(ANN_LID, "mapping");
    deliverWithKey(ANN, Map.of("conversation", "phone"), "remoteJidAlt", ANN_LID);
    sidecar.receiveText("15551230001@lid", "same digits");

    assertThat(gateway.awaitMessages(5))
        .extracting(
            InboundMessage::text,
            message -> message.sender().id(),
            message -> message.sender().aliases())
        .containsExactlyInAnyOrder(
            tuple("phone mapping", "15551230001", Set.of(ANN_LID)),
            tuple("alternate", "15551230001", Set.of(ANN_LID)),
            tuple("mapping", "15551230001", Set.of(ANN_LID)),
            tuple("phone", "15551230001", Set.of(ANN_LID)),
            tuple("same digits", "15551230001@lid", Set.of()));
  }

  @Test
  void receive_ownStatusOrContentlessMessages_areIgnored() {
    startLinkedChannel();
    Map<String, ?> text = Map.of("conversation", "ignored");

    deliverWithKey(ANN, text, "fromMe", "true");
    deliverWithKey("status@broadcast", text, "participant", ANN);
    sidecar.receiveText("120363000000000002@newsletter", "ignored");
    for (String type :
        List.of("reactionMessage", "senderKeyDistributionMessage", "protocolMessage")) {
      sidecar.deliverEvent(
          sidecar.createEvent(
              ANN, Map.of(type, Map.of("text", "x", "type", "HISTORY_SYNC_NOTIFICATION"))));
    }
    ObjectNode last = sidecar.receiveText(ANN, "last");

    Polling.waitUntil("the acknowledgement", () -> sidecar.isAcknowledged(last));
    assertThat(gateway.inbox().messages()).extracting(InboundMessage::text).containsExactly("last");
  }

  @ParameterizedTest
  @ValueSource(strings = {"spoilerMessage", "botInvokeMessage", "botForwardedMessage"})
  void parseMessage_wrappedText_returnsText(String wrapperType) {
    JsonNode message =
        Json.tree(Map.of(wrapperType, Map.of("message", Map.of("conversation", "inner"))));

    assertThat(MessageContent.parseMessage(message)).map(MessageContent::text).contains("inner");
  }

  @Test
  void parseMessage_viewOnceMedia_returnsEmpty() {
    Map<String, ?> wrapped =
        Map.of(
            "viewOnceMessageV2",
            Map.of("message", Map.of("imageMessage", Map.of("mediaKey", "AAAA"))));
    Map<String, ?> flagged = Map.of("imageMessage", Map.of("mediaKey", "AAAA", "viewOnce", true));

    assertThat(MessageContent.parseMessage(Json.tree(wrapped))).isEmpty();
    assertThat(MessageContent.parseMessage(Json.tree(flagged))).isEmpty();
  }

  @Test
  void getMessage_sentOrReceived_returnsItOnlyForItsChat() throws Exception {
    startLinkedChannel();
    gateway.state().put("device/lid-mapping/900000000000001_reverse", "\"15551230001\"").join();
    String otherChat = "15551230002@s.whatsapp.net";
    String sentId =
        outlet.send(new Envelope(Address.of(ANN), null, "a", false), Chunk.ofPlain("private"));
    ObjectNode event =
        sidecar.deliverEvent(
            sidecar.createEvent(
                ANN,
                Map.of(
                    "ephemeralMessage", Map.of("message", Map.of("conversation", "original")),
                    "messageContextInfo", Map.of("messageSecret", "AAAA"))));
    Polling.waitUntil("the acknowledgement", () -> sidecar.isAcknowledged(event));
    String receivedId = event.at("/key/id").asText();

    for (String chat : List.of(ANN, ANN_LID)) {
      assertThat(sidecar.requestMessage(chat, sentId, true).get().path("conversation").asText())
          .isEqualTo("private");
    }
    assertThat(sidecar.requestMessage(ANN, receivedId, false).get())
        .isEqualTo(event.path("message"));
    assertThat(sidecar.requestMessage(otherChat, sentId, true).get().isMissingNode()).isTrue();
    assertThat(sidecar.requestMessage(otherChat, receivedId, false).get().isMissingNode()).isTrue();
  }

  @Test
  void receive_groupEditAndDeletion_targetOnlyAuthorsOwnMessage() {
    startLinkedChannel();
    Map<String, ?> key = Map.of("id", "X", "participant", ANN);

    deliverWithKey(
        GROUP,
        Map.of(
            "protocolMessage",
            Map.of(
                "type",
                "MESSAGE_EDIT",
                "key",
                key,
                "editedMessage",
                Map.of("conversation", "new"))),
        "participant",
        ANN_LID);
    deliverWithKey(
        GROUP,
        Map.of("protocolMessage", Map.of("type", "REVOKE", "key", key)),
        "participant",
        ANN_LID);

    String target = GROUP + " X/" + ANN_LID;
    Polling.waitUntilAsserted(() ->
        assertThat(gateway.inbox().events())
            .contains("edit " + target + " new", "delete " + target));
  }

  @Test
  void send_replyInDisappearingGroup_quotesReactsAndTypes() throws Exception {
    startLinkedChannel();
    Map<String, ?> contextInfo =
        Map.of(
            "participant",
            FakeSidecar.OWN_JID,
            "quotedMessage",
            Map.of("conversation", "earlier"),
            "expiration",
            86400);
    Map<String, ?> content =
        Map.of("extendedTextMessage", Map.of("text", "why", "contextInfo", contextInfo));
    deliverWithKey(
        GROUP, Map.of("ephemeralMessage", Map.of("message", content)), "participant", ANN_LID);
    InboundMessage message = gateway.awaitMessages(1).getFirst();

    outlet.typing(message.address(), message.id());
    outlet.react(message.address(), message.id(), Outlet.Reaction.QUEUED);
    outlet.send(
        new Envelope(message.address(), message.id(), "a", false),
        outlet.render("**because**", 100).getFirst());
    outlet.stopTyping(message.address(), message.id());

    assertThat(message.addressed()).isTrue();
    assertThat(message.quote()).extracting(InboundMessage.Quote::text).isEqualTo("earlier");
    assertThat(sidecar.getPresences()).containsExactly(GROUP + " composing", GROUP + " paused");
    JsonNode reaction = sidecar.getSentMessages().getFirst().params().at("/content/react");
    JsonNode reply = sidecar.getSentMessages().getLast().params();
    assertThat(reaction.at("/key/participant").asText()).isEqualTo(ANN_LID);
    assertThat(reply.at("/quoted/key")).isEqualTo(reaction.path("key"));
    assertThat(reply.at("/quoted/message/extendedTextMessage/text").asText()).isEqualTo("why");
    assertThat(reply.at("/content/text").asText()).isEqualTo("*because*");
    assertThat(reply.path("expiration").asInt()).isEqualTo(86400);
  }

  @Test
  void send_repeatAfterSidecarCrash_reusesMessageId() throws Exception {
    startLinkedChannel();
    var envelope = new Envelope(Address.of("+1 555 123 0001"), null, "a", false);
    sidecar.failNextSend(true, 0);
    assertFailure(new Failure.Uncertain(), () -> outlet.send(envelope, Chunk.ofPlain("once")));
    awaitProblem("the connection to WhatsApp ended", "");

    String id = outlet.send(envelope, Chunk.ofPlain("once"));

    assertThat(sidecar.getSentMessages())
        .extracting(sent -> sent.params().path("id").asText())
        .containsExactly(id);
    assertThat(
            outlet.send(new Envelope(envelope.address(), null, "b", false), Chunk.ofPlain("once")))
        .isNotEqualTo(id);
    sidecar.failNextSend(false, 463);
    assertFailure(new Failure.Rejected(), () -> outlet.send(envelope, Chunk.ofPlain("restricted")));
    assertFailure(new Failure.Rejected(), () -> outlet.typing(Address.of("status@broadcast"), "M"));
  }

  @ParameterizedTest
  @CsvSource({"image/png,image", "audio/ogg,ptt", "video/mp4,video", "text/csv,fileName"})
  void sendFile_mediaType_selectsMessageType(String mediaType, String expectedField)
      throws Exception {
    startLinkedChannel();

    outlet.sendFile(
        new Envelope(Address.of(ANN), null, "a", false),
        new FileData("f", mediaType, "bytes".getBytes(UTF_8)));

    JsonNode params = sidecar.getSentMessages().getFirst().params();
    assertThat(params.path("content").has(expectedField)).isTrue();
    assertThat(params.path("uploadedText").asText()).isEqualTo("bytes");
    assertThat(Path.of(params.findPath("url").asText())).doesNotExist();
  }

  @Test
  void download_document_enforcesLimitAndMac() throws Exception {
    Map<String, String> document = new HashMap<>(media.addDocument("12345".getBytes(UTF_8)));
    Attachment.Remote attachment = parseDocument(document);
    document.put("mediaKey", "AAAA");

    assertThat(channel.download(attachment, 5)).asString().isEqualTo("12345");
    assertFailure(new Failure.Rejected(), () -> channel.download(attachment, 4));
    assertThatThrownBy(() -> channel.download(parseDocument(document), 5))
        .hasMessageContaining("MAC");
  }

  @ParameterizedTest
  @ValueSource(strings = {"url", "directPath"})
  void download_otherHost_isRejected(String field) {
    try (var otherServer = new FakeMediaServer()) {
      Attachment.Remote attachment = parseDocument(Map.of(field, otherServer.url() + "/file"));

      assertThatThrownBy(() -> channel.download(attachment, 5))
          .hasMessageContaining("not on a WhatsApp media host");
    }
  }

  private static Attachment.Remote parseDocument(Map<String, String> fields) {
    return MessageContent.parseMessage(Json.tree(Map.of("documentMessage", fields)))
        .orElseThrow()
        .attachments()
        .getFirst();
  }

  private void startLinkedChannel() {
    gateway.state().put("device/credentials", "device").join();
    channel.start();
    Polling.waitUntil("health", gateway.health()::isAlive);
  }

  private void deliverWithKey(String chat, Map<String, ?> message, String keyField, String value) {
    ObjectNode event = sidecar.createEvent(chat, message);
    event.withObject("/key").put(keyField, value);
    sidecar.deliverEvent(event);
  }

  private void awaitProblem(String problem, String remediation) {
    Polling.waitUntil(
        problem,
        () ->
            gateway.health().problems().stream()
                .anyMatch(report ->
                    report.problem().contains(problem) && report.fix().contains(remediation)));
  }

  private static void assertFailure(Failure expected, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            ChannelException.class, e -> assertThat(e.failure()).isEqualTo(expected));
  }

  private ChannelLogin.Result logIn(@Nullable String phoneNumber, boolean force) throws Exception {
    var display =
        new ChannelLogin.Display() {
          @Override
          public void showText(String text) {
            displayedLines.add(text);
          }

          @Override
          public void showQrCode(String content) {
            displayedLines.add("QR " + content);
          }
        };
    var request =
        new ChannelLogin.Request(
            gateway.state()::get, NetworkSettings.DEFAULT, display, phoneNumber, force);
    var installer = new SidecarInstaller(config.nodePath(), directory, NetworkSettings.DEFAULT);
    return new DeviceLinker(config, installer, request, gateway.time()).linkDevice();
  }
}
