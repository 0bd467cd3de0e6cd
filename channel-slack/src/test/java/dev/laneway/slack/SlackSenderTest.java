package dev.laneway.slack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.laneway.fakes.slack.FakeSlack;
import dev.laneway.fakes.slack.FakeSlack.Fault;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ButtonOutlet;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.testkit.Polling;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class SlackSenderTest extends SlackFixture {
  private static final Address CHAT = Address.of("C1");
  private static final Chunk HELLO = Chunk.ofPlain("hello");
  private static final byte[] BYTES = {1, 2, 3};

  private Outlet outlet;
  private String requestTs;

  @BeforeEach
  void connect() {
    startChannel();
    outlet = channel.outlet().orElseThrow();
    requestTs = awaitStored(slack.postMessage("C1", "U1", "question")).id();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void send_retryAfterLostResponse_createsNoDuplicate(boolean inThread) throws Exception {
    Address address = new Address("C1", inThread ? requestTs : null);
    slack.failNext("chat.postMessage", Fault.LOST_RESPONSE);
    assertThat(catchFailure(() -> outlet.send(new Envelope(address, null, "a", false), HELLO)))
        .isEqualTo(new Failure.Uncertain());

    String ts = outlet.send(new Envelope(address, null, "a", true), HELLO);
    assertThat(slack.getSentMessages())
        .extracting(FakeSlack.WorkspaceMessage::ts)
        .containsExactly(ts);

    assertThat(outlet.locate(new Envelope(address, null, "a", true))).isEqualTo(ts);
    assertThat(outlet.locate(new Envelope(address, null, "b", true))).isEmpty();
    outlet.send(new Envelope(address, null, "b", true), HELLO);
    assertThat(slack.getSentMessages()).hasSize(2);
  }

  @Test
  void send_retryWithHistoryError_failsOnlyIfRateLimited() throws Exception {
    Envelope retryEnvelope = new Envelope(CHAT, null, "a", true);
    slack.failNext("conversations.history", Fault.rateLimit(9));
    assertThat(catchFailure(() -> outlet.send(retryEnvelope, HELLO)))
        .isEqualTo(new Failure.RateLimited(Duration.ofSeconds(9), false));

    slack.revokeScope("channels:history");
    outlet.send(retryEnvelope, HELLO);
    assertThat(slack.getSentMessages()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "token_revoked, Unavailable",
    "internal_error, Uncertain",
    "ratelimited, RateLimited",
    "not_in_channel, Rejected"
  })
  void send_errorCodeWithHttp200_mapsToFailure(String code, String expectedFailure) {
    slack.failNext("chat.postMessage", Fault.error(code));

    assertThat(
            catchFailure(() -> outlet.send(createEnvelope(CHAT, null), HELLO))
                .getClass()
                .getSimpleName())
        .isEqualTo(expectedFailure);
  }

  @Test
  void send_reply_createsJoinedThread() throws Exception {
    outlet.send(createEnvelope(CHAT, requestTs), HELLO);
    outlet.send(createEnvelope(CHAT, "command:1.2.x"), HELLO);

    assertThat(slack.getSentMessages())
        .extracting(FakeSlack.WorkspaceMessage::thread)
        .containsExactly(requestTs, null);
    assertThat(awaitStored(slack.postMessage("C1", requestTs, "U1", "thanks")).addressed())
        .isTrue();
  }

  @Test
  void render_multibyteText_fitsEditByteLimit() throws Exception {
    String ts = outlet.send(createEnvelope(CHAT, null), HELLO);
    List<Chunk> chunks = outlet.render("**語** <!here> & 😀 ".repeat(400), 4000);

    for (Chunk chunk : chunks) {
      outlet.edit(CHAT, ts, Chunk.ofPlain(chunk.plain()));
      outlet.edit(CHAT, ts, chunk);
    }
    assertThat(chunks).hasSizeGreaterThan(2);
    assertThat(slack.getMessage("C1", ts).text()).isEqualTo(chunks.getLast().formatted());
  }

  @Test
  void deleteAndEdit_missingMessage_onlyEditFails() throws Exception {
    outlet.delete(CHAT, "1.1");

    assertThat(catchFailure(() -> outlet.edit(CHAT, "1.1", HELLO)))
        .isEqualTo(new Failure.MessageGone());
  }

  @Test
  void stopTyping_removesOnlyTypingReaction() throws Exception {
    outlet.typing(CHAT, requestTs);
    outlet.typing(CHAT, requestTs);
    outlet.react(CHAT, requestTs, Outlet.Reaction.QUEUED);
    assertThat(getReactions()).containsExactly("eyes", "hourglass_flowing_sand");

    outlet.stopTyping(CHAT, slack.postMessage("C1", "U1", "a later message").ts());
    assertThat(getReactions()).containsExactly("hourglass_flowing_sand");
  }

  @Test
  void typing_rateLimitOrRestart_removesStaleReaction() throws Exception {
    outlet.typing(CHAT, requestTs);
    slack.failNext("reactions.remove", Fault.rateLimit(5));
    assertThat(catchFailure(() -> outlet.stopTyping(CHAT, requestTs)))
        .isInstanceOf(Failure.Unavailable.class);
    Polling.waitUntil(
        "the stored reaction is deleted", () -> gateway.state().withPrefix("working/").isEmpty());
    assertThat(getReactions()).isEmpty();

    outlet.typing(CHAT, requestTs);
    channel.close();
    assertThat(getReactions()).containsExactly("eyes");
    startChannel();
    Polling.waitUntil("the reaction is removed", () -> getReactions().isEmpty());
  }

  @Test
  void typing_agentSessionLeftByCrash_isEndedAfterRestart() throws Exception {
    var thread = new Address("C1", requestTs);
    outlet.typing(thread, requestTs);
    assertThat(slack.getSessionStatus(requestTs)).isEqualTo("processing");
    outlet.stopTyping(thread, requestTs);
    assertThat(slack.getSessionStatus(requestTs)).isEqualTo("active");

    outlet.typing(thread, requestTs);
    channel.close();
    startChannel();

    Polling.waitUntil(
        "an active session", () -> slack.getSessionStatus(requestTs).equals("active"));
  }

  @Test
  void typing_appWithoutAgentsFeature_usesStatusWithReactionFallback() throws Exception {
    slack.revokeScope("assistant:write");
    Address thread = new Address("C1", requestTs);
    outlet.typing(thread, requestTs);
    assertThat(slack.getThreadStatus(requestTs)).isNotEmpty();
    outlet.stopTyping(thread, requestTs);
    assertThat(slack.getThreadStatus(requestTs)).isEmpty();

    slack.failNext("assistant.threads.setStatus", Fault.error("missing_scope"));
    outlet.typing(thread, requestTs);
    assertThat(getReactions()).containsExactly("eyes");
  }

  @Test
  void typing_reactionsRateLimited_otherChatsSkipCall() throws Exception {
    slack.failNext("reactions.add", Fault.rateLimit(600));
    assertThat(catchFailure(() -> outlet.typing(CHAT, requestTs)))
        .isInstanceOf(Failure.Unavailable.class);

    outlet.typing(Address.of("D2"), slack.postMessage("D2", "U2", "hi").ts());
    assertThat(slack.getCallCount("reactions.add")).isEqualTo(1);
  }

  @Test
  void sendFile_inThread_uploadsToThread() throws Exception {
    outlet.sendFile(
        createEnvelope(new Address("C1", requestTs), null), new FileData("a.bin", "x/y", BYTES));

    FakeSlack.WorkspaceMessage sent = slack.getSentMessages().getFirst();
    assertThat(sent.thread()).isEqualTo(requestTs);
    assertThat(slack.getFileContent(sent.fileIds().getFirst())).isEqualTo(BYTES);
  }

  @Test
  void download_sharedFile_enforcesSizeLimit() throws Exception {
    Attachment.Remote file = shareAttachment();

    assertThat(channel.download(file, 3)).isEqualTo(BYTES);
    assertThat(channel.download(createAttachment("file:F1"), 3)).isEqualTo(BYTES);
    assertThat(catchFailure(() -> channel.download(file, 2))).isEqualTo(new Failure.Rejected());
  }

  @Test
  void download_signInPage_reportsMissingScope() {
    slack.revokeScope("files:read");

    assertThatThrownBy(() -> channel.download(shareAttachment(), 100))
        .hasMessageContaining("files:read");
  }

  @Test
  void download_foreignHost_sendsNoRequest() {
    try (FakeSlack otherSlack = new FakeSlack()) {
      assertThatThrownBy(
              () -> channel.download(createAttachment(otherSlack.getApiRoot() + "auth.test"), 100))
          .hasMessage("the file is not stored at Slack");
      assertThat(otherSlack.getCallCount("auth.test")).isZero();
    }
  }

  private Attachment.Remote shareAttachment() {
    return (Attachment.Remote)
        awaitStored(slack.shareFile("D1", "U1", "a.png", "image/png", BYTES))
            .attachments()
            .getFirst();
  }

  private List<String> getReactions() {
    return slack.getMessage("C1", requestTs).reactions();
  }

  private static Attachment.Remote createAttachment(String locator) {
    return new Attachment.Remote("a.png", "image/png", 0, locator);
  }

  private static Envelope createEnvelope(Address address, String replyTo) {
    return new Envelope(address, replyTo, "key", false);
  }

  private static Failure catchFailure(ThrowingCallable call) {
    return catchThrowableOfType(ChannelException.class, call).failure();
  }

  @Test
  void send_bareUrls_linksThoseOutsideCode() throws Exception {
    String markdown =
        "See https://a.test/x?a=1&b=2. (<https://b.test/f(x)>) `https://c.test` [at"
            + " https://d.test](https://e.test)";
    String ts =
        outlet.send(new Envelope(CHAT, null, "k", false), outlet.render(markdown, 4000).getFirst());

    assertThat(slack.getMessage("C1", ts).getLinks())
        .containsExactly("https://a.test/x?a=1&b=2", "https://b.test/f(x)", "https://e.test");
  }

  @Test
  void capabilities_spellCommandsWithBang() {
    assertThat(outlet.capabilities().commandSpellings()).containsEntry("stop", "!stop");
  }

  @Test
  void sendPrivateReply_inaccessibleChat_usesEachSendersResponseUrl() throws Exception {
    slack.invokeCommandWithoutBot("D9", "U1", "status");
    slack.invokeCommandWithoutBot("D9", "U2", "status");
    List<InboundMessage> commands = gateway.awaitMessages(3).subList(1, 3);
    for (InboundMessage command : commands) {
      sendPrivateReply(command, "for " + command.sender().id());
    }

    assertThat(getEphemeralTexts("U1")).containsExactly("for U1");
    assertThat(getEphemeralTexts("U2")).containsExactly("for U2");
  }

  @Test
  void sendPrivateReply_responseUrlExhaustedOrLost_postsEphemeral() throws Exception {
    slack.invokeCommand("C1", "U1", "status");
    InboundMessage command = gateway.awaitMessages(2).getLast();
    for (int index = 0; index < 6; index++) {
      sendPrivateReply(command, "part " + index);
    }
    channel.close();
    startChannel();
    sendPrivateReply(command, "after the restart");

    assertThat(getEphemeralTexts("U1")).hasSize(7).endsWith("after the restart");
    assertThat(slack.getCallCount("chat.postEphemeral")).isEqualTo(2);
    assertThat(slack.getSentMessages()).isEmpty();
  }

  private void sendPrivateReply(InboundMessage command, String text) throws Exception {
    channel
        .outlet()
        .orElseThrow()
        .interactions()
        .orElseThrow()
        .sendPrivateReply(
            command.id(), createEnvelope(command.address(), null), Chunk.ofPlain(text), List.of());
  }

  private List<String> getEphemeralTexts(String user) {
    return slack.getEphemeralMessages(user).stream().map(FakeSlack.WorkspaceMessage::text).toList();
  }

  @Test
  void sendButtons_pressAndRemoval_reportsPresserAndKeepsText() throws Exception {
    var thread = new Address("C1", requestTs);
    ButtonOutlet buttons = outlet.buttons().orElseThrow();
    Chunk question = outlet.render("**Run** it? @here", 3000).getFirst();
    String ts =
        buttons.sendButtons(
            createEnvelope(thread, null),
            question,
            List.of(
                new Button("yes", "Approve", Button.Style.PRIMARY),
                new Button("no", "😀".repeat(60), Button.Style.DEFAULT)));
    FakeSlack.WorkspaceMessage sent = slack.getMessage("C1", ts);

    slack.pressButton(sent, sent.buttons().getFirst(), "U2").getAcknowledgement().join();
    buttons.removeButtons(thread, ts, question);
    buttons.removeButtons(thread, "1.1", question);

    InboundMessage press = gateway.inbox().messages().getLast();
    assertThat(sent.buttons())
        .extracting(FakeSlack.SlackButton::label)
        .containsExactly("Approve", "😀".repeat(37) + "…");
    assertThat(ButtonPress.findButtonId(press)).contains("yes");
    assertThat(press.sender().id()).isEqualTo("U2");
    assertThat(press.address()).isEqualTo(thread);
    assertThat(slack.getMessage("C1", ts).buttons()).isEmpty();
    assertThat(slack.getMessage("C1", ts).text()).isEqualTo(sent.text());
  }

  @Test
  void sendPrivateReply_pressOnEphemeralMessage_replacesIt() throws Exception {
    slack.invokeCommand("C1", "U1", "queue");
    outlet
        .interactions()
        .orElseThrow()
        .sendPrivateReply(
            gateway.awaitMessages(2).getLast().id(),
            createEnvelope(CHAT, null),
            HELLO,
            List.of(new Button("a", "collect", Button.Style.DEFAULT)));
    FakeSlack.WorkspaceMessage picker = slack.getEphemeralMessages("U1").getFirst();

    slack.pressButton(picker, picker.buttons().getFirst(), "U1");
    sendPrivateReply(gateway.awaitMessages(3).getLast(), "mode set");

    assertThat(getEphemeralTexts("U1")).containsExactly("mode set");
  }
}
