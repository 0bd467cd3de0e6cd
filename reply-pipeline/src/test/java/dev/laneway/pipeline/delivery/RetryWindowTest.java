package dev.laneway.pipeline.delivery;

import static dev.laneway.pipeline.delivery.OutboxFixture.ACCOUNT;
import static dev.laneway.store.api.OutboxRow.State.PENDING;
import static dev.laneway.store.api.OutboxRow.State.SENT;
import static dev.laneway.store.api.OutboxRow.State.UNCERTAIN;
import static dev.laneway.store.api.OutboxRow.State.UNDELIVERABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.SendHealth;
import dev.laneway.plugin.channel.Failure;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class RetryWindowTest extends OutboxTestBase {
  private static final long MINUTE_MILLIS = 60_000;
  private static final long HOUR_MILLIS = 60 * MINUTE_MILLIS;

  @ParameterizedTest
  @ValueSource(ints = {1, 10, 20, 60})
  void unknownResults_outageWithHealthyReceiving_recoverWithinThirtySeconds(int outageMinutes) {
    platform.deduplicates = true;
    platform.faultInjector = _ -> new Failure.Uncertain();
    fixture.send("a", "one|two");
    fixture.advanceTime(outageMinutes * MINUTE_MILLIS);
    assertThat(fixture.listStates()).containsExactly(UNCERTAIN, PENDING);

    platform.faultInjector = _ -> null;
    fixture.advanceTime(30_000);
    assertThat(fixture.listStates()).containsExactly(SENT, SENT);
  }

  @ParameterizedTest
  @ValueSource(ints = {13, 60, 23 * 60})
  void unknownResults_onlySendsFail_recoverWithinThirtySeconds(int outageMinutes) {
    platform.deduplicates = true;
    platform.faultInjector = call -> call.kind().equals("send") ? new Failure.Uncertain() : null;
    fixture.send("a", "one|two");
    fixture.advanceTime(outageMinutes * MINUTE_MILLIS);
    assertThat(fixture.listStates()).containsExactly(UNCERTAIN, PENDING);

    platform.faultInjector = _ -> null;
    fixture.advanceTime(30_000);
    assertThat(fixture.listStates()).containsExactly(SENT, SENT);
  }

  @Test
  void unknownResults_everySendAccepted_retryTwiceAMinuteUntilExpiry() {
    platform.faultInjector = call -> call.kind().equals("send") ? new Failure.Uncertain() : null;
    fixture.send("a", "one");
    fixture.advanceTime(24 * HOUR_MILLIS - 1);
    assertThat(fixture.listStates()).containsExactly(UNCERTAIN);
    fixture.advanceTime(1);
    assertThat(fixture.listStates()).containsExactly(UNDELIVERABLE);
    // The jitter shortens each delay.
    assertThat(platform.listVisibleTexts("a")).hasSizeBetween(24 * 60 * 2, 24 * 60 * 3);
  }

  @Test
  void unknownResults_sendToOtherChatSucceeds_retryImmediately() {
    platform.faultInjector = call -> call.kind().equals("send") ? new Failure.Uncertain() : null;
    fixture.send("a", "one");
    fixture.advanceTime(5 * HOUR_MILLIS);
    platform.faultInjector = _ -> null;
    fixture.send("b", "two");
    assertThat(fixture.listStates()).containsExactly(SENT, SENT);
  }

  @Test
  void unknownResults_onlyForOneRow_unblockItsChat() {
    platform.faultInjector = call -> call.text().equals("poison") ? new Failure.Uncertain() : null;
    fixture.send("a", "poison|next");
    for (int i = 0; i < 60; i++) {
      fixture.send("b", "other");
      fixture.advanceTime(30_000);
    }
    assertThat(fixture.listStates()).startsWith(UNDELIVERABLE, SENT);
    assertThat(fixture.listRows().getFirst().status().lastError()).contains("may have arrived");
    assertThat(platform.listVisibleTexts("a")).hasSizeLessThan(25).endsWith("next");
  }

  @Test
  void listFailingSends_outage_reportsAccountUntilRecovery() {
    platform.faultInjector = _ -> new Failure.Unavailable();
    fixture.send("a", "one|two");
    assertThat(listFailingSends()).isEmpty();
    fixture.advanceTime(MINUTE_MILLIS);
    assertThat(listFailingSends())
        .containsExactly(
            new SendHealth(ACCOUNT, fixture.listRows().getFirst().createdAt(), "Unavailable", 2));

    platform.faultInjector = _ -> null;
    fixture.advanceTime(MINUTE_MILLIS);
    assertThat(listFailingSends()).isEmpty();
  }

  @Test
  void listFailingSends_everyReplyRejected_reportsAccountUntilSuccess() {
    platform.faultInjector = _ -> new Failure.Rejected();
    List.of("a", "b", "c").forEach(chat -> fixture.send(chat, "one"));
    assertThat(listFailingSends()).extracting(SendHealth::lastError).containsExactly("Rejected");

    platform.faultInjector = _ -> null;
    fixture.send("d", "one");
    assertThat(listFailingSends()).isEmpty();
  }

  @Test
  void discardUnsent_callInFlightFails_isNotRetried() {
    platform.failOnce("send", new Failure.Uncertain());
    fixture.enqueue("a", "one|two");
    discardAll();
    fixture.advanceTime(MINUTE_MILLIS);
    assertThat(platform.listCallLog()).containsExactly("send one");
    assertThat(fixture.listRows())
        .allMatch(row -> row.status().discarded())
        .extracting(row -> row.status().unknownResultCount())
        .containsExactly(1, 0);
  }

  @Test
  void discardUnsent_renderingInFlight_sendsNothing() {
    fixture.runTransaction(transaction ->
        fixture.outbox.send(transaction, OutboxFixture.createTarget("a"), "one|two", List.of()));
    assertThat(platform.charactersRendered).as("characters rendered on the writer thread").isZero();
    discardAll();
    fixture.advanceTime(MINUTE_MILLIS);
    assertThat(platform.calls).isEmpty();
  }

  private void discardAll() {
    fixture.runTransaction(
        transaction -> fixture.outbox.discardUnsent(transaction, "session", _ -> true, "stopped"));
  }

  private List<SendHealth> listFailingSends() {
    return fixture.callInTransaction(fixture.outbox::listFailingSends);
  }
}
