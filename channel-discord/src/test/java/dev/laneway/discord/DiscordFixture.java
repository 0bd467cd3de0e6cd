package dev.laneway.discord;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.Json;
import dev.laneway.fakes.discord.FakeDiscord;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.config.Secret;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.RecordingContext;
import java.util.List;

/** Connects a channel to a fake Discord and a recording gateway context. */
final class DiscordFixture implements AutoCloseable {
  static final String USER_ID = "100000000000000001";
  static final String MENTION = "<@" + FakeDiscord.BOT + "> ";

  final FakeDiscord discord = new FakeDiscord();
  final RecordingContext gateway = RecordingContext.create();
  final String privateChatId = discord.openPrivateChat(USER_ID);
  Channel channel = createChannel();

  static DiscordConfig createConfig(FakeDiscord discord) {
    return new DiscordConfig(
        new Secret(FakeDiscord.TOKEN), discord.getApiRoot(), null, true, false, true);
  }

  /** Starts the channel and waits until it has processed {@code GUILD_CREATE}. */
  void connect() {
    channel.start();
    Polling.waitUntil("a session", discord.getGateway()::hasLiveSession);
    awaitPendingEvents();
  }

  /**
   * Waits until all dispatched events are processed. The marker is a delete event, which advances
   * no cursor.
   */
  void awaitPendingEvents() {
    int initialEventCount = gateway.inbox().events().size();
    discord
        .getGateway()
        .dispatchEvent("MESSAGE_DELETE", Json.createObject().put("channel_id", "1").put("id", "1"));
    Polling.waitUntil("the marker", () -> gateway.inbox().events().size() > initialEventCount);
  }

  /** Closes the channel and creates an unstarted one with the same stored state. */
  void recreateChannel() {
    channel.close();
    discord.getGateway().invalidateSessions();
    channel = createChannel();
  }

  Outlet getOutlet() {
    return channel.outlet().orElseThrow();
  }

  List<String> awaitTexts(int count) {
    return gateway.awaitMessages(count).stream().map(InboundMessage::text).toList();
  }

  private Channel createChannel() {
    return new DiscordPlugin().create(createConfig(discord), gateway.context());
  }

  @Override
  public void close() {
    channel.close();
    discord.close();
    assertThat(discord.violations()).isEmpty();
  }
}
