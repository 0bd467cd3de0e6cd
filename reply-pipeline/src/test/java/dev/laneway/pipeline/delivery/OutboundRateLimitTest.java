package dev.laneway.pipeline.delivery;

import static dev.laneway.pipeline.delivery.OutboxFixture.createTarget;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.AccountConfig.ReplyToMode;
import dev.laneway.pipeline.api.settings.AccountConfig.Streaming;
import dev.laneway.pipeline.delivery.FakePlatform.Call;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Rate;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class OutboundRateLimitTest extends OutboxTestBase {
  private Registration startTyping(String chat) {
    return fixture.callInTransaction(_ -> fixture.outbox.startTyping(createTarget(chat)));
  }

  @Test
  void chatLimit_allowsBurstThenRate() {
    fixture.send("a", "1|2|3|4|5");
    fixture.advanceTime(5000);
    assertThat(platform.calls)
        .extracting(Call::timeMillis)
        .containsExactly(0L, 0L, 0L, 1000L, 2000L);
  }

  @Test
  void accountLimit_servesChatsRoundRobin() {
    fixture.runTransaction(transaction ->
        IntStream.range(0, 60)
            .forEach(chat ->
                fixture.outbox.send(transaction, createTarget("c" + chat), "1|2", List.of())));
    fixture.advanceTime(10_000);
    assertThat(platform.calls.subList(0, 60)).extracting(Call::text).containsOnly("1");
    assertThat(platform.calls)
        .extracting(Call::timeMillis)
        .isEqualTo(IntStream.range(0, 120).mapToObj(i -> Math.max(0L, i - 29) * 34).toList());
  }

  @Test
  void retryAfter_pacingDisabled_stillApplies() {
    fixture.connect(Streaming.OFF, ReplyToMode.OFF, null, false);
    platform.failOnce("send", new Failure.RateLimited(Duration.ofSeconds(35), false));
    fixture.send("a", "1|2|3|4|5");
    Registration typing = startTyping("a");
    fixture.send("b", "other");
    fixture.advanceTime(34_999);
    assertThat(platform.listCallLog()).containsExactly("send 1", "send other");
    fixture.advanceTime(1);
    assertThat(platform.listVisibleTexts("a")).hasSize(5);
    fixture.runTransaction(_ -> typing.close());
  }

  @Test
  void retryAfter_accountScope_pausesAllChats() {
    platform.failOnce("react", new Failure.RateLimited(Duration.ofSeconds(2), true));
    fixture.runTransaction(
        _ -> fixture.outbox.sendReaction(createTarget("a"), Outlet.Reaction.QUEUED));
    fixture.advanceTime(0);
    fixture.send("b", "one");
    fixture.advanceTime(5000);
    assertThat(platform.listCalls("send")).extracting(Call::timeMillis).containsExactly(2000L);
  }

  @Test
  void reactions_doNotConsumeReplyTokens() {
    for (int i = 0; i < 5; i++) {
      fixture.runTransaction(
          _ -> fixture.outbox.sendReaction(createTarget("a"), Outlet.Reaction.STEERED));
      fixture.advanceTime(0);
    }
    fixture.send("a", "1|2|3");
    assertThat(platform.listCallLog())
        .containsExactly("react STEERED", "react STEERED", "send 1", "send 2", "send 3");
  }

  @Test
  void reply_doesNotWaitForBlockedTypingCall() {
    Registration typing = startTyping("a");
    fixture.nowMillis += 100;
    fixture.runLoopUntilIdle();
    Runnable blockedCall = fixture.pendingCalls.remove();
    fixture.send("a", "one");
    assertThat(platform.listCallLog()).containsExactly("send one");
    fixture.runTransaction(_ -> typing.close());
    blockedCall.run();
  }

  @Test
  void typing_isRenewedUntilLastRegistrationCloses() {
    Registration first = startTyping("a");
    Registration second = startTyping("a");
    fixture.runTransaction(_ -> first.close());
    fixture.runTransaction(_ -> first.close());
    fixture.advanceTime(9000);
    fixture.runTransaction(_ -> second.close());
    fixture.advanceTime(60_000);
    assertThat(platform.listCalls("typing"))
        .extracting(Call::timeMillis)
        .containsExactly(100L, 4100L, 8100L);
    assertThat(platform.listCalls("stopTyping")).hasSize(1);
  }

  @Test
  void typing_immediateReply_isSkipped() {
    Registration typing = startTyping("a");
    fixture.send("a", "one");
    fixture.runTransaction(_ -> typing.close());
    fixture.advanceTime(5000);
    assertThat(platform.listCallLog()).containsExactly("send one");
  }

  @Test
  void perMinuteLimit_isNeverExceeded() {
    platform.chatRate = new Rate(2, Duration.ofSeconds(1), 4);
    fixture.send("a", "1|2|3|4");
    fixture.advanceTime(59_000);
    fixture.send("a", "5|6|7");
    fixture.advanceTime(10_000);
    assertThat(platform.calls)
        .extracting(Call::timeMillis)
        .containsExactly(0L, 0L, 1000L, 2000L, 60_000L, 60_000L, 61_000L);
  }

  @ParameterizedTest
  @CsvSource({"false, 10000", "true, 35000"})
  void retryAfter_survivesRestart(boolean wholeAccount, long otherChatAt) {
    platform.failOnce("send", new Failure.RateLimited(Duration.ofSeconds(35), wholeAccount));
    fixture.send("a", "one");
    fixture.advanceTime(10_000);
    fixture.restart();
    fixture.send("b", "other");
    fixture.advanceTime(60_000);
    assertThat(platform.calls)
        .extracting(call -> call.text() + " " + call.timeMillis())
        .containsExactlyInAnyOrder("one 0", "one 35000", "other " + otherChatAt);
  }
}
