package dev.laneway.pipeline.delivery;

import static dev.laneway.pipeline.delivery.OutboxFixture.createTarget;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.AccountConfig.ReplyToMode;
import dev.laneway.pipeline.api.settings.AccountConfig.Streaming;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.store.api.OutboxRow;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Block streaming on a channel that cannot edit or delete messages. */
final class UneditableBlocksTest extends OutboxTestBase {
  private static final String FIRST = "a".repeat(200);
  private static final String SECOND = "b".repeat(200);

  private DeliveryService.ReplyStream replyStream;

  @BeforeEach
  void streamFirstBlock() {
    platform.capabilities.remove(Capability.EDITS);
    fixture.connect(Streaming.BLOCK, ReplyToMode.OFF, null, true);
    replyStream = fixture.outbox.openStream(createTarget("a"));
    streamText(FIRST + "\n\n" + SECOND);
  }

  private void streamText(String text) {
    replyStream.append(text);
    fixture.advanceTime(5000);
  }

  private void sendReply(String... blocks) {
    fixture.runTransaction(replyStream.render(String.join("\n\n", blocks), List.of())::send);
    fixture.advanceTime(5000);
  }

  private void assertOnlySent(String... texts) {
    assertThat(platform.listCallLog())
        .isEqualTo(Stream.of(texts).map(text -> "send " + text).toList());
  }

  @Test
  void reply_sendsOnlyRemainingBlocks() {
    assertOnlySent(FIRST);
    sendReply(FIRST, SECOND, "end");
    assertOnlySent(FIRST, SECOND, "end");
    assertThat(fixture.listStates()).hasSize(3).containsOnly(OutboxRow.State.SENT);
  }

  @Test
  void reply_afterInterveningMessage_repeatsNoBlock() {
    fixture.send("a", "status");
    sendReply(FIRST, SECOND);
    assertOnlySent(FIRST, "status", SECOND);
  }

  @Test
  void streamRestart_keepsSentBlocks() {
    replyStream.restart();
    streamText(SECOND + "\n\nend");
    assertOnlySent(FIRST, SECOND);
    sendReply(SECOND, "end");
    assertOnlySent(FIRST, SECOND, "end");
  }

  @Test
  void reply_differsFromPreview_isSentInFull() {
    sendReply(SECOND, "end");
    assertOnlySent(FIRST, SECOND, "end");
  }

  @Test
  void reply_earlierBlockDiffers_resendsLaterBlocks() {
    streamText("\n\nend");
    String other = "c".repeat(200);
    sendReply(other, SECOND, "end");
    assertOnlySent(FIRST, SECOND, other, SECOND, "end");
  }

  @Test
  void keptBlock_afterLaterReply_isNotRetried() {
    keepDuringOutage();
    replyStream = fixture.outbox.openStream(createTarget("a"));
    sendReply("end");
    fixture.advanceTime(60_000);
    assertThat(platform.listVisibleTexts("a")).containsExactly(FIRST, "end");
  }

  @Test
  void keptBlock_withoutLaterReply_isRetried() {
    keepDuringOutage();
    fixture.advanceTime(60_000);
    assertThat(platform.listVisibleTexts("a")).containsExactly(FIRST, SECOND);
  }

  private void keepDuringOutage() {
    platform.faultInjector = _ -> new Failure.Unavailable();
    streamText("\n\nmore");
    replyStream.keep();
    fixture.advanceTime(0);
    platform.faultInjector = _ -> null;
  }

  @Test
  void reply_resendsOnlyBlockWithUnknownResult() {
    platform.failOnce("send", new Failure.Uncertain());
    streamText("\n\nend");
    assertOnlySent(FIRST, SECOND);
    sendReply(FIRST, SECOND, "end");
    assertOnlySent(FIRST, SECOND, SECOND, "end");
  }

  @Test
  void discard_keepsSentBlocks() {
    replyStream.discard();
    fixture.advanceTime(5000);
    assertOnlySent(FIRST);
  }

  @Test
  void crash_keepsSentBlocks() {
    fixture.restart();
    fixture.advanceTime(5000);
    assertOnlySent(FIRST);
  }
}
