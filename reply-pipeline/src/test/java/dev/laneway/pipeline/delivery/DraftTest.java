package dev.laneway.pipeline.delivery;

import static dev.laneway.pipeline.delivery.OutboxFixture.createTarget;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.AccountConfig.ReplyToMode;
import dev.laneway.pipeline.api.settings.AccountConfig.Streaming;
import dev.laneway.pipeline.delivery.DeliveryService.ReplyStream;
import dev.laneway.pipeline.delivery.FakePlatform.DraftKind;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Rate;
import dev.laneway.store.api.OutboxRow;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class DraftTest extends OutboxTestBase {
  private ReplyStream openStream(DraftKind kind, String chat, String text) {
    platform.draftKind = kind;
    fixture.connect(Streaming.PARTIAL, ReplyToMode.OFF, null, true);
    ReplyStream stream = fixture.outbox.openStream(createTarget(chat));
    stream.append(text);
    return stream;
  }

  private ReplyStream streamText(DraftKind kind, String text) {
    ReplyStream stream = openStream(kind, "a", text);
    fixture.advanceTime(2000);
    return stream;
  }

  private void sendReply(ReplyStream stream, String markdown) {
    fixture.runTransaction(stream.render(markdown, List.of())::send);
    fixture.advanceTime(5000);
  }

  /** Appends text, and returns its draft update without running it. */
  private Runnable holdUpdate(ReplyStream stream) {
    stream.append(" more");
    fixture.runLoopUntilIdle();
    return fixture.pendingCalls.remove();
  }

  static List<Failure> listFailures() {
    return List.of(
        new Failure.Rejected(),
        new Failure.Uncertain(),
        new Failure.Unavailable(),
        new Failure.RateLimited(Duration.ofMinutes(1), true));
  }

  @ParameterizedTest
  @EnumSource(names = {"EPHEMERAL", "PERSISTENT"})
  void append_firstText_isDisplayedWithin100Millis(DraftKind kind) {
    ReplyStream stream = openStream(kind, "a", "He");
    fixture.advanceTime(50);
    assertThat(platform.listCallLog()).containsExactly("draft He");
    stream.discard();
  }

  @Test
  void reply_immediate_hasNoDraft() {
    sendReply(openStream(DraftKind.PERSISTENT, "a", "Hello"), "Hello");
    assertThat(platform.listCallLog()).containsExactly("send Hello");
  }

  @Test
  void append_whitespace_startsNoDraft() {
    streamText(DraftKind.EPHEMERAL, "\n ").discard();
    assertThat(platform.calls).isEmpty();
  }

  @Test
  void reply_ephemeralDraft_isNewMessage() {
    ReplyStream stream = streamText(DraftKind.EPHEMERAL, "a");
    for (String delta : List.of("b", "c", "d")) {
      stream.append(delta);
      fixture.advanceTime(400);
    }
    sendReply(stream, "abcd");
    assertThat(platform.listCallLog())
        .containsExactly("draft a", "draft ab", "draft abcd", "send abcd");
  }

  @Test
  void ephemeralDraft_unchanged_isRenewed() {
    ReplyStream stream = streamText(DraftKind.EPHEMERAL, "a");
    fixture.advanceTime(45_000);
    stream.discard();
    assertThat(platform.listCallLog()).containsExactly("draft a", "draft a", "draft a");
  }

  @Test
  void ephemeralDraft_otherMessageSent_isDisplayedAgain() {
    ReplyStream stream = streamText(DraftKind.EPHEMERAL, "a");
    fixture.send("a", "notice");
    stream.discard();
    assertThat(platform.listCallLog()).containsExactly("draft a", "send notice", "draft a");
  }

  @Test
  void ephemeralDraft_transientFailure_isRetriedWithoutPreviewMessage() {
    platform.failOnce("draft", new Failure.Uncertain());
    sendReply(streamText(DraftKind.EPHEMERAL, "a"), "ab");
    assertThat(platform.listCallLog()).containsExactly("draft a", "draft a", "send ab");
  }

  @Test
  void reply_draftRateLimited_isNotDelayed() {
    platform.failOnce("draft", new Failure.RateLimited(Duration.ofMinutes(1), true));
    sendReply(streamText(DraftKind.EPHEMERAL, "a"), "ab");
    assertThat(platform.listCallLog()).containsExactly("draft a", "send ab");
  }

  @Test
  void reply_updateInFlight_followsIt() {
    ReplyStream stream = streamText(DraftKind.EPHEMERAL, "a");
    Runnable update = holdUpdate(stream);
    fixture.runTransaction(stream.render("done", List.of())::send);
    fixture.advanceTime(100);
    update.run();
    fixture.advanceTime(0);
    assertThat(platform.listCallLog()).containsExactly("draft a", "draft a more", "send done");
  }

  @ParameterizedTest
  @EnumSource(names = {"EPHEMERAL", "PERSISTENT"})
  void reply_updateHangs_isSentAfterTimeout(DraftKind kind) {
    ReplyStream stream = streamText(kind, "a");
    Runnable update = holdUpdate(stream);
    fixture.runTransaction(stream.render("done", List.of())::send);
    fixture.advanceTime(1000);
    assertThat(platform.listCallLog()).containsExactly("draft a", "send done");
    update.run();
    fixture.advanceTime(0);
    assertThat(platform.listVisibleTexts("a")).containsExactly("done");
  }

  @Test
  void reply_persistentDraft_completesIt() {
    sendReply(streamText(DraftKind.PERSISTENT, "a"), "ab");
    assertThat(platform.listCallLog()).containsExactly("draft a", "complete ab");
    assertThat(fixture.listStates()).containsExactly(OutboxRow.State.SENT);
  }

  @Test
  void reply_severalChunks_completesDraftWithFirst() {
    sendReply(streamText(DraftKind.PERSISTENT, "a"), "a|b");
    assertThat(platform.listCallLog()).containsExactly("draft a", "completePart a", "send b");
  }

  @ParameterizedTest
  @MethodSource("listFailures")
  void reply_completionFails_isSentImmediatelyAndOnce(Failure failure) {
    platform.failOnce("complete", failure);
    ReplyStream stream = streamText(DraftKind.PERSISTENT, "a");
    fixture.runTransaction(stream.render("ab", List.of())::send);
    fixture.advanceTime(0);
    assertThat(platform.listCallLog())
        .containsExactly("draft a", "complete ab", "send ab", "deleteDraft");
    assertThat(platform.listVisibleTexts("a")).containsExactly("ab");
  }

  @Test
  void reply_afterOtherMessage_replacesPersistentDraft() {
    ReplyStream stream = streamText(DraftKind.PERSISTENT, "a");
    fixture.send("a", "notice");
    sendReply(stream, "ab");
    assertThat(platform.listVisibleTexts("a")).containsExactly("notice", "ab");
  }

  @ParameterizedTest
  @MethodSource("listFailures")
  void persistentDraft_startFails_fallsBackToEdits(Failure failure) {
    platform.failOnce("draft", failure);
    sendReply(streamText(DraftKind.PERSISTENT, "a"), "ab");
    assertThat(platform.listCallLog()).endsWith("send a", "edit ab");
    assertThat(platform.listVisibleTexts("a")).containsExactly("ab");
  }

  @Test
  void persistentDraft_updateHasUnknownResult_isReplacedByEdits() {
    ReplyStream stream = streamText(DraftKind.PERSISTENT, "a");
    platform.failOnce("draft", new Failure.Uncertain());
    stream.append("b");
    fixture.advanceTime(2000);
    assertThat(platform.listCallLog())
        .containsExactly("draft a", "draft ab", "deleteDraft", "send ab");
    stream.discard();
  }

  @Test
  void createDraft_declined_previewsAfterUsualDelay() {
    sendReply(streamText(DraftKind.DECLINED, "a"), "ab");
    assertThat(platform.listCallLog()).containsExactly("send a", "edit ab");
    assertThat(platform.calls.getFirst().timeMillis()).isEqualTo(400);
  }

  @Test
  void createDraft_declinedWithoutEdits_sendsOnlyReply() {
    platform.capabilities.remove(Capability.EDITS);
    sendReply(streamText(DraftKind.DECLINED, "a"), "ab");
    assertThat(platform.listCallLog()).containsExactly("send ab");
  }

  @Test
  void discard_persistentDraft_retriesDeletion() {
    platform.failOnce("deleteDraft", new Failure.Unavailable());
    streamText(DraftKind.PERSISTENT, "a").discard();
    fixture.advanceTime(5000);
    assertThat(platform.listVisibleTexts("a")).isEmpty();
  }

  @Test
  void keep_persistentDraft_removesStatusAndSurvivesRestart() {
    ReplyStream stream = streamText(DraftKind.PERSISTENT, "Let me look.");
    stream.showTool("search");
    fixture.advanceTime(1000);
    stream.keep();
    fixture.advanceTime(0);
    fixture.restart();
    fixture.advanceTime(5000);
    assertThat(platform.listVisibleTexts("a")).containsExactly("Let me look.");
  }

  /** Crashes after the platform has executed call number {@code callCount}, without its result. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void restart_duringAnyCall_leavesNoDraft(int callCount) {
    platform.faultInjector =
        _ -> {
          if (platform.calls.size() == callCount) {
            fixture.commitFails = () -> true;
          }
          return null;
        };
    ReplyStream stream = streamText(DraftKind.PERSISTENT, "a");
    stream.append("b");
    fixture.advanceTime(2000);
    if (callCount == 3) {
      sendReply(stream, "done");
    }
    fixture.commitFails = () -> false;
    fixture.restart();
    fixture.advanceTime(5000);
    assertThat(platform.listVisibleTexts("a"))
        .isEqualTo(callCount == 3 ? List.of("done") : List.of());
  }

  @Test
  void updates_tenStreams_shareAccountRateFairly() {
    platform.draftRate = new Rate(1, Duration.ofSeconds(1));
    List<ReplyStream> streams =
        IntStream.range(0, 10)
            .mapToObj(i -> openStream(DraftKind.PERSISTENT, "c" + i, "a"))
            .toList();
    for (int second = 0; second < 60; second++) {
      fixture.advanceTime(1000);
      streams.forEach(stream -> stream.append("a"));
    }
    assertThat(
            platform.listCalls("draft").stream()
                .collect(groupingBy(FakePlatform.Call::address, counting())))
        .hasSize(10)
        .allSatisfy((_, count) -> assertThat(count).isBetween(6L, 7L));
    streams.forEach(ReplyStream::discard);
  }
}
