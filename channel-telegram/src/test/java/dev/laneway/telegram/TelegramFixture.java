package dev.laneway.telegram;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.config.Secret;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.RecordingContext;
import java.net.URI;
import org.junit.jupiter.api.AfterEach;

/** Connects a channel to a fake Telegram and a recording gateway context. */
abstract class TelegramFixture {
  static final long USER_ID = 7;
  static final long GROUP_ID = -1001234567890L;

  final FakeTelegram telegram = new FakeTelegram();
  final RecordingContext gateway = RecordingContext.create();
  Channel channel;

  static TelegramConfig createPollingConfig(String token, URI apiRoot, int pollTimeoutSeconds) {
    return new TelegramConfig(
        new Secret(token), apiRoot, pollTimeoutSeconds, null, null, null, 300, false);
  }

  TelegramConfig createPollingConfig() {
    return createPollingConfig(FakeTelegram.TOKEN, telegram.url(), 30);
  }

  Channel createChannel(TelegramConfig config) {
    channel = new TelegramPlugin().create(config, gateway.context());
    return channel;
  }

  void awaitHealthy() {
    Polling.waitUntil("a healthy channel", gateway.health()::isAlive);
  }

  void awaitProblems(int count) {
    Polling.waitUntil("reported problems", () -> gateway.health().problems().size() >= count);
  }

  @AfterEach
  void tearDown() {
    if (channel != null) {
      channel.close();
    }
    telegram.close();
    assertThat(telegram.violations()).isEmpty();
  }
}
