package dev.laneway.slack;

import static java.util.Objects.requireNonNull;

import com.slack.api.bolt.AppConfig;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.ThreadHistory;
import dev.laneway.support.ConnectionProblem;
import dev.laneway.support.Reconnector;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Verifies the bot token and receives events, over Socket Mode or HTTP. Its event handler is
 * created by the first successful attempt and is retained across reconnects.
 */
final class SlackConnection implements Reconnector.Connection, AutoCloseable {
  private static final Duration TOKEN_CHECK_INTERVAL = Duration.ofMinutes(1);

  private final SlackConfig config;
  private final ChannelContext context;
  private final SlackApiClient api;
  private final JoinedThreads threads;
  private final SlackTypingIndicator typingIndicator;
  private final SlackInteractions interactions;
  private final Duration pongTimeout;
  private volatile @Nullable SlackEventHandler eventHandler;

  /** True after the first backfill has started, which must precede any HTTP event. */
  private volatile boolean acceptsHttpEvents;

  SlackConnection(
      SlackConfig config,
      ChannelContext context,
      SlackApiClient api,
      JoinedThreads threads,
      SlackTypingIndicator typingIndicator,
      SlackInteractions interactions,
      Duration pongTimeout) {
    this.interactions = interactions;
    this.config = config;
    this.context = context;
    this.api = api;
    this.threads = threads;
    this.typingIndicator = typingIndicator;
    this.pongTimeout = pongTimeout;
  }

  SlackEventsRoute createEventsRoute() {
    return new SlackEventsRoute(
        requireNonNull(config.signingSecret()),
        createBoltConfig(),
        context.time(),
        () -> acceptsHttpEvents ? eventHandler : null);
  }

  @Override
  public void run(Runnable reportHealthy)
      throws ConnectionProblem, ChannelException, InterruptedException {
    SlackBotIdentity bot = verifyBotToken(api).value();
    SlackEventHandler handler = eventHandler;
    if (handler == null) {
      threads.loadThreads();
      typingIndicator.loadStaleIndicators();
      handler = new SlackEventHandler(bot, api, threads, interactions, config, context);
      eventHandler = handler;
    }
    Runnable onHealthy =
        () -> {
          reportHealthy.run();
          typingIndicator.removeStaleIndicators();
        };
    if (config.mode() == SlackConfig.Mode.SOCKET) {
      SlackApiClient appClient = api.withToken(requireNonNull(config.appToken()));
      new SocketModeReceiver(appClient, createBoltConfig(), context, pongTimeout)
          .receiveEvents(handler, onHealthy);
      return;
    }
    handler.prepareBackfill().run();
    acceptsHttpEvents = true;
    while (true) {
      onHealthy.run();
      context.time().sleep(TOKEN_CHECK_INTERVAL);
      verifyBotToken(api);
    }
  }

  static SlackApiClient.ApiResponse<SlackBotIdentity> verifyBotToken(SlackApiClient api)
      throws ConnectionProblem, ChannelException, InterruptedException {
    try {
      return api.fetchIdentity();
    } catch (ChannelException e) {
      if (SlackErrors.isInvalidToken(e)) {
        throw new ConnectionProblem(
            "Slack rejected the bot token: " + SlackErrors.getErrorCode(e),
            "Set channels.slack.botToken or SLACK_BOT_TOKEN to the Bot User OAuth Token from the"
                + " app's OAuth & Permissions page.");
      }
      throw e;
    }
  }

  /** Returns the configuration that Bolt's parsers require, without its default HTTP client. */
  private static AppConfig createBoltConfig() {
    return AppConfig.builder().slack(null).build();
  }

  ThreadHistory fetchThread(InboundMessage message, int limit)
      throws ChannelException, InterruptedException {
    SlackEventHandler handler = eventHandler;
    return handler == null ? ThreadHistory.EMPTY : handler.fetchThread(message, limit);
  }

  @Override
  public void close() {
    SlackEventHandler handler = eventHandler;
    if (handler != null) {
      handler.close();
    }
  }
}
