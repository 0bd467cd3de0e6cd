package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.LimitsConfig;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.store.api.RejectionLog;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class InboundLimitsTest extends PipelineFixture {
  private static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");

  private void setLimits(int waitingMessages, int messagesPerMinute) {
    limits =
        new LimitsConfig(5000, 20, 100, waitingMessages, messagesPerMinute, 0, 10, 1, 200_000, 100);
    reconfigure();
  }

  /** Receives {@code messageCount} messages in one batch, and returns how many were admitted. */
  private long countAdmitted(int messageCount, IntFunction<Instant> getSentAt) {
    List<CompletableFuture<Receipt>> receipts =
        IntStream.range(0, messageCount)
            .mapToObj(index ->
                postMessage(
                    createDirectMessage(ANN, "m" + index).withSentAt(getSentAt.apply(index))))
            .toList();
    runUntilIdle();
    return receipts.stream()
        .filter(receipt ->
            receipt.resultNow() instanceof Receipt.Recorded(var status)
                && status.outcome() != Outcome.REFUSED)
        .count();
  }

  @Test
  void rateLimit_slowBacklogInAnyOrder_admitsAll() {
    assertThat(countAdmitted(100, index -> NOW.minusSeconds(60L * (1 + index * 37 % 100))))
        .isEqualTo(100);
  }

  @Test
  void rateLimit_burstDuringDowntime_isLimited() {
    assertThat(countAdmitted(100, index -> NOW.minusSeconds(600 - index / 10))).isEqualTo(60);
  }

  @Test
  void rateLimit_missingOrFutureTimestamps_usesArrivalTime() {
    assertThat(countAdmitted(100, index -> index % 2 == 0 ? null : NOW.plusSeconds(60L * index)))
        .isEqualTo(60);
  }

  @Test
  void rateLimit_backdatedTimestamps_admitsOneHourOfMessages() {
    setLimits(1000, 1);
    assertThat(countAdmitted(100, index -> NOW.minusSeconds(120L * (index + 1)))).isEqualTo(61);
  }

  @Test
  void rateLimit_pasteAndAlbum_countOnceEach() {
    setLimits(1000, 2);
    String fragment = "x".repeat(RecordingChannel.PASTE_LIMIT);
    receiveFromAnn("1" + fragment, "2" + fragment, "end");
    for (String id : List.of("a", "b", "c")) {
      receiveMessage(
          new InboundMessage(
              id,
              Address.of("ann"),
              new Conversation.Direct(null),
              ANN,
              id,
              true,
              null,
              List.of(),
              "album"));
    }
    receiveFromAnn("excess");

    assertThat(getStates("1" + fragment, "2" + fragment, "end", "a", "b", "c"))
        .doesNotContain("refused");
    assertThat(getStates("excess")).containsExactly("refused");
  }

  @Test
  void rateLimit_flood_boundsStoredRefusalsAndNotices() {
    setLimits(1000, 1);
    assertThat(countAdmitted(320, _ -> null)).isEqualTo(1);

    assertThat(getStates("m1", "m300")).containsOnly("refused");
    assertThat(
            store.<List<RejectionLog.Rejection>>read(tables -> tables.rejections().listLatest(100)))
        .hasSize(19);
    assertThat(listSentTexts()).hasSize(1);
  }

  @Test
  void attachmentQuota_exceeded_refusesOnlyThatSendersFiles() {
    setLimits(1000, 0);
    uploadFile(ANN, "first");
    restart();
    uploadFile(ANN, "second");
    uploadFile(BOB, "other");
    uploadFile(OWNER, "owner1");
    uploadFile(OWNER, "owner2");

    assertThat(findMessage("second").content().files()).isEmpty();
    assertThat(findMessage("second").state().outcome().detail())
        .contains("limits.attachmentStorageMb");
    assertThat(getStates("second")).containsExactly("refused");
    assertThat(getLastSentText()).contains("1 MB");
    assertThat(List.of("first", "other", "owner1", "owner2"))
        .allMatch(id -> findMessage(id).content().files().size() == 1);
  }

  private void uploadFile(Sender sender, String id) {
    var file =
        new FileData("notes", "text/plain", "x".repeat(600_000).getBytes(StandardCharsets.UTF_8));
    receiveMessage(
        new InboundMessage(
            id,
            Address.of(sender.id()),
            new Conversation.Direct(null),
            sender,
            "read this",
            true,
            null,
            List.of(new Attachment.Inline(file)),
            null));
  }

  @Test
  void backlogLimit_filledByOneSender_reservesCapacityForOthers() {
    setLimits(10, 0);
    IntStream.range(0, 12).forEach(index -> receiveFromAnn("m" + index));

    assertThat(getStates("m9", "m10", "m11")).containsOnly("refused");
    assertThat(listSentTexts()).hasSize(1);
    assertThat(receiveMessage(createDirectMessage(BOB, "B"))).isInstanceOf(Receipt.Recorded.class);
  }

  @Test
  void backlogLimit_filledByOthers_defersUntilCapacityIsAvailable() {
    setLimits(1, 1);
    receiveFromAnn("A");
    CompletableFuture<Receipt> deferred = postMessage(createDirectMessage(BOB, "B"));
    runUntilIdle();
    assertThat(deferred.exceptionNow())
        .isInstanceOfSatisfying(
            ChannelException.class,
            e -> assertThat(e.failure()).isEqualTo(new Failure.Unavailable()));

    commitAnswer("re A");
    assertThat(receiveMessage(createDirectMessage(BOB, "B"))).isInstanceOf(Receipt.Recorded.class);
  }
}
