package dev.laneway.pipeline.delivery;

import static dev.laneway.pipeline.delivery.OutboxFixture.createTarget;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.AccountConfig.ReplyToMode;
import dev.laneway.pipeline.api.settings.AccountConfig.Streaming;
import dev.laneway.pipeline.delivery.FakePlatform.Call;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.Failure;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

final class StreamingTest extends OutboxTestBase {
  private DeliveryService.ReplyStream streamText(String text) {
    DeliveryService.ReplyStream stream = fixture.outbox.openStream(createTarget("a"));
    stream.append(text);
    fixture.advanceTime(5000);
    return stream;
  }

  private void sendReply(DeliveryService.ReplyStream stream, String markdown) {
    fixture.runTransaction(stream.render(markdown, List.of())::send);
    fixture.advanceTime(5000);
  }

  @Test
  void reply_withinPreviewDelay_hasNoPreview() {
    DeliveryService.ReplyStream stream = fixture.outbox.openStream(createTarget("a"));
    stream.append("He");
    fixture.advanceTime(399);
    sendReply(stream, "Hello");
    assertThat(platform.listCallLog()).containsExactly("send Hello");
  }

  @Test
  void reply_reusesPreviewMessages() {
    DeliveryService.ReplyStream stream = streamText("one|t");
    stream.append("w");
    fixture.advanceTime(1000);
    sendReply(stream, "one|two|three");
    assertThat(platform.listCallLog())
        .containsExactly("send one", "send t", "edit tw", "edit two", "send three");
    assertThat(fixture.listRows())
        .extracting(row -> row.status().platformId())
        .containsExactly("m1", "m2", "m5");
  }

  @Test
  void previewRetry_sameKey_sendsSameText() {
    platform.faultInjector = _ -> fixture.nowMillis < 2000 ? new Failure.Unavailable() : null;
    DeliveryService.ReplyStream stream = fixture.outbox.openStream(createTarget("a"));
    stream.append("half");
    fixture.advanceTime(500);
    stream.append(" and the rest");
    fixture.advanceTime(10_000);
    sendReply(stream, "half and the rest");
    assertThat(platform.listCallLog())
        .containsOnly("send half", "edit half and the rest")
        .endsWith("edit half and the rest");
  }

  @Test
  void reply_shorterThanPreview_deletesExtraMessages() {
    sendReply(streamText("1|2|3"), "short");
    assertThat(platform.listVisibleTexts("a")).containsExactly("short");
  }

  @Test
  void discard_deletesPreview() {
    DeliveryService.ReplyStream stream = streamText("half");
    stream.discard();
    stream.append("late");
    fixture.advanceTime(5000);
    assertThat(platform.listCallLog()).containsExactly("send half", "delete");
  }

  @Test
  void discard_previewInFlight_deletesPreview() {
    DeliveryService.ReplyStream stream = fixture.outbox.openStream(createTarget("a"));
    platform.faultInjector =
        _ -> {
          stream.discard();
          return null;
        };
    stream.append("half");
    fixture.advanceTime(5000);
    assertThat(platform.listCallLog()).containsExactly("send half", "delete");
  }

  @Test
  void keep_removesToolNameAndSurvivesRestart() {
    DeliveryService.ReplyStream stream = streamText("Let me look.");
    stream.restart();
    stream.showTool("se`arch");
    fixture.advanceTime(1000);
    assertThat(platform.listVisibleTexts("a"))
        .containsExactly("Let me look.\n\nRunning `se'arch`…");
    stream.keep();
    fixture.advanceTime(1000);
    fixture.restart();
    sendReply(streamText("next"), "next");
    assertThat(platform.listVisibleTexts("a")).containsExactly("Let me look.", "next");
  }

  @Test
  void append_afterStreamRestart_replacesText() {
    DeliveryService.ReplyStream stream = streamText("remark");
    stream.restart();
    stream.append("result");
    fixture.advanceTime(1000);
    assertThat(platform.listVisibleTexts("a")).containsExactly("result");
    stream.discard();
  }

  @Test
  void crash_deletesOrphanedPreview() {
    streamText("half");
    fixture.restart();
    sendReply(streamText("half and"), "half and whole");
    assertThat(platform.listVisibleTexts("a")).containsExactly("half and whole");
  }

