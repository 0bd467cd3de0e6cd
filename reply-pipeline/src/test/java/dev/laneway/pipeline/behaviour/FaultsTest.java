package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.delivery.Outbox;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.store.model.DeliveryTarget;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

final class FaultsTest extends PipelineFixture {
  private static final String GROUP_SESSION = "agent:main:chat:channel:room";

  @Test
  void recovery_requeuedAndInterruptedMessages_enterHistoryOncePerTurn() {
    receiveInGroup(ANN, "A");
    receiveInGroup(BOB, "/queue collect B");
    receiveInGroup(BOB, "S");
    consumeSteers();
    receiveInGroup(ANN, "/queue interrupt I");
    endAbortedRuns();
    assertThat(listPrompts()).containsExactly("A", "I");

    restart();

    assertThat(readHistory(GROUP_SESSION)).containsExactly("user A", "user S", "user I", "user S");
  }

  @Test
  void rateLimit_rolledBackMessages_areNotCounted() {
    diskFull = true;
    for (int i = 0; i < 2 * limits.messagesPerMinute(); i++) {
      postMessage(createDirectMessage(ANN, "A"));
      runUntilIdle();
    }
    diskFull = false;

    assertThat(receiveMessage(createDirectMessage(ANN, "A"))).isInstanceOf(Receipt.Recorded.class);
  }

  @Test
  void linkageError_failsTransactionButNotLoop() {
    CompletableFuture<Void> failedTask =
        pipeline.loop.run(_ -> {
          throw new NoClassDefFoundError("com/example/Sdk");
        });
    runUntilIdle();
    receiveFromAnn("A");

    assertThat(failedTask).isCompletedExceptionally();
    assertThat(listPrompts()).containsExactly("A");
  }

  @Test
  void chatMigration_keepsReplyOrder() {
    receiveMessage(createGroupMessage(ANN, "A", true, "old"));
    awaitResult(platform.inbox.chatMoved("old", "new"));
    receiveMessage(createGroupMessage(ANN, "/queue followup B", true, "new"));
    DeliveryTarget first = DeliveryTarget.of(findMessage("A"));
    DeliveryTarget second = DeliveryTarget.of(findMessage("/queue followup B"));
    Outbox outbox = pipeline.outbox;

    awaitResult(
        pipeline.loop.run(transaction -> {
          // Reads the new chat's head row before the rows migrate, as a send result there
          // would.
          outbox.onChatMigrated(transaction, ACCOUNT, "new");
          outbox.send(transaction, first, "first", List.of());
          outbox.send(transaction, second, "second", List.of());
        }));

    assertThat(listSentTexts()).containsExactly("first", "second");
  }
}
