package dev.laneway.pipeline.account;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.ThreadHistory;
import dev.laneway.plugin.channel.ThreadOpener;
import java.time.Duration;
import java.util.Optional;

/** A plugin's channel whose outlet is read once, so that {@link #outlet} runs no plugin code. */
public record CachedOutletChannel(
    Channel delegate,
    Optional<Outlet> outlet,
    boolean hasThreadHistory,
    Optional<ThreadOpener> threadOpener)
    implements Channel {
  public static Channel wrap(Channel channel) {
    return new CachedOutletChannel(
        channel,
        requireNonNull(channel.outlet(), "Channel.outlet() returned null"),
        channel.hasThreadHistory(),
        requireNonNull(channel.threadOpener(), "Channel.threadOpener() returned null"));
  }

  @Override
  public void start() {
    delegate.start();
  }

  @Override
  public boolean receivesByWebhook() {
    return delegate.receivesByWebhook();
  }

  @Override
  public Duration getCommentTimeout() {
    return delegate.getCommentTimeout();
  }

  @Override
  public byte[] download(Attachment.Remote attachment, long maxBytes)
      throws ChannelException, InterruptedException {
    return delegate.download(attachment, maxBytes);
  }

  @Override
  public ThreadHistory fetchThread(InboundMessage message, int limit)
      throws ChannelException, InterruptedException {
    return delegate.fetchThread(message, limit);
  }

  @Override
  public void close() {
    delegate.close();
  }
}
