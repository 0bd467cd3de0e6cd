package dev.laneway.bot;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.config.EmptyConfig;
import java.time.Duration;
import java.util.List;

/**
 * An in-memory channel for the unit tests of a bot. Its messages pass through the real queue and
 * store. Thread-safe.
 *
 * {@snippet :
 * var channel = new TestChannel();
 * try (var _ = Laneway.builder().stateDirectory(directory).channel(channel).agent(agent).start()) {
 *   assertEquals("You said: hi", channel.getDirectChat("ada").ask("hi"));
 * }
 * }
 */
public final class TestChannel {
  /** The channel's id, so the sender {@code ada} is {@code test:ada}. */
  public static final String ID = "test";

  private final TestPlatform platform;

  /** Creates a channel whose {@code await} methods time out after 10 s. */
  public TestChannel() {
    this(Duration.ofSeconds(10));
  }

  public TestChannel(Duration timeout) {
    platform = new TestPlatform(timeout);
  }

  /** Returns the private chat of {@code sender} with the bot. */
  public TestChat getDirectChat(String sender) {
    return new TestChat(
        platform,
        Address.of("direct-" + sender),
        new Conversation.Direct(null),
        Sender.person(sender, sender));
  }

  /** Returns the group chat {@code group}, in which {@code sender} writes. */
  public TestChat getGroupChat(String group, String sender) {
    return new TestChat(
        platform,
        Address.of(group),
        new Conversation.Room("group", group, null, List.of(group)),
        Sender.person(sender, sender));
  }

  ChannelPlugin<EmptyConfig> createPlugin() {
    return platform;
  }
}
