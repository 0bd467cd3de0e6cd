package dev.laneway.testkit;

import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.CommandInfo;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.session.Conversations;
import java.lang.reflect.Proxy;
import java.util.List;

/**
 * In-memory gateway services, for testing a channel's wire format without the pipeline.
 *
 * @param disk the fault-injecting decorator of {@code inbox} that the channel receives
 */
public record RecordingContext(
    RecordingInbox inbox,
    FaultyInbox disk,
    MemoryState state,
    RecordedHealth health,
    Routes routes,
    FastTime time) {
  private static final int CLOCK_SPEED_FACTOR = 100;
  private static final List<CommandInfo> COMMANDS =
      List.of(
          new CommandInfo("stop", "", "Stop the answer"),
          new CommandInfo("queue", "[mode]", "Show or set the queue mode"));

  public static RecordingContext create() {
    RecordingInbox inbox = new RecordingInbox();
    return new RecordingContext(
        inbox,
        new FaultyInbox(inbox),
        new MemoryState(),
        new RecordedHealth(),
        new Routes(),
        new FastTime(CLOCK_SPEED_FACTOR));
  }

  /**
   * Returns the context for creating the channel. Its commands are {@code /stop} and {@code
   * /queue}.
   */
  public ChannelContext context() {
    return createContext(NetworkSettings.DEFAULT);
  }

  /** Returns {@link #context()} with the proxy and certificate authorities of {@code network}. */
  public ChannelContext createContext(NetworkSettings network) {
    return new ChannelContext(
        "default",
        disk,
        state,
        health,
        routes,
        createUnsupportedConversations(),
        COMMANDS,
        time,
        network);
  }

  /** Waits for at least {@code count} distinct messages and returns all received messages. */
  public List<InboundMessage> awaitMessages(int count) {
    Polling.waitUntil(count + " messages in the inbox", () -> inbox.messages().size() >= count);
    return inbox.messages();
  }

  private static Conversations createUnsupportedConversations() {
    return (Conversations)
        Proxy.newProxyInstance(
            Conversations.class.getClassLoader(),
            new Class<?>[] {Conversations.class},
            (_, method, _) -> {
              throw new UnsupportedOperationException(
                  method.getName() + " needs the real pipeline");
            });
  }
}
