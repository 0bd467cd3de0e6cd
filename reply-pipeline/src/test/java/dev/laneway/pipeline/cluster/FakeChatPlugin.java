package dev.laneway.pipeline.cluster;

import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Outlet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A platform shared by all nodes. As on a real platform, sends fail on a closed channel. */
final class FakeChatPlugin implements ChannelPlugin<FakeChatPlugin.Config> {
  record Config() {}

  final List<Envelope> sent = new ArrayList<>();
  int callsOnClosedChannels;
  Failure failure;
  Runnable duringNextSend = () -> {};
  Inbox latestInbox;

  @Override
  public String id() {
    return ManuallySteppedNode.ACCOUNT.channel();
  }

  @Override
  public Class<Config> configType() {
    return Config.class;
  }

  @Override
  public Channel create(Config config, ChannelContext context) {
    latestInbox = context.inbox();
    return new FakeChannel();
  }

  private final class FakeChannel implements Channel, Outlet {
    private boolean closed;

    @Override
    public void start() {}

    @Override
    public void close() {
      closed = true;
    }

    @Override
    public Optional<Outlet> outlet() {
      return Optional.of(this);
    }

    @Override
    public Capabilities capabilities() {
      return new Capabilities(Set.of(), 4000, 0, Duration.ofSeconds(4));
    }

    @Override
    public List<Chunk> render(String markdown, int limit) {
      return List.of(Chunk.ofPlain(markdown));
    }

    @Override
    public String send(Envelope envelope, Chunk chunk) throws ChannelException {
      if (closed) {
        callsOnClosedChannels++;
        throw new ChannelException(new Failure.Uncertain(), "the channel was closed");
      }
      if (failure != null) {
        throw new ChannelException(failure, "not now");
      }
      sent.add(envelope);
      Runnable action = duringNextSend;
      duringNextSend = () -> {};
      action.run();
      return "sent" + sent.size();
    }
  }

  @Override
  public boolean needsAllSessions() {
    return true;
  }
}
