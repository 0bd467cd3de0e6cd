package dev.laneway.pipeline.cluster;

import dev.laneway.pipeline.account.AccountHealth;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.ThreadHistory;
import dev.laneway.plugin.channel.ThreadOpener;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Runs a channel's poller or socket only while this node holds the account's lock. A webhook is
 * served on every node.
 */
final class LeaderOnlyChannel implements Channel {
  private final Supplier<Channel> factory;
  private final AccountHealth health;
  private final Consumer<LeaderOnlyChannel> onStart;
  private final Consumer<LeaderOnlyChannel> onClose;
  private volatile Channel delegate;
  private volatile boolean leader;

  // Guarded by this.
  private boolean listening;
  private boolean closed;

  LeaderOnlyChannel(
      Channel initialChannel,
      Supplier<Channel> factory,
      AccountHealth health,
      Consumer<LeaderOnlyChannel> onStart,
      Consumer<LeaderOnlyChannel> onClose) {
    this.delegate = initialChannel;
    this.factory = factory;
    this.health = health;
    this.onStart = onStart;
    this.onClose = onClose;
  }

  @Override
  public void start() {
    if (delegate.receivesByWebhook()) {
      delegate.start();
    } else {
      health.reportStandby();
    }
    onStart.accept(this);
  }

  /**
   * Starts receiving on {@code blockingExecutor}, because connecting and closing can block.
   *
   * @param onReady called once {@link #outlet} returns the new channel's outlet
   */
  void becomeLeader(Executor blockingExecutor, Runnable onReady) {
    leader = true;
    blockingExecutor.execute(() -> {
      applyLeadership();
      onReady.run();
    });
  }

  /** Stops receiving, on {@code blockingExecutor}. */
  void becomeStandby(Executor blockingExecutor) {
    leader = false;
    blockingExecutor.execute(this::applyLeadership);
  }

  /**
   * Creates a new channel on each change, because a closed one cannot restart and an idle one has
   * stale cursors.
   */
  private synchronized void applyLeadership() {
    if (closed || listening == leader || delegate.receivesByWebhook()) {
      return;
    }
    listening = !listening;
    try {
      try (Channel _ = delegate) {
        delegate = factory.get();
      }
      if (listening) {
        delegate.start();
      } else {
        health.reportStandby();
      }
    } catch (RuntimeException | LinkageError e) {
      health.reportStartFailure(e);
    }
  }

  @Override
  public Optional<Outlet> outlet() {
    return delegate.outlet();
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
  public boolean hasThreadHistory() {
    return delegate.hasThreadHistory();
  }

  @Override
  public ThreadHistory fetchThread(InboundMessage message, int limit)
      throws ChannelException, InterruptedException {
    return delegate.fetchThread(message, limit);
  }

  @Override
  public Optional<ThreadOpener> threadOpener() {
    return delegate.threadOpener();
  }

  @Override
  public synchronized void close() {
    closed = true;
    try {
      delegate.close();
    } finally {
      onClose.accept(this);
    }
  }
}
