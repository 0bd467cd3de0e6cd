package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.MessagesConfig;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.store.api.RejectionLog;
import dev.laneway.store.model.MessageEvent;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class AggregationTest extends PipelineFixture {
  private static final byte[] PNG = HexFormat.of().parseHex("89504e470d0a1a0a0000");

  private static String createFragment(char letter) {
    return String.valueOf(letter).repeat(RecordingChannel.PASTE_LIMIT - 20);
  }

  private void receiveFile(String caption, String name, String type, String album) {
    receiveMessage(
        new InboundMessage(
            caption.isEmpty() ? name : caption,
            Address.of("ann"),
            new Conversation.Direct(null),
            ANN,
            caption,
            true,
            null,
            List.of(new Attachment.Remote(name, type, 0, name)),
            album));
  }

  @Test
  void splitPaste_mentionInFirstFragmentOnly_isOneTurn() {
    receiveInGroup(ANN, createFragment('a'));
    advanceTime(1499);
    receiveMessage(createGroupMessage(BOB, "chatter", false, "room"));
    receiveMessage(createGroupMessage(ANN, "end", false, "room"));
    commitAnswer("re paste");
    assertThat(listPrompts()).containsExactly(createFragment('a') + "+end");
    assertThat(getStates(createFragment('a'), "end")).containsOnly("answered");
  }

  @Test
  void splitPaste_afterMaxAggregationTime_startsAndSteersLateFragment() {
    for (char letter = 'a'; letter < 'k'; letter++) {
      assertThat(runs).isEmpty();
      receiveFromAnn(createFragment(letter));
      advanceTime(1000);
    }
    assertThat(getLatestRun().context().prompt()).hasSize(10);
    receiveFromAnn("late");
    assertThat(consumeSteers()).containsExactly("late");
  }

  @Test
  void splitPaste_doesNotDelayOtherSenders() {
    receiveInGroup(ANN, createFragment('a'));
    receiveInGroup(BOB, "B");
    assertThat(listPrompts()).containsExactly("B");
  }

  @Test
  void inboundDebounce_joinsBurstAndSkipsCommands() {
    messages =
        new MessagesConfig(
            messages.queue(),
            new MessagesConfig.Inbound(Duration.ofSeconds(2), Map.of()),
            messages.groupChat());
    reconfigure();
    receiveFromAnn("A", "typo");
    advanceTime(1999);
    receiveFromAnn("B", "/whoami");
    awaitResult(platform.inbox.delete("ann", "typo"));
    assertThat(listSentTexts()).hasSize(1);
    advanceTime(1999);
    assertThat(runs).isEmpty();
    advanceTime(1);
    assertThat(listPrompts()).containsExactly("A+B");
  }

  @Test
  void album_isOneTurnInOrder() {
    for (String name : List.of("one", "two", "three")) {
      platform.files.put(name, PNG);
      receiveFile(name, name, "image/png", "album");
      advanceTime(400);
    }
    advanceTime(600);
    assertThat(listPrompts()).containsExactly("one+two+three");
    assertThat(getLatestRun().context().prompt())
        .flatMap(Entry.User::files)
        .map(StoredFile::mediaType)
        .hasSize(3)
        .containsOnly("image/png");
  }

  @Test
  void download_transientFailure_retriesAndKeepsOrder() {
    receiveFile("", "notes.txt", "text/plain", null);
    receiveFromAnn("what is this?");
    assertThat(runs).isEmpty();
    platform.files.put("notes.txt", "héllo".getBytes(StandardCharsets.UTF_8));
    advanceTime(2000);

    assertThat(listPrompts()).containsExactly("+what is this?");
    StoredFile file = getLatestRun().context().prompt().getFirst().files().getFirst();
    assertThat(
            awaitResult(pipeline.conversations.file(ANN_SESSION, file.id())).orElseThrow().bytes())
        .asString(StandardCharsets.UTF_8)
        .isEqualTo("héllo");
    assertThat(awaitResult(pipeline.conversations.file("agent:main:other", file.id()))).isEmpty();
  }

  @Test
  void voiceNote_laterMessageFromOtherSender_keepsQueuePosition() {
    InboundMessage base = createGroupMessage(ANN, "voice", true, "room");
    receiveMessage(
        new InboundMessage(
            base.id(),
            base.address(),
            base.conversation(),
            ANN,
            "voice",
            true,
            null,
            List.of(new Attachment.Remote("note.ogg", "audio/ogg", 0, "note")),
            null));
    receiveInGroup(BOB, "B");
    assertThat(runs).isEmpty();

    platform.files.put("note", "water the leeks".getBytes(StandardCharsets.UTF_8));
    advanceTime(2000);

    assertThat(listPrompts()).containsExactly("voice");
    assertThat(getLatestRun().context().prompt().getFirst().prompt())
        .contains("Transcript", "water the leeks");
    advanceTime(5000);
    assertThat(consumeSteers()).containsExactly("B");
  }

  @Test
  void attachment_unreadable_notifiesSender() {
    platform.files.put("backup.zip", PNG);
    receiveFile("", "backup.zip", "application/zip", null);
    assertThat(getStates("backup.zip")).containsExactly("refused");
    assertThat(getLastSentText()).contains("backup.zip", "only images");
    assertThat(
            store.<List<MessageEvent>>read(
                tables -> tables.messageEvents().list(findMessage("backup.zip").number())))
        .filteredOn(MessageEvent.AttachmentNotice.class::isInstance)
        .extracting("text")
        .containsExactly("Could not read `backup.zip`: only images and text files can be read.");

    platform.files.put("big.png", Arrays.copyOf(PNG, 2 << 20));
    receiveFile("look", "big.png", "image/png", null);
    assertThat(getLastSentText()).contains("big.png", "larger than 1 MB");
    assertThat(getLatestRun().context().prompt().getFirst().prompt())
        .contains("could not be read")
        .endsWith("look");
  }

  @Test
  void edit_afterAnswer_isRejectedAndLogged() {
    receiveFromAnn("A");
    commitAnswer("re A");
    assertThat(awaitResult(platform.inbox.edit("ann", toMessageId("A"), "A"))).isFalse();
    assertThat(
            store.<List<RejectionLog.Rejection>>read(tables -> tables.rejections().listLatest(1)))
        .isEmpty();

    assertThat(awaitResult(platform.inbox.edit("ann", toMessageId("A"), "B"))).isFalse();
    assertThat(getLastRejection().reason())
        .isEqualTo("it edits message %d, which was no longer waiting", findMessage("A").number());
    assertThat(listPrompts()).containsExactly("A");
  }

  @Test
  void splitPaste_fragmentWithCommandPrefix_isText() {
    String middle = "/new " + createFragment('b');
    receiveFromAnn(createFragment('a'), middle, "/stop the server first");

    assertThat(listPrompts())
        .containsExactly(createFragment('a') + "+" + middle + "+/stop the server first");
    assertThat(listSentTexts()).isEmpty();
  }

  @Test
  void splitPaste_commandPrefixAfterTimeoutOrRestart_isText() {
    for (char letter = 'a'; letter < 'k'; letter++) {
      receiveFromAnn(createFragment(letter));
      advanceTime(1000);
    }
    receiveFromAnn("/new files go here");
    assertThat(consumeSteers()).containsExactly("/new files go here");

    receiveFromAnn(createFragment('z'));
    advanceTime(1499);
    restart();
    advanceTime(1000);
    receiveFromAnn("/reset the counter");
    assertThat(consumeSteers()).containsExactly(createFragment('z'), "/reset the counter");
  }

  @Test
  void command_afterPasteTimeout_isHandled() {
    receiveFromAnn(createFragment('a'));
    advanceTime(1501);
    receiveFromAnn("/queue collect");

    assertThat(getStates("/queue collect")).containsExactly("handled");
  }
}
