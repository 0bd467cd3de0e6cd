package dev.laneway.discord;

import static dev.laneway.discord.DiscordFixture.USER_ID;
import static dev.laneway.fakes.discord.FakeDiscord.CHANNEL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.discord.FakeDiscord;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.testkit.Polling;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

final class DiscordBackfillTest {
  private static final String HISTORY_ROUTE = "GET channels/#/messages";

  private final DiscordFixture fixture = new DiscordFixture();
  private final FakeDiscord discord = fixture.discord;

  @AfterEach
  void tearDown() {
    fixture.close();
  }

  @Test
  void backfill_messagesBeforeFirstStart_areIgnored() {
    discord.postMessage(CHANNEL, USER_ID, "long ago");
    fixture.connect();
    fixture.recreateChannel();
    discord.postMessage(CHANNEL, USER_ID, "while down");

    fixture.connect();

    assertThat(fixture.awaitTexts(1)).containsExactly("while down");
  }

  @Test
  void channelDelete_removesCursor() {
    fixture.connect();
    String id = discord.postMessage(CHANNEL, USER_ID, "hello");
    Polling.waitUntil(
        "the cursor", () -> fixture.gateway.state().withPrefix("cursor/").containsValue(id));

    discord.deleteChannel(CHANNEL);

    Polling.waitUntil("no cursor", () -> fixture.gateway.state().withPrefix("cursor/").isEmpty());
  }

  @Test
  void resume_accepted_fetchesNoHistory() {
    fixture.connect();
    discord.getGateway().closeSockets();
    discord.postMessage(fixture.privateChatId, USER_ID, "in the gap");

    assertThat(fixture.awaitTexts(1)).containsExactly("in the gap");
    assertThat(discord.getGateway().getIdentifyCount()).isOne();
    assertThat(discord.getCallCount(HISTORY_ROUTE)).isZero();
  }

  @Test
  void resume_rejected_backfillsOnceInOrder() {
    fixture.connect();
    var historyRequested = new CountDownLatch(1);
    var responseReleased = new CountDownLatch(1);
    discord.failNext(
        HISTORY_ROUTE,
        call -> {
          FakeResponse history = call.get();
          historyRequested.countDown();
          responseReleased.await();
          return history;
        });
    discord.getGateway().invalidateSessions();
    List.of("1", "2", "3").forEach(text -> discord.postMessage(CHANNEL, USER_ID, text));
    Polling.waitUntil("a history request", () -> historyRequested.getCount() == 0);
    discord.postMessage(CHANNEL, USER_ID, "4");
    discord.postMessage(fixture.privateChatId, USER_ID, "another chat");
    fixture.awaitTexts(1);

    responseReleased.countDown();

    assertThat(fixture.awaitTexts(5)).containsExactly("another chat", "1", "2", "3", "4");
    discord.getGateway().invalidateSessions();
    Polling.waitUntil(
        "a history request for the private chat", () -> discord.getCallCount(HISTORY_ROUTE) == 2);
    fixture.awaitPendingEvents();
    assertThat(fixture.gateway.disk().offered()).isEqualTo(5);
  }

  @Test
  void backfill_afterRestart_includesPrivateChatsThreadsAndRoles() {
    discord.addThread("55", CHANNEL);
    fixture.connect();
    discord.postMessage(fixture.privateChatId, USER_ID, "hello");
    discord.postMessage("55", USER_ID, "hello");
    fixture.awaitTexts(2);
    fixture.recreateChannel();
    discord.grantRoles(USER_ID, "7");
    discord.postMessage(fixture.privateChatId, USER_ID, "private");
    discord.postMessage("55", USER_ID, "archived");
    discord.archiveThread("55");
    discord.addThread("56", CHANNEL);
    discord.postMessage("56", USER_ID, "new");

    fixture.connect();

    assertThat(fixture.awaitTexts(5).subList(2, 5))
        .containsExactlyInAnyOrder("private", "archived", "new");
    assertThat(fixture.gateway.inbox().messages())
        .filteredOn(message -> message.text().equals("archived"))
        .singleElement()
        .satisfies(message -> {
          assertThat(message.sender().roles()).containsExactly("7");
          assertThat(((Conversation.Room) message.conversation()).id()).isEqualTo(CHANNEL);
        });
  }

