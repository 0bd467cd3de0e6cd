package dev.laneway.slack;

import dev.laneway.plugin.Registration;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.ThreadHistory;
import dev.laneway.plugin.channel.ThreadOpener;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.support.Backoff;
import dev.laneway.support.Reconnector;
import java.time.Duration;
import java.util.Optional;

/** The channel of one Slack app. */
final class SlackChannel implements Channel {

  private static final Duration PONG_TIMEOUT = Duration.ofSeconds(10);

  private final SlackConfig config;
  private final ChannelContext context;
  private final SlackApiClient api;
  private final SlackFiles files;
  private final SlackSender sender;
  private final JoinedThreads threads;
  private final SlackConnection connection;
  private final Reconnector reconnector;
  private volatile Registration routeRegistration = () -> {};

  SlackChannel(SlackConfig config, ChannelContext context) {
    this(config, context, PONG_TIMEOUT);
  }

  SlackChannel(SlackConfig config, ChannelContext context, Duration pongTimeout) {
    this.config = config;
    this.context = context;
    this.api = new SlackApiClient(config, context.network());
    this.files = new SlackFiles(api);
    this.threads = new JoinedThreads(context.state());
    var typingIndicator = new SlackTypingIndicator(api, context.state(), context.time().steady());
    var interactions = new SlackInteractions(api, context.time().steady());
    this.sender = new SlackSender(api, files, threads, typingIndicator, interactions, context);
    this.connection =
        new SlackConnection(
            config, context, api, threads, typingIndicator, interactions, pongTimeout);
    this.reconnector = Reconnector.of("slack", context, Backoff.RECONNECT, connection);
  }

  @Override
  public boolean receivesByWebhook() {
    return config.mode() == SlackConfig.Mode.HTTP;
  }

  @Override
  public void start() {
    if (receivesByWebhook()) {
      String path = config.getEventsPath(context.account());
      routeRegistration =
          context
              .endpoints()
              .route("POST", path, Endpoints.Access.WEBHOOK, connection.createEventsRoute());
    }
    reconnector.start();
  }

  @Override
  public Optional<Outlet> outlet() {
    return Optional.of(sender);
  }

  @Override
  public byte[] download(Attachment.Remote attachment, long maxBytes)
      throws ChannelException, InterruptedException {
    return files.downloadFile(attachment, maxBytes);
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
    return config.autoThread() ? Optional.of(this::openThread) : Optional.empty();
  }

  /** Slack creates a thread with its first reply. A slash command has no message to reply to. */
  private Optional<ThreadOpener.OpenedThread> openThread(InboundMessage request) {
    if (!SlackSender.isMessageTs(request.id())) {
      return Optional.empty();
    }
    threads.recordParticipation(
        new Address(request.address().chat(), request.id()), JoinedThreads.Participation.ASKED);
    return Optional.of(
        new ThreadOpener.OpenedThread(request.id(), SlackMessageMapper.toBranch(request.id())));
  }

  @Override
  public void close() {
    routeRegistration.close();
    reconnector.close();
    connection.close();
    api.close();
  }
}