  @Test
  void preview_unknownResult_isLocatedByKey() {
    platform.deduplicates = true;
    platform.failOnce("send", new Failure.Uncertain());
    sendReply(streamText("half"), "whole");
    assertThat(platform.listVisibleTexts("a")).containsExactly("whole");
  }

  @Test
  void preview_waitsForUnsentReply() {
    platform.faultInjector =
        call -> call.text().equals("earlier") ? new Failure.Unavailable() : null;
    fixture.send("a", "earlier");
    DeliveryService.ReplyStream stream = streamText("later");
    assertThat(platform.listVisibleTexts("a")).isEmpty();
    platform.faultInjector = _ -> null;
    fixture.advanceTime(30_000);
    assertThat(platform.listVisibleTexts("a")).containsExactly("earlier", "later");
    stream.discard();
  }

  @Test
  void reply_supersededPreview_isSentAsNewMessage() {
    DeliveryService.ReplyStream stream = streamText("half");
    fixture.send("a", "status");
    sendReply(stream, "whole");
    assertThat(platform.listVisibleTexts("a")).containsExactly("status", "whole");
  }

  @Test
  void reply_deletedPreview_isSentAsNewMessage() {
    DeliveryService.ReplyStream stream = streamText("half");
    platform.deleteAll();
    sendReply(stream, "whole");
    assertThat(platform.listVisibleTexts("a")).containsExactly("whole");
  }

  @Test
  void retryAfter_duringStream_endsWithOneCompleteReply() {
    DeliveryService.ReplyStream stream = streamText("a");
    platform.failOnce("edit", new Failure.RateLimited(Duration.ofSeconds(35), false));
    stream.append("b");
    fixture.advanceTime(1000);
    sendReply(stream, "abc");
    fixture.advanceTime(60_000);
    assertThat(platform.calls).extracting(Call::timeMillis).containsExactly(400L, 6000L, 41_000L);
    assertThat(platform.listVisibleTexts("a")).containsExactly("abc");
  }

  @Test
  void preview_badFormat_continuesAsPlainText() {
    platform.failOnce("send", new Failure.BadFormat());
    DeliveryService.ReplyStream stream = streamText("half");
    assertThat(platform.listVisibleTexts("a")).containsExactly("plain half");
    sendReply(stream, "whole");
    assertThat(platform.listVisibleTexts("a")).containsExactly("whole");
  }

  @Test
  void blockMode_sendsEachCompletedBlockOnce() {
    fixture.connect(Streaming.BLOCK, ReplyToMode.OFF, null, true);
    String paragraph = "p".repeat(200);
    String code = "````\n" + "c".repeat(200) + "\n```\n\nmore\n````";
    DeliveryService.ReplyStream stream = streamText(paragraph + "\n\n" + code);
    assertThat(platform.listVisibleTexts("a")).containsExactly(paragraph);
    sendReply(stream, paragraph + "\n\n" + code + "\n\nend");
    assertThat(platform.listCallLog())
        .containsExactly("send " + paragraph, "send " + code, "send end");
  }

  @Test
  void preview_disabledOrWithoutEdits_isNotSent() {
    platform.capabilities.remove(Capability.EDITS);
    sendReply(streamText("half"), "one");
    platform.capabilities.add(Capability.EDITS);
    fixture.connect(Streaming.OFF, ReplyToMode.OFF, null, true);
    sendReply(streamText("half"), "two");
    assertThat(platform.listCallLog()).containsExactly("send one", "send two");
  }

  @Test
  void append_longStream_boundsRenderingCost() {
    DeliveryService.ReplyStream stream = fixture.outbox.openStream(createTarget("a"));
    for (int second = 0; second < 1000; second++) {
      stream.append("x".repeat(1000));
      fixture.advanceTime(1000);
    }
    assertThat(platform.charactersRendered).isLessThan(100_000);
    stream.discard();
  }

  @Test
  void preview_notLocatable_causesNoExtraSend() {
    platform.failOnce("send", new Failure.Uncertain());
    sendReply(streamText("half"), "whole");
    assertThat(platform.listCallLog()).containsExactly("send half", "send whole");
  }
}
