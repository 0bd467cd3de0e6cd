package dev.laneway.pipeline.delivery;

import static dev.laneway.pipeline.delivery.OutboxFixture.createTarget;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.AccountConfig.ReplyToMode;
import dev.laneway.pipeline.api.settings.AccountConfig.Streaming;
import dev.laneway.pipeline.delivery.DeliveryService.ReplyStream;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Rate;
import dev.laneway.store.api.OutboxRow;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class EditRateLimitTest extends OutboxTestBase {
  @BeforeEach
  void declareEditRate() {
    platform.editRate = new Rate(4, Duration.ofMillis(1300), 50);
    fixture.connect(Streaming.PARTIAL, ReplyToMode.OFF, null, true);
  }

  private ReplyStream streamText(String chat) {
    ReplyStream stream = fixture.outbox.openStream(createTarget(chat));
    stream.append("a");
    fixture.advanceTime(500);
    return stream;
  }

  /** Extends the preview, and returns its edit call without running it. */
  private Runnable holdEdit(ReplyStream stream) {
    fixture.advanceTime(5000);
    stream.append("b");
    fixture.runLoopUntilIdle();
    fixture.nowMillis += 1000;
    fixture.runLoopUntilIdle();
    Runnable rendering = fixture.pendingCalls.remove();
    rendering.run();
    fixture.runLoopUntilIdle();
    return fixture.pendingCalls.remove();
  }

  private void sendReply(ReplyStream stream) {
    fixture.runTransaction(stream.render("done", List.of())::send);
    fixture.advanceTime(0);
  }

  @Test
  void tenStreams_stayWithinEditRateAndDelayNoReply() {
    List<ReplyStream> streams = IntStream.range(0, 10).mapToObj(i -> streamText("c" + i)).toList();
    for (int second = 0; second < 55; second++) {
      streams.forEach(stream -> stream.append("a"));
      fixture.advanceTime(1000);
    }
    assertThat(
            platform.listCalls("edit").stream()
                .collect(groupingBy(FakePlatform.Call::address, counting())))
        .hasSize(10)
        .allSatisfy((_, count) -> assertThat(count).isBetween(3L, 4L));

    streams.forEach(this::sendReply);

    assertThat(fixture.listStates()).hasSize(10).containsOnly(OutboxRow.State.SENT);
    assertThat(platform.listCalls("edit")).hasSizeLessThanOrEqualTo(50);
    fixture.advanceTime(10_000);
    IntStream.range(0, 10)
        .forEach(i -> assertThat(platform.listVisibleTexts("c" + i)).containsExactly("done"));
  }

  @Test
  void reply_previewEditRateLimited_isSentAsNewMessage() {
    ReplyStream stream = streamText("a");
    platform.failOnce("edit", new Failure.RateLimited(Duration.ofSeconds(30), true));
    stream.append("b");
    fixture.advanceTime(2000);
    sendReply(stream);
    assertThat(platform.listCallLog()).containsExactly("send a", "edit ab", "send done");
    fixture.advanceTime(30_000);
    assertThat(platform.listVisibleTexts("a")).containsExactly("done");
  }

  @Test
  void reply_previewEditInFlight_reusesPreviewAfterIt() {
    ReplyStream stream = streamText("a");
    Runnable edit = holdEdit(stream);
    sendReply(stream);
    fixture.advanceTime(999);
    edit.run();
    fixture.advanceTime(0);

    assertThat(platform.listCallLog()).containsExactly("send a", "edit ab", "edit done");
  }

  @Test
  void reply_previewEditHangs_isSentAsNewMessageAfterTimeout() {
    ReplyStream stream = streamText("a");
    Runnable edit = holdEdit(stream);
    sendReply(stream);
    fixture.advanceTime(1000);
    assertThat(platform.listCallLog()).containsExactly("send a", "send done");

    edit.run();
    fixture.advanceTime(5000);
    assertThat(platform.listVisibleTexts("a")).containsExactly("done");
  }

  @Test
  void reply_ownEditRateLimited_isSentAsNewMessage() {
    platform.failOnce("edit", new Failure.RateLimited(Duration.ofSeconds(30), false));
    sendReply(streamText("a"));
    assertThat(platform.listCallLog()).containsExactly("send a", "edit done", "send done");
  }
}
