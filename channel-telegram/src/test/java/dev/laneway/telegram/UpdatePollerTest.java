package dev.laneway.telegram;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.telegram.BotApiError;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.testkit.Polling;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpdatePollerTest extends TelegramFixture {
  private void deliverText(String text) {
    telegram.deliverMessage(telegram.createMessage(USER_ID, USER_ID, text));
  }

  @Test
  void poll_updateIdsReset_receivesAndConfirms() {
    createChannel(createPollingConfig()).start();
    deliverText("before");
    Polling.waitUntil("confirmation", () -> telegram.getUnconfirmedUpdates().isEmpty());

    telegram.resetUpdateIds(10);
    deliverText("after the reset");

    assertThat(gateway.awaitMessages(2).getLast().text()).isEqualTo("after the reset");
    Polling.waitUntil("confirmation", () -> telegram.getUnconfirmedUpdates().isEmpty());
  }

  @Test
  void poll_backlogExceedsBatchSize_keepsOrder() {
    List<String> texts = IntStream.range(0, 250).mapToObj(i -> "m" + i).toList();
    texts.forEach(this::deliverText);
    createChannel(createPollingConfig()).start();

    assertThat(gateway.awaitMessages(250)).extracting(InboundMessage::text).isEqualTo(texts);
  }

  @Test
  void poll_batchWithSeveralChats_submitsOneWritePerChatConcurrently() {
    deliverText("first");
    deliverText("second");
    telegram.deliverMessage(telegram.createMessage(GROUP_ID, USER_ID, "other chat"));
    gateway.disk().hold();
    createChannel(createPollingConfig()).start();

    Polling.waitUntil("a write for each chat", () -> gateway.disk().offered() == 2);
    Polling.assertRemainsTrue("no second write in a chat", () -> gateway.disk().offered() == 2);
    gateway.disk().release();

    assertThat(gateway.awaitMessages(3))
        .extracting(InboundMessage::text)
        .containsSubsequence("first", "second");
  }

  @Test
  void poll_storageOutage_reportsProblemAndRetriesInOrder() {
    IntStream.range(0, 8).forEach(_ -> gateway.disk().failNext());
    deliverText("first");
    deliverText("second");
    createChannel(createPollingConfig()).start();

    assertThat(gateway.awaitMessages(2))
        .extracting(InboundMessage::text)
        .containsExactly("first", "second");
    assertThat(gateway.health().problems())
        .hasSize(8)
        .allMatch(problem -> problem.fix().contains("database"));
    awaitHealthy();
  }

  @Test
  void poll_updatesThatAlwaysFail_skipsAndConfirmsThem() {
    Inbox inbox = mock(Inbox.class);
    when(inbox.receive(any()))
        .thenAnswer(invocation -> {
          InboundMessage message = invocation.getArgument(0);
          return switch (message.text()) {
            case "unparsable" -> throw new IllegalArgumentException("invalid message");
            case "unstorable" ->
                failedFuture(new ChannelException(new Failure.Rejected(), "invalid message"));
            default -> gateway.inbox().receive(message);
          };
        });
    List.of("unparsable", "unstorable", "valid").forEach(this::deliverText);
    startWithInbox(inbox);

    Polling.waitUntil("confirmation", () -> telegram.getUnconfirmedUpdates().isEmpty());
    assertThat(gateway.inbox().messages())
        .extracting(InboundMessage::text)
        .containsExactly("valid");
    awaitHealthy();
  }

  @Test
  void poll_migrationInBatch_storesPreviousChatFirst() {
    gateway.disk().failNext();
    telegram.deliverMessage(telegram.createMessage(-5, USER_ID, "before"));
    telegram.deliverMessage(
        telegram.createMessage(GROUP_ID, USER_ID, "").put("migrate_from_chat_id", -5));
    telegram.deliverMessage(telegram.createMessage(GROUP_ID, USER_ID, "after"));
    gateway.disk().hold();
    createChannel(createPollingConfig()).start();

    Polling.waitUntil("a retried write", () -> gateway.disk().offered() >= 2);
    assertThat(gateway.inbox().events()).isEmpty();
    gateway.disk().release();

    assertThat(gateway.awaitMessages(2))
        .extracting(InboundMessage::text)
        .containsExactly("before", "after");
  }

  @Test
  void poll_readTimeout_reconnects() {
    telegram.failNext(
        "getUpdates",
        _ -> {
          new CountDownLatch(1).await();
          return FakeResponse.HANG_UP;
        });
    deliverText("waiting");
    createChannel(createPollingConfig(FakeTelegram.TOKEN, telegram.url(), 1)).start();

    assertThat(gateway.awaitMessages(1).getFirst().text()).isEqualTo("waiting");
    assertThat(gateway.health().problems().getFirst().problem()).contains("did not answer");
  }

  @Test
  void poll_conflict_backsOffAndRecovers() {
    IntStream.range(0, 4).forEach(_ -> telegram.failNext("getUpdates", BotApiError.conflict()));
    createChannel(createPollingConfig()).start();
    Polling.waitUntil("a fifth poll", () -> telegram.getCalls("getUpdates").size() == 5);

    assertThat(gateway.health().isAlive()).as("healthy before a long poll completed").isFalse();
    assertThat(gateway.health().problems().getLast().fix()).contains("other process");
    assertThat(gateway.time().sleeps()).hasSize(4).isSorted();
    deliverText("heard");
    gateway.awaitMessages(1);
    awaitHealthy();
  }

  @Test
  void poll_rateLimited_waitsForRetryAfter() {
    telegram.failNext("getUpdates", BotApiError.tooManyRequests(9));
    createChannel(createPollingConfig()).start();
    awaitHealthy();

    assertThat(gateway.time().sleeps()).containsExactly(Duration.ofSeconds(9));
  }

  @ParameterizedTest
  @CsvSource({"1000:revoked, @BotFather", "bot1000:fake-token, 123456:ABC-def"})
  void poll_invalidToken_reportsRemediationAndRetries(String token, String expectedRemediation) {
    createChannel(createPollingConfig(token, telegram.url(), 30)).start();
    awaitProblems(2);

    assertThat(gateway.health().problems().getLast().fix()).contains(expectedRemediation);
    assertThat(gateway.health().problems().toString()).doesNotContain(token);
  }

  @Test
  void poll_staleWebhook_deletesItAndKeepsPendingUpdates() {
    telegram.setWebhook("https://old.example/hook");
    deliverText("waiting");
    createChannel(createPollingConfig()).start();

    assertThat(gateway.awaitMessages(1)).hasSize(1);
    assertThat(gateway.health().problems()).isEmpty();
  }

  @Test
  void start_paddedTokenAndPathPrefix_connects() {
    createChannel(
            createPollingConfig(
                " " + FakeTelegram.TOKEN + "\r\n", URI.create(telegram.url() + "/proxy/"), 30))
        .start();
    awaitHealthy();

    assertThat(gateway.health().problems()).isEmpty();
  }

  @Test
  void start_registersCommands() {
    createChannel(createPollingConfig()).start();

    Polling.waitUntilAsserted(() -> assertThat(telegram.getCalls("setMyCommands")).hasSize(1));
    assertThat(telegram.getCalls("setMyCommands").getFirst().findValuesAsText("command"))
        .containsExactly("stop", "queue");
  }

  @Test
  void start_commandRegistrationFails_stillReceives() {
    telegram.failNext("setMyCommands", BotApiError.tooManyRequests(1000));
    deliverText("hello");
    createChannel(createPollingConfig()).start();

    assertThat(gateway.awaitMessages(1)).hasSize(1);
  }

  private void startWithInbox(Inbox inbox) {
    ChannelContext context = gateway.context();
    channel =
        new TelegramChannel(
            createPollingConfig(),
            new ChannelContext(
                context.account(),
                inbox,
                context.state(),
                context.health(),
                context.endpoints(),
                context.conversations(),
                context.commands(),
                context.time()));
    channel.start();
  }
}
