package dev.laneway.signal;

import static dev.laneway.fakes.signal.FakeSignal.ACCOUNT;
import static dev.laneway.fakes.signal.FakeSignal.GROUP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.signal.FakeSignal;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.RecordingContext;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class SignalChannelTest {
  private static final String ALICE = "+15551230001";
  private static final String ALICE_ID = FakeSignal.toUuid(ALICE);
  private static final Envelope TO_ALICE = new Envelope(Address.of(ALICE_ID), null, "k", false);

  private final FakeSignal signal = new FakeSignal();
  private final RecordingContext gateway = RecordingContext.create();
  private final SignalPlugin plugin = new SignalPlugin();
  private final Channel channel =
      plugin.create(new SignalConfig(ACCOUNT, signal.url()), gateway.context());
  private final Outlet outlet = channel.outlet().orElseThrow();

  @BeforeEach
  void startChannel() {
    channel.start();
  }

  @AfterEach
  void closeChannel() {
    channel.close();
    signal.close();
    assertThat(signal.violations()).isEmpty();
  }

  @Test
  void receive_ignoresNonMessagesAndAddsNumberAlias() {
    signal.deliverEnvelope(signal.createEnvelope(ALICE).set("typingMessage", Json.createObject()));
    signal.deliverEnvelope(signal.createEnvelope(ACCOUNT).set("syncMessage", Json.createObject()));
    signal.receiveMessage(ALICE, null, data -> data.putObject("reaction").put("emoji", "👍"));
    signal.receiveMessage(ALICE, "hello");

    InboundMessage message = gateway.awaitMessages(1).getFirst();
    assertThat(message.text()).isEqualTo("hello");
    assertThat(message.sender().id()).isEqualTo(ALICE_ID);
    assertThat(message.sender().aliases()).containsExactly(ALICE);
  }

  @Test
  void receive_groupMentionOrReply_isAddressed() {
    Consumer<ObjectNode> inGroup = data -> data.putObject("groupInfo").put("groupId", GROUP);
    signal.receiveGroupMessage(GROUP, ALICE, "hello", true);
    signal.receiveGroupMessage(GROUP, ALICE, "chatter", false);
    signal.receiveMessage(
        ALICE,
        "😀 \uFFFC, hi",
        inGroup.andThen(data -> data.putArray("mentions").add(FakeSignal.createMention(ALICE, 3))));
    signal.receiveMessage(
        ALICE,
        "odd ",
        inGroup.andThen(
            data -> data.putArray("mentions").add(FakeSignal.createMention("+1555999", 99))));
    signal.receiveMessage(
        ALICE,
        "why?",
        inGroup.andThen(
            data -> data.putObject("quote").put("authorNumber", ACCOUNT).put("text", "because")));

    List<InboundMessage> messages = gateway.awaitMessages(5);
    assertThat(messages)
        .extracting(InboundMessage::text, InboundMessage::addressed)
        .containsExactly(
            tuple("hello", true),
            tuple("chatter", false),
            tuple("😀 @Person " + ALICE + ", hi", false),
            tuple("odd @" + FakeSignal.toUuid("+1555999"), false),
            tuple("why?", true));
    assertThat(messages.getLast().quote().text()).isEqualTo("because");
    assertThat(messages.getLast().conversation())
        .isEqualTo(new Conversation.Room("group", GROUP, null, List.of(GROUP)));
  }

  @Test
  void receive_replyToFile_namesOriginal() {
    long sentAt = signal.receiveMessage(ALICE, "photo").path("timestamp").asLong();
    signal.receiveMessage(
        ALICE,
        "what is it?",
        data ->
            data.putObject("quote")
                .put("id", sentAt)
                .put("authorUuid", ALICE_ID)
                .putArray("attachments")
                .addObject());

    List<InboundMessage> messages = gateway.awaitMessages(2);
    assertThat(messages.getLast().quote().originalId()).isEqualTo(messages.getFirst().id());
  }

  @Test
  void editAndDelete_targetAuthorsMessageId() {
    long sentAt = signal.receiveMessage(ALICE, "frist").path("timestamp").asLong();
    ObjectNode edit = signal.createEnvelope(ALICE);
    edit.putObject("editMessage")
        .put("targetSentTimestamp", sentAt)
        .putObject("dataMessage")
        .put("message", "first");
    signal.deliverEnvelope(edit);
    signal.receiveMessage(
        ALICE, null, data -> data.putObject("remoteDelete").put("timestamp", sentAt));

    String message = ALICE_ID + " " + gateway.awaitMessages(1).getFirst().id();
    Polling.waitUntilAsserted(() ->
        assertThat(gateway.inbox().events())
            .containsExactly("edit " + message + " first", "delete " + message));
  }

  @Test
  void close_storesPendingEvents() throws Exception {
    gateway.disk().hold();
    signal.receiveMessage(ALICE, "1");
    signal.receiveMessage(ALICE, "2");
    signal.receiveMessage("+15551230002", "marker");
    Polling.waitUntil("both chats are offered", () -> gateway.disk().offered() == 2);

    Thread closeThread = Thread.startVirtualThread(channel::close);
    Polling.waitUntil("the stream is closed", () -> signal.countOpenStreams() == 0);
    gateway.disk().release();
    closeThread.join();

    assertThat(gateway.inbox().messages())
        .extracting(InboundMessage::text)
        .containsSubsequence("1", "2");
  }

  @Test
  void send_usesUtf16RangesAndTargetIds() throws Exception {
    long sentAt = signal.receiveGroupMessage(GROUP, ALICE, "hi", true).path("timestamp").asLong();
    InboundMessage inbound = gateway.awaitMessages(1).getFirst();

    outlet.typing(inbound.address(), inbound.id());
    outlet.stopTyping(inbound.address(), inbound.id());
    outlet.react(inbound.address(), inbound.id(), Outlet.Reaction.QUEUED);
    outlet.send(
        new Envelope(inbound.address(), inbound.id(), "k", false),
        outlet.render("😀 **bold `code`** [a](https://example.com)", 2000).getFirst());

    FakeSignal.RpcCall sent = signal.getCalls("send").getFirst();
    assertThat(sent.to()).isEqualTo(GROUP);
    assertThat(sent.getText()).isEqualTo("😀 bold code a (https://example.com)");
    assertThat(sent.params().path("textStyle"))
        .extracting(JsonNode::asText)
        .containsExactly("3:9:BOLD", "8:4:MONOSPACE");
    assertThat(sent.params().path("quoteTimestamp").asLong()).isEqualTo(sentAt);
    assertThat(signal.getCalls("sendReaction").getFirst().params().path("targetAuthor").asText())
        .isEqualTo(ALICE_ID);
    assertThat(signal.getCalls("sendTyping"))
        .extracting(call -> call.params().has("stop"))
        .containsExactly(false, true);
  }

  @Test
  void attachments_downloadWithinLimitAndUpload() throws Exception {
    signal.receiveAttachment(ALICE, "a.png", "image/png", new byte[5000]);
    var file = (Attachment.Remote) gateway.awaitMessages(1).getFirst().attachments().getFirst();

    assertThat(channel.download(file, 5000)).hasSize(5000);
    assertThatThrownBy(() -> channel.download(file, 4999)).hasMessageContaining("4999");
    assertThatThrownBy(() -> channel.download(file, 10)).hasMessageContaining("larger");

    outlet.sendFile(
        TO_ALICE, new FileData("a, b;c.txt", "text/plain; charset=utf-8", new byte[] {'h', 'i'}));
    FakeRequest.Part sent = signal.getCalls("send").getFirst().findAttachment().orElseThrow();
    assertThat(List.of(sent.fileName(), sent.text())).containsExactly("a, b;c.txt", "hi");
  }

  @Test
  void send_rpcOrRecipientError_isClassified() {
    Map.of(
            FakeSignal.createErrorFault(-5, "Rate limit"),
                new Failure.RateLimited(Duration.ofMinutes(1), true),
            FakeSignal.createRecipientFault("RATE_LIMIT_FAILURE", 7),
                new Failure.RateLimited(Duration.ofSeconds(7), true),
            FakeSignal.createErrorFault(-4, "Untrusted"), new Failure.Rejected(),
            FakeSignal.createRecipientFault("UNREGISTERED_FAILURE", 0), new Failure.Rejected(),
            FakeSignal.createRecipientFault("NETWORK_FAILURE", 0), new Failure.Uncertain(),
            FakeSignal.createLostResponseFault(), new Failure.Uncertain())
        .forEach((fault, failure) -> {
          signal.injectSendFault(fault);
          assertThat(
                  catchThrowableOfType(
                          ChannelException.class, () -> outlet.send(TO_ALICE, Chunk.ofPlain("a")))
                      .failure())
              .isEqualTo(failure);
        });
  }

  @Test
  void start_unknownAccount_reportsDaemonCommand() {
    var config = new SignalConfig("+1 (555) 000-0002", signal.url());
    RecordingContext otherGateway = RecordingContext.create();
    try (Channel unknownAccountChannel = plugin.create(config, otherGateway.context())) {
      unknownAccountChannel.start();
      Polling.waitUntil("a problem", () -> !otherGateway.health().problems().isEmpty());
    }

    assertThat(otherGateway.health().problems().getFirst().fix())
        .contains("+15550000002", "--receive-mode=on-connection");
    assertThat(plugin.diagnose(config, false, NetworkSettings.DEFAULT).getLast().level())
        .isEqualTo(Finding.Level.ERROR);
  }

  @Test
  void diagnose_listsGroupIds() {
    assertThat(
            plugin.diagnose(new SignalConfig(ACCOUNT, signal.url()), true, NetworkSettings.DEFAULT))
        .allMatch(finding -> finding.level() == Finding.Level.OK)
        .anyMatch(finding -> finding.message().endsWith(GROUP));
  }

  @Test
  void normalizeSenderId_acceptsFormattedNumbersAndUuids() {
    assertThat(plugin.normalizeSenderId("\u202A+1 (555) 123\u20110001\u202C")).isEqualTo(ALICE);
    assertThat(plugin.normalizeSenderId("uuid:" + ALICE_ID.toUpperCase(Locale.ROOT)))
        .isEqualTo(ALICE_ID);
    assertThatThrownBy(() -> new SignalConfig("555 0001", signal.url()))
        .hasMessageContaining("country code");
  }

  @Test
  void receive_wrongDeviceClock_usesServerTimestamp() {
    ObjectNode envelope =
        signal
            .createEnvelope(ALICE)
            .put("timestamp", 5)
            .put("serverReceivedTimestamp", 1_700_000_000_123L);
    envelope.putObject("dataMessage").put("timestamp", 5).put("message", "hi");
    signal.deliverEnvelope(envelope);

    assertThat(gateway.awaitMessages(1).getFirst().sentAt()).isEqualTo("2023-11-14T22:13:20.123Z");
  }

  @Test
  void start_daemonOfOtherAccount_reportsMismatchWithoutConsumingMessages() {
    channel.close();
    RecordingContext otherGateway = RecordingContext.create();
    try (var daemon = new FakeSignal()) {
      daemon.enableSingleAccountMode();
      var config = new SignalConfig("+15550000002", daemon.url());
      try (Channel misconfigured = plugin.create(config, otherGateway.context())) {
        misconfigured.start();
        Polling.waitUntil(
            "the retry delay", () -> otherGateway.time().sleeps().contains(Duration.ofDays(1)));
      }
      assertThat(plugin.diagnose(config, false, NetworkSettings.DEFAULT))
          .anyMatch(finding -> finding.message().contains(ACCOUNT + ", not +15550000002"));
    }
    assertThat(otherGateway.health().problems().getFirst().problem())
        .contains(ACCOUNT, "+15550000002");
    assertThat(otherGateway.inbox().messages()).isEmpty();
  }

  @Test
  void send_upstreamOutage_failsHealthAndIsUnavailableUntilRecovery() throws Exception {
    Polling.waitUntil("a healthy channel", gateway.health()::isAlive);
    signal.setUpstreamReachable(false);
    assertThat(catchSendFailure(outlet)).isEqualTo(new Failure.Uncertain());
    signal.sendKeepAlive();
    Polling.waitUntil("a problem", () -> !gateway.health().isAlive());
    assertThat(catchSendFailure(outlet)).isEqualTo(new Failure.Unavailable());

    signal.setUpstreamReachable(true);
    outlet.send(TO_ALICE, Chunk.ofPlain("a"));
    signal.sendKeepAlive();

    Polling.waitUntil("recovery", gateway.health()::isAlive);
    assertThat(signal.getCalls("send")).hasSize(1);
  }

  @Test
  void keepAlive_upstreamOutageWithoutSends_failsHealthWithinOneMinute() {
    Polling.waitUntil("a healthy channel", gateway.health()::isAlive);
    signal.setUpstreamReachable(false);
    for (int keepAlive = 0; keepAlive < 4; keepAlive++) {
      signal.sendKeepAlive();
    }

    Polling.waitUntil("a problem", () -> !gateway.health().isAlive());
    assertThat(gateway.health().problems().getLast().fix()).contains("internet");
  }

  @Test
  void diagnose_upstreamOutage_reportsError() {
    signal.setUpstreamReachable(false);

    assertThat(
            plugin.diagnose(new SignalConfig(ACCOUNT, signal.url()), true, NetworkSettings.DEFAULT))
        .filteredOn(finding -> finding.level() == Finding.Level.ERROR)
        .extracting(Finding::message)
        .containsExactly("signal-cli cannot reach Signal");
  }

  @Test
  void send_invalidAttachment_isRejected() {
    signal.injectSendFault(
        FakeSignal.createErrorFault(
            -32603, "Failed to send message: x (AttachmentInvalidException)"));

    assertThat(catchSendFailure(outlet)).isEqualTo(new Failure.Rejected());
  }

  @Test
  void send_hostRejected_isUnavailableAndNamesSetting() {
    signal.injectSendFault(_ -> FakeResponse.empty(421));

    ChannelException error =
        catchThrowableOfType(
            ChannelException.class, () -> outlet.send(TO_ALICE, Chunk.ofPlain("a")));

    assertThat(error.failure()).isEqualTo(new Failure.Unavailable());
    assertThat(error).hasMessageContaining("httpUrl");
  }

  private static Failure catchSendFailure(Outlet target) {
    return catchThrowableOfType(
            ChannelException.class, () -> target.send(TO_ALICE, Chunk.ofPlain("a")))
        .failure();
  }
}
