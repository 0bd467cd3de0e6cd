package dev.laneway.discord;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.discord.FakeDiscord;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.config.Secret;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.RecordedHealth;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class DiscordConnectionTest {
  private final DiscordFixture fixture = new DiscordFixture();
  private final FakeDiscord discord = fixture.discord;
  private final RecordedHealth health = fixture.gateway.health();

  @AfterEach
  void tearDown() {
    fixture.close();
  }

  @Test
  void connect_invalidToken_reportsRemediationWithoutIdentify() {
    discord.setTokenValid(false);
    fixture.channel.start();

    Polling.waitUntil("three attempts", () -> health.problems().size() >= 3);
    assertThat(health.problems().getFirst().fix()).contains("DISCORD_BOT_TOKEN");
    assertThat(discord.getGateway().getIdentifyCount()).isZero();

    discord.setTokenValid(true);
    Polling.waitUntil("recovery", health::isAlive);
  }

  @Test
  void connect_disabledIntent_identifiesOnceAndReceivesMentions() {
    discord.setContentIntentEnabled(false);
    fixture.connect();
    discord.postMessage(FakeDiscord.CHANNEL, DiscordFixture.USER_ID, "withheld");
    discord.postMessage(FakeDiscord.CHANNEL, DiscordFixture.USER_ID, DiscordFixture.MENTION + "hi");

    assertThat(fixture.awaitTexts(1)).containsExactly("hi");
    assertThat(health.problems()).isEmpty();
    assertThat(discord.getGateway().getIdentifyCount()).isOne();
  }

  @Test
  void connect_readyThatJdaCannotParse_isHealthyAndReceives() {
    discord.getGateway().omitUndocumentedFields();
    fixture.connect();
    discord.postMessage(FakeDiscord.CHANNEL, DiscordFixture.USER_ID, "hi");

    assertThat(fixture.awaitTexts(1)).containsExactly("hi");
    assertThat(health.isAlive()).isTrue();
    Polling.waitUntil("the commands", () -> !discord.getRegisteredCommands().isEmpty());
  }

  @Test
  void connect_twoShardsRequired_receivesGuildAndPrivateMessages() {
    discord.getGateway().setRequiredShardCount(2);
    fixture.channel.start();
    Polling.waitUntilAsserted(
        () -> assertThat(discord.getGateway().listShards()).containsExactly("0/2", "1/2"));

    discord.postMessage(FakeDiscord.CHANNEL, DiscordFixture.USER_ID, "guild");
    discord.postMessage(fixture.privateChatId, DiscordFixture.USER_ID, "private");

    assertThat(fixture.awaitTexts(2)).containsExactlyInAnyOrder("guild", "private");
    assertThat(discord.getGateway().getIdentifyCount()).isEqualTo(2);
  }

  @Test
  void connect_shardingRequiredLater_reshards() {
    fixture.connect();
    discord.getGateway().setRequiredShardCount(3);
    discord.getGateway().invalidateSessions();

    Polling.waitUntilAsserted(
        () -> assertThat(discord.getGateway().listShards()).containsExactly("0/3", "1/3", "2/3"));
    Polling.waitUntil("health", health::isAlive);
  }

  @Test
  void connect_intentRejectedDespiteFlags_reconnectsWithoutIt() {
    discord.setContentIntentEnabled(false);
    discord.failNext(
        "GET oauth2/applications/@me", _ -> FakeResponse.ofJson(200, Map.of("flags", 1 << 19)));
    fixture.channel.start();

    Polling.waitUntil("a session", discord.getGateway()::hasLiveSession);
    assertThat(health.problems()).allMatch(problem -> problem.fix().contains("Message Content"));
    assertThat(discord.getGateway().getIdentifyCount()).isEqualTo(2);
    discord.postMessage(fixture.privateChatId, DiscordFixture.USER_ID, "hi");
    assertThat(fixture.awaitTexts(1)).containsExactly("hi");
  }

  @ParameterizedTest
  @CsvSource({"4004, Reset the token", "4011, update Laneway", "4013, update Laneway"})
  void connect_fatalCloseCode_reportsRemediationAndWaitsTenMinutes(
      int code, String expectedRemediation) {
    discord.getGateway().setIdentifyCloseCode(code);
    fixture.channel.start();

    Polling.waitUntil(
        "a long wait", () -> fixture.gateway.time().sleeps().contains(Duration.ofMinutes(10)));
    assertThat(health.problems().getFirst().problem()).contains("" + code);
    assertThat(health.problems().getFirst().fix()).contains(expectedRemediation);
    assertThat(discord.getGateway().getIdentifyCount()).isOne();
  }

  @Test
  void connect_identifyQuotaExhausted_waitsForReset() {
    discord.setIdentifyQuota(5);
    fixture.channel.start();

    Polling.waitUntil(
        "a wait for the reset",
        () -> fixture.gateway.time().sleeps().contains(Duration.ofHours(4)));
    assertThat(discord.getGateway().getIdentifyCount()).isZero();
  }

  @Test
  void heartbeat_unacknowledged_reconnects() {
    discord.getGateway().setHeartbeatInterval(Duration.ofMillis(150));
    fixture.connect();
    assertThat(health.isAlive()).isTrue();
    assertThat(health.problems()).isEmpty();

    discord.getGateway().setHeartbeatAckEnabled(false);
    Polling.waitUntil("a problem", () -> !health.problems().isEmpty());
    discord.getGateway().setHeartbeatAckEnabled(true);

    discord.postMessage(fixture.privateChatId, DiscordFixture.USER_ID, "still there?");
    assertThat(fixture.awaitTexts(1)).containsExactly("still there?");
    Polling.waitUntil(
        "one healthy socket",
        () -> health.isAlive() && discord.getGateway().getOpenSocketCount() == 1);
  }

  @Test
  void connect_gatewayUrlConfigured_overridesApiValue() {
    try (var otherDiscord = new FakeDiscord();
        Channel channel =
            new DiscordPlugin()
                .create(
                    new DiscordConfig(
                        new Secret(FakeDiscord.TOKEN),
                        discord.getApiRoot(),
                        otherDiscord.getGateway().getUrl(),
                        false,
                        false,
                        true),
                    fixture.gateway.context())) {
      channel.start();

      Polling.waitUntil(
          "a session on the configured gateway", otherDiscord.getGateway()::hasLiveSession);
      assertThat(discord.getGateway().getIdentifyCount()).isZero();
    }
  }

  @Test
  void resume_repeatedFailures_endsSessionOnlyAfterThreeMinutes() {
    var now = new AtomicReference<>(Instant.EPOCH);
    var listener =
        new DiscordSessionListener(
            discord.getGateway().getUrl().toString(), health, now::get, () -> {});
    for (int seconds = 0; seconds <= 180; seconds += 20) {
      now.set(Instant.ofEpochSecond(seconds));
      listener.handleResumeAttempt();
    }
    assertThat(listener.hasEnded()).isFalse();

    now.set(Instant.ofEpochSecond(181));
    listener.handleResumeAttempt();
    assertThat(listener.hasEnded()).isTrue();
  }

  @Test
  void receive_timestamp_setsSentAt() {
    fixture.connect();
    discord.postMessage(
        fixture.privateChatId,
        DiscordFixture.USER_ID,
        "hi",
        message -> message.put("timestamp", "2017-07-11T17:27:07.299000+00:00"));

    assertThat(fixture.gateway.awaitMessages(1).getFirst().sentAt())
        .isEqualTo("2017-07-11T17:27:07.299Z");
  }

  @Test
  void send_afterGlobalRateLimit_makesNoCallInOtherChat() {
    discord.failNextSend(FakeDiscord.rateLimit(Duration.ofMinutes(10), true));
    for (String chat : List.of(FakeDiscord.CHANNEL, fixture.privateChatId)) {
      assertThatThrownBy(() ->
              fixture
                  .getOutlet()
                  .send(new Envelope(Address.of(chat), null, "k", false), Chunk.ofPlain("a")))
          .isInstanceOf(ChannelException.class);
    }

    assertThat(discord.getCallCount("POST channels/#/messages")).isOne();
  }
}