  @Test
  void receive_failedCommit_keepsOrder() {
    fixture.connect();
    fixture.gateway.disk().failNext();
    fixture.gateway.disk().failNext();
    discord.postMessage(fixture.privateChatId, USER_ID, "1");
    discord.postMessage(fixture.privateChatId, USER_ID, "2");

    assertThat(fixture.awaitTexts(2)).containsExactly("1", "2");
  }

  @Test
  void receive_uncommittedMessage_doesNotAdvanceCursor() {
    fixture.connect();
    String storedId = discord.postMessage(fixture.privateChatId, USER_ID, "stored");
    fixture.awaitTexts(1);
    fixture.gateway.disk().hold();
    discord.postMessage(fixture.privateChatId, USER_ID, "unstored");
    Polling.waitUntil("a write attempt", () -> fixture.gateway.disk().offered() == 2);

    fixture.recreateChannel();

    assertThat(fixture.gateway.state().withPrefix("cursor/").values()).containsExactly(storedId);
  }

  @Test
  void receive_firstPrivateMessage_createsCursorBeforeCommit() {
    fixture.connect();
    fixture.gateway.disk().hold();
    long id = Long.parseLong(discord.postMessage(fixture.privateChatId, USER_ID, "first"));
    Polling.waitUntil("a write attempt", () -> fixture.gateway.disk().offered() == 1);

    assertThat(fixture.gateway.state().withPrefix("cursor/").values())
        .containsExactly("" + (id - 1));
  }

  @Test
  void backfill_historyFails_receivesLiveMessagesAndKeepsCursor() {
    fixture.connect();
    fixture.recreateChannel();
    discord.postMessage(CHANNEL, USER_ID, "missed");
    discord.failNext(HISTORY_ROUTE, FakeDiscord.rateLimit(Duration.ofDays(1), false));
    fixture.connect();
    discord.postMessage(CHANNEL, USER_ID, "live");
    assertThat(fixture.awaitTexts(1)).containsExactly("live");
    fixture.recreateChannel();
    discord.failNext(HISTORY_ROUTE, FakeDiscord.error(502, 0, "Bad Gateway"));

    fixture.connect();

    assertThat(fixture.awaitTexts(2)).containsExactly("live", "missed");
  }

  @Test
  void backfill_gapExceedsLimit_keepsLatestMessages() {
    fixture.connect();
    fixture.recreateChannel();
    IntStream.rangeClosed(1, 1050)
        .forEach(number -> discord.postMessage(CHANNEL, USER_ID, "" + number));

    fixture.connect();

    assertThat(fixture.awaitTexts(1000))
        .isEqualTo(IntStream.rangeClosed(51, 1050).mapToObj(Integer::toString).toList());
  }

  @Test
  void backfill_previouslyHiddenChannel_skipsOldMessages() {
    discord.setChannelHidden(CHANNEL, true);
    fixture.connect();
    fixture.recreateChannel();
    String hiddenMessageId = discord.postMessage(CHANNEL, USER_ID, "not for the bot");
    fixture.connect();
    Polling.waitUntil(
        "the cursor advances",
        () -> fixture.gateway.state().withPrefix("cursor/").containsValue(hiddenMessageId));
    fixture.recreateChannel();
    discord.setChannelHidden(CHANNEL, false);
    discord.postMessage(CHANNEL, USER_ID, "welcome");

    fixture.connect();

    assertThat(fixture.awaitTexts(1)).containsExactly("welcome");
  }

  @Test
  void backfill_obfuscatedChannel_advancesCursorPastHiddenMessages() {
    discord.obfuscateChannel(CHANNEL);
    long hiddenMessageId = Long.parseLong(discord.postMessage(CHANNEL, USER_ID, "not for the bot"));

    fixture.connect();

    Polling.waitUntilAsserted(() ->
        assertThat(fixture.gateway.state().withPrefix("cursor/").values())
            .anyMatch(cursor -> Long.parseLong(cursor) >= hiddenMessageId));
    assertThat(fixture.gateway.inbox().messages()).isEmpty();
  }

  @Test
  void backfill_unlistedGuild_fetchesNoHistory() {
    fixture.gateway.inbox().unlistGroup(FakeDiscord.GUILD);
    fixture.connect();
    fixture.recreateChannel();
    discord.postMessage(FakeDiscord.CHANNEL, USER_ID, "missed");
    fixture.connect();
    discord.postMessage(FakeDiscord.CHANNEL, USER_ID, "live");

    assertThat(fixture.awaitTexts(1)).containsExactly("live");
    assertThat(discord.getCallCount("GET channels/#/messages")).isZero();
  }
}
