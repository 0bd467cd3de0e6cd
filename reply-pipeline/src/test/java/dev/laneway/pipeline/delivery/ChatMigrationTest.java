package dev.laneway.pipeline.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.account.ChatMigrations;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.Role;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A group chat migrates to a new id while a call to it is in flight. */
final class ChatMigrationTest extends OutboxTestBase {
  private void enqueue(String chatId, String text) {
    MessageSource source =
        new MessageSource(
            OutboxFixture.ACCOUNT,
            Address.of(chatId),
            "asked",
            "fake:1",
            "Ada",
            Role.MEMBER,
            false);
    DeliveryTarget target =
        new DeliveryTarget("session", OutboxFixture.MESSAGE_NUMBER, source, true);
    fixture.runTransaction(fixture.outbox.openStream(target).render(text, List.of())::send);
  }

  @BeforeEach
  void injectMigrationFailure() {
    platform.faultInjector =
        call -> call.address().chat().equals("old") ? new Failure.ChatMoved("new") : null;
  }

  @Test
  void send_toNewId_waitsForRowsOfOldId() {
    enqueue("old", "one");
    fixture.runTransaction(transaction ->
        ChatMigrations.recordMigration(transaction.tables(), OutboxFixture.ACCOUNT, "old", "new"));
    enqueue("new", "two");
    fixture.advanceTime(5000);

    assertThat(platform.listVisibleTexts("new")).containsExactly("one", "two");
  }

  @Test
  void send_afterRecordedMigration_usesNewId() {
    enqueue("old", "one|two");
    platform.faultInjector = _ -> null;
    fixture.runTransaction(transaction ->
        ChatMigrations.recordMigration(transaction.tables(), OutboxFixture.ACCOUNT, "old", "new"));
    fixture.advanceTime(5000);

    assertThat(platform.listVisibleTexts("new")).containsExactly("two");
  }

  @Test
  void crash_inFlightRowBehindMigratedRows_isUncertain() {
    enqueue("old", "one");
    enqueue("new", "two");
    fixture.pendingCalls.remove().run();
    fixture.runLoopUntilIdle();
    fixture.pendingCalls.remove().run();

    fixture.restart();
    fixture.advanceTime(5000);

    assertThat(platform.listCalls("send")).filteredOn(call -> call.text().equals("two")).hasSize(2);
    assertThat(fixture.listRows().getLast().status().unknownResultCount()).isPositive();
  }
}
