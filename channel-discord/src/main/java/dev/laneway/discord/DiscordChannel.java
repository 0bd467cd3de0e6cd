package dev.laneway.discord;

import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.ThreadHistory;
import dev.laneway.plugin.channel.ThreadOpener;
import java.util.Optional;

/** The channel of one Discord bot. */
final class DiscordChannel implements Channel {
  private final DiscordRestClient rest;
  private final DiscordSender sender;
  private final DiscordGatewayConnection connection;
  private final DiscordShards shards;
  private final boolean autoThread;

  DiscordChannel(DiscordConfig config, ChannelContext context) {
    rest = new DiscordRestClient(config, context.network(), context.time());
    var interactions = new DiscordInteractions(rest, context.time().steady());
    sender = new DiscordSender(rest, interactions);
    connection = new DiscordGatewayConnection(config, context, rest, interactions);
    shards = new DiscordShards(context, connection);
    autoThread = config.autoThread();
  }

  @Override
  public void start() {
    shards.growTo(1);
  }

  @Override
  public Optional<Outlet> outlet() {
    return Optional.of(sender);
  }

  @Override
  public byte[] download(Attachment.Remote attachment, long maxBytes)
      throws ChannelException, InterruptedException {
    return rest.downloadAttachment(attachment.locator(), maxBytes);
  }

  @Override
  public boolean hasThreadHistory() {
    return true;
  }

  @Override
  public ThreadHistory fetchThread(InboundMessage message, int limit)
      throws ChannelException, InterruptedException {
    return connection.fetchThread(message, limit);
  }

  @Override
  public Optional<ThreadOpener> threadOpener() {
    return autoThread ? Optional.of(new DiscordThreadOpener(rest)) : Optional.empty();
  }

  @Override
  public void close() {
    shards.close();
    connection.close();
    rest.close();
  }
}
