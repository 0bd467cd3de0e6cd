package dev.laneway.imessage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.laneway.fakes.imessage.FakeImsg;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.RecordingContext;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

final class IMessageChannelTest {
  private static final String ALICE = "+15551230001";
  private static final Envelope TO_CHAT = new Envelope(Address.of("7"), null, "k", false);

  private final RecordingContext gateway = RecordingContext.create();
  private final IMessagePlugin plugin = new IMessagePlugin();
  @TempDir Path directory;
  private FakeImsg imsg;
  private IMessageConfig config;
  private Channel channel;

  @BeforeEach
  void createChannel() throws IOException {
    imsg = new FakeImsg(directory, gateway.time());
    config =
        new IMessageConfig(
            imsg.getExecutable().toString(), null, List.of(imsg.getAttachmentsDirectory()));
    channel = plugin.create(config, gateway.context());
  }

  @AfterEach
  void closeChannel() {
    channel.close();
    imsg.close();
    assertThat(imsg.violations()).isEmpty();
  }

  @Test
  void receive_replyToUnlistedRowInPrivateChat_namesOriginalWithoutGuessingAuthor() {
    startChannel();
    imsg.receiveMessage(
        7,
        ALICE,
        "why?",
        row ->
            row.put("thread_originator_guid", "G")
                .put("reply_to_text", "earlier")
                .put("reply_to_sender", ALICE));

    awaitTexts(1);
    assertThat(gateway.inbox().messages().getFirst().quote())
        .extracting("sender.id", "text", "originalId")
        .containsExactly("unknown", "earlier", "G");
  }

  @Test
  void start_afterDowntime_replaysOnlyRowsSinceFirstStart() {
    imsg.receiveMessage(7, ALICE, "long ago");
    startChannel();
    stopChannel();
    imsg.receiveMessage(7, ALICE, "while down");

    startChannel();

    assertThat(awaitTexts(1)).containsExactly("while down");
  }

  @Test
  void cursor_unstoredMessage_doesNotAdvance() {
    startChannel();
    gateway.disk().hold();
    imsg.receiveMessage(7, ALICE, "1");
    imsg.receiveMessage(8, ALICE, "2");
    Polling.waitUntil("both are offered", () -> gateway.disk().offered() == 2);
    assertThat(gateway.state().get("rowid/")).contains("-1");

    gateway.disk().release();

    Polling.waitUntilAsserted(() -> assertThat(gateway.state().get("rowid/")).contains("2"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"error", "watch.overflow"})
  void subscription_ended_resumesWithoutGap(String notification) {
    startChannel();
    imsg.receiveMessage(7, ALICE, "1");
    awaitTexts(1);
    imsg.endSubscriptions(notification);
    imsg.receiveMessage(7, ALICE, "2");

    assertThat(awaitTexts(2)).containsExactly("1", "2");
  }

  @Test
  void start_replacedDatabase_resetsCursor() {
    IntStream.range(0, 5).forEach(_ -> imsg.receiveMessage(7, ALICE, "old"));
    startChannel();
    stopChannel();
    imsg.clearDatabase();
    startChannel();
    stopChannel();
    imsg.receiveMessage(7, ALICE, "new");

    startChannel();

    assertThat(awaitTexts(1)).containsExactly("new");
  }

  @Test
  void receive_ignoresEchoesAndLeavesGroupMessagesUnaddressed() {
    startChannel();
    imsg.receiveMessage(7, ALICE, "own", row -> row.put("is_from_me", true));
    imsg.receiveMessage(7, FakeImsg.OWN_HANDLE, "echo of a note to self");
    imsg.receiveMessage(7, ALICE, "Liked", row -> row.put("is_reaction", true));
    imsg.receiveMessage(7, "Bob@Example.com", "chatter", row -> row.put("is_group", true));
    imsg.receiveMessage(7, ALICE, "/stop", row -> row.put("is_group", true));

    assertThat(gateway.awaitMessages(2))
        .extracting(
            InboundMessage::text, message -> message.sender().id(), InboundMessage::addressed)
        .containsExactly(tuple("chatter", "bob@example.com", false), tuple("/stop", ALICE, false));
    assertThat(plugin.normalizeSenderId("iMessage:+1 (555) 123-0001")).isEqualTo(ALICE);
  }

  @Test
  void download_enforcesAttachmentRootAndSizeLimit() throws Exception {
    startChannel();
    imsg.receiveAttachment(7, ALICE, "a.png", "image/png", new byte[] {1, 2, 3});
    InboundMessage message = gateway.awaitMessages(1).getFirst();
    var file = (Attachment.Remote) message.attachments().getFirst();
    Path outsideFile = Files.writeString(directory.resolve("outside.txt"), "private");
    Path link =
        Files.createSymbolicLink(imsg.getAttachmentsDirectory().resolve("link"), outsideFile);

    assertThat(message.text()).isEmpty();
    assertThat(channel.download(file, 3)).containsExactly(1, 2, 3);
    assertThatThrownBy(() -> channel.download(file, 2)).hasMessageContaining("larger");
    for (Path path :
        List.of(outsideFile, link, imsg.getAttachmentsDirectory().resolve("../outside.txt"))) {
      assertThatThrownBy(() ->
              channel.download(new Attachment.Remote("a", "text/plain", 0, path.toString()), 99))
          .hasMessageContaining("attachmentRoots");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"UNVERIFIED", "BLOCKED", "SCRIPT_ERROR"})
  void send_retryAfterFault_deliversOnce(FakeImsg.Fault fault) throws Exception {
    Outlet outlet = channel.outlet().orElseThrow();
    imsg.receiveMessage(
        7,
        "",
        "OK",
        row -> row.put("is_from_me", true).put("created_at", "2001-01-01T00:00:00.000Z"));
    imsg.injectSendFault(fault);
    assertThatThrownBy(() -> outlet.send(TO_CHAT, Chunk.ofPlain("OK")))
        .isInstanceOf(ChannelException.class);

    String guid = outlet.send(new Envelope(Address.of("7"), null, "k", true), Chunk.ofPlain("OK"));

    assertThat(imsg.getSentMessages()).extracting(FakeImsg.SentMessage::guid).containsExactly(guid);
  }

  @Test
  void receive_createdAt_setsSentAt() {
    startChannel();
    imsg.receiveMessage(7, ALICE, "hi", row -> row.put("created_at", "2026-05-01T10:20:30.456Z"));

    assertThat(gateway.awaitMessages(1).getFirst().sentAt()).isEqualTo("2026-05-01T10:20:30.456Z");
  }

  @Test
  void download_heicPhoto_returnsJpegOrReportsSipsFailure() throws Exception {
    startChannel();
    imsg.receiveAttachment(
        7, ALICE, "IMG_1.HEIC", "image/heic", "....ftypheic".getBytes(StandardCharsets.UTF_8));
    var photo = (Attachment.Remote) gateway.awaitMessages(1).getFirst().attachments().getFirst();
    Path sips =
        Files.writeString(
            directory.resolve("sips"), "#!/bin/sh\n[ -f \"$6\" ] && printf %s \"$3\" > \"$8\"\n");
    assertThat(sips.toFile().setExecutable(true)).isTrue();

    assertThat(List.of(photo.name(), photo.mediaType())).containsExactly("IMG_1.jpg", "image/jpeg");
    try (var converting = new IMessageChannel(config, gateway.context(), new HeicConverter(sips))) {
      assertThat(converting.download(photo, 99)).asString().isEqualTo("jpeg");
      Files.writeString(sips, "#!/bin/sh\nexit 13\n");
      assertThatThrownBy(() -> converting.download(photo, 99))
          .hasMessageContaining("exited with status 13");
    }
  }

  @Test
  void send_beforeStart_deliversTextAndFiles() throws Exception {
    Outlet outlet = channel.outlet().orElseThrow();

    outlet.send(TO_CHAT, outlet.render("**See** https://example.com/a_b.", 4000).getFirst());
    outlet.sendFile(
        new Envelope(Address.of(ALICE), null, "k", false),
        new FileData("../a.txt", "text/plain", new byte[] {'a'}));

    assertThat(imsg.getSentMessages())
        .extracting(FakeImsg.SentMessage::to, FakeImsg.SentMessage::text)
        .containsExactly(tuple("7", "See <https://example.com/a_b>."), tuple(ALICE, ""));
    assertThat(imsg.getSentMessages().getLast().file().fileName()).isEqualTo(".._a.txt");
  }

  @Test
  void send_fault_isClassifiedByDisposition() {
    Outlet outlet = channel.outlet().orElseThrow();
    for (FakeImsg.Fault fault : FakeImsg.Fault.values()) {
      imsg.injectSendFault(fault);
      assertThat(
              catchThrowableOfType(
                      ChannelException.class,
                      () -> outlet.send(TO_CHAT, Chunk.ofPlain(fault.name())))
                  .failure())
          .isEqualTo(
              switch (fault) {
                case UNKNOWN_CHAT -> new Failure.Rejected();
                case NOT_STARTED, BUSY, DATABASE_UNAVAILABLE, BLOCKED -> new Failure.Unavailable();
                case SCRIPT_ERROR, LOST_RESPONSE, CRASH, UNVERIFIED -> new Failure.Uncertain();
              });
    }
  }

  @Test
  void diagnose_missingExecutableOrPermission_reportsRemediation() throws IOException {
    imsg.receiveMessage(7, ALICE, "hi");
    assertThat(plugin.diagnose(config, false))
        .extracting(Finding::level)
        .containsExactly(Finding.Level.OK);
    var missingExecutableConfig =
        new IMessageConfig(directory.resolve("none").toString(), null, List.of());
    assertThat(plugin.diagnose(missingExecutableConfig, false).getFirst().fix())
        .contains("brew install");

    imsg.denyDiskAccess();
    channel.start();

    Polling.waitUntil("a problem", () -> !gateway.health().problems().isEmpty());
    assertThat(gateway.health().problems().getFirst().problem()).contains("authorization denied");
    assertThat(gateway.health().problems().getFirst().fix()).contains("Full Disk Access");
  }

  private void startChannel() {
    channel.start();
    Polling.waitUntil("a subscription", imsg::hasSubscriber);
  }

  private void stopChannel() {
    channel.close();
    Polling.waitUntil("the process has ended", () -> imsg.countRunningProcesses() == 0);
    channel = plugin.create(config, gateway.context());
  }

  private List<String> awaitTexts(int count) {
    return gateway.awaitMessages(count).stream().map(InboundMessage::text).toList();
  }
}
