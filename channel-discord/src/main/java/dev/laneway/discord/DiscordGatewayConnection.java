package dev.laneway.discord;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.ThreadHistory;
import dev.laneway.support.ConnectionProblem;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import net.dv8tion.jda.api.requests.CloseCode;
import net.dv8tion.jda.api.requests.Route;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens the successive gateway sessions of all shards and rate-limits Identify, because Discord
 * resets the token after 1,000 Identify requests in a day. The token and intent are checked through
 * the REST API first.
 */
final class DiscordGatewayConnection implements DiscordShards.ShardConnection, AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(DiscordGatewayConnection.class);
  private static final Duration MIN_IDENTIFY_INTERVAL = Duration.ofSeconds(5);
  private static final Duration FATAL_CLOSE_RETRY_DELAY = Duration.ofMinutes(10);
  private static final int THROTTLING_THRESHOLD = 500;
  private static final int RESERVED_IDENTIFY_COUNT = 5;

  private final DiscordConfig config;
  private final ChannelContext context;
  private final DiscordInteractions interactions;
  private final DiscordRestClient rest;
  private final Set<DiscordGatewaySession> sessions = ConcurrentHashMap.newKeySet();

  /** Held from the wait for {@code nextIdentifyTime} until a session is ready to identify. */
  private final Lock identifyLock = new ReentrantLock(true);

  private volatile @Nullable DiscordEventHandler eventHandler;
  private volatile boolean intentRejected;

  // Guarded by identifyLock.
  private Instant nextIdentifyTime = Instant.EPOCH;
  private boolean shardCountChosen;

  DiscordGatewayConnection(
      DiscordConfig config,
      ChannelContext context,
      DiscordRestClient rest,
      DiscordInteractions interactions) {
    this.interactions = interactions;
    this.config = config;
    this.context = context;
    this.rest = rest;
  }

  @Override
  public void run(DiscordShards.Shard shard, Runnable onHealthy) throws Exception {
    Optional<CloseCode> fatalCode;
    DiscordGatewaySession session = openSession(shard, onHealthy);
    try (session) {
      fatalCode = session.receiveEvents(requireNonNull(eventHandler));
    } finally {
      sessions.remove(session);
    }
    if (fatalCode.equals(Optional.of(CloseCode.SHARDING_REQUIRED))
        && tryReshard(shard, session.getShardCount())) {
      return;
    }
    throw fatalCode
        .map(this::handleFatalClose)
        .orElseGet(
            () -> new ConnectionProblem("Discord ended the session; starting a new one", ""));
  }

  private DiscordGatewaySession openSession(DiscordShards.Shard shard, Runnable onHealthy)
      throws ChannelException, ConnectionProblem, InterruptedException {
    identifyLock.lockInterruptibly();
    try {
      Duration delay = Duration.between(context.time().steady().instant(), nextIdentifyTime);
      if (delay.isPositive()) {
        context.time().sleep(delay);
      }
      JsonNode gatewayInfo = fetchGatewayInfo();
      Duration identifyInterval = computeIdentifyInterval(gatewayInfo.path("session_start_limit"));
      if (!shardCountChosen) {
        shard.requireShardCount(gatewayInfo.path("shards").asInt());
        shardCountChosen = true;
      }
      String url = Objects.toString(config.gatewayUrl(), gatewayInfo.path("url").asText());
      var session =
          new DiscordGatewaySession(
              config,
              rest.getHttpClient(),
              url,
              canReadMessageContent(),
              shard.getInfo(),
              context,
              shard,
              onHealthy);
      try {
        startEventHandler(session.getBotId());
      } catch (RuntimeException e) {
        session.close();
        throw e;
      }
      sessions.add(session);
      nextIdentifyTime = context.time().steady().instant().plus(identifyInterval);
      return session;
    } finally {
      identifyLock.unlock();
    }
  }

  private void startEventHandler(String botId) {
    if (eventHandler == null) {
      var handler = new DiscordEventHandler(config, context, rest, interactions, botId);
      handler.start();
      eventHandler = handler;
    }
  }

  /** Returns true if Discord now recommends more shards, and ends the sessions that have fewer. */
  private boolean tryReshard(DiscordShards.Shard shard, int rejectedCount)
      throws ChannelException, ConnectionProblem, InterruptedException {
    identifyLock.lockInterruptibly();
    try {
      int recommendedCount = fetchGatewayInfo().path("shards").asInt();
      if (recommendedCount <= rejectedCount) {
        return false;
      }
      shard.requireShardCount(recommendedCount);
      sessions.stream()
          .filter(open -> open.getShardCount() < recommendedCount)
          .forEach(DiscordGatewaySession::endSession);
      return true;
    } finally {
      identifyLock.unlock();
    }
  }

  /** Direct messages and mentions have their content even if this is false. */
  private boolean canReadMessageContent() throws ChannelException, InterruptedException {
    if (!config.messageContentIntent() || intentRejected) {
      return false;
    }
    try {
      boolean enabled =
          DiscordDiagnostics.hasMessageContentIntent(
              rest.callRoute(Route.Applications.GET_BOT_APPLICATION.compile()));
      if (!enabled) {
        log.info("Connecting to Discord: {}", DiscordDiagnostics.INTENT_DISABLED_MESSAGE);
      }
      return enabled;
    } catch (ChannelException e) {
      if (e.failure() instanceof Failure.Rejected) {
        // Without the application's flags, Identify decides.
        return true;
      }
      throw e;
    }
  }

  private JsonNode fetchGatewayInfo()
      throws ChannelException, ConnectionProblem, InterruptedException {
    try {
      return rest.callRoute(Route.Misc.GATEWAY_BOT.compile());
    } catch (ChannelException e) {
      if (DiscordApiException.isInvalidToken(e)) {
        throw new ConnectionProblem(
            DiscordDiagnostics.INVALID_TOKEN_MESSAGE, DiscordApiException.TOKEN_REMEDIATION);
      }
      throw e;
    }
  }

  /**
   * Distributes the remaining Identify quota evenly until its reset. Discord tracks the quota, so
   * it is accurate across restarts.
   */
  private static Duration computeIdentifyInterval(JsonNode sessionStartLimit)
      throws ConnectionProblem {
    int remaining = sessionStartLimit.path("remaining").asInt(THROTTLING_THRESHOLD);
    Duration untilReset = Duration.ofMillis(sessionStartLimit.path("reset_after").asLong());
    if (remaining <= RESERVED_IDENTIFY_COUNT) {
      throw new ConnectionProblem(
          "the daily Identify quota is exhausted; it resets in " + untilReset.toMinutes() + " min",
          "Stop any other process that repeatedly logs in with this token.",
          untilReset);
    }
    return remaining < THROTTLING_THRESHOLD
        ? MIN_IDENTIFY_INTERVAL.plus(untilReset.dividedBy(remaining))
        : MIN_IDENTIFY_INTERVAL;
  }

  private ConnectionProblem handleFatalClose(CloseCode code) {
    if (code == CloseCode.DISALLOWED_INTENTS && !intentRejected) {
      intentRejected = true;
      return new ConnectionProblem(
          DiscordDiagnostics.INTENT_DISABLED_MESSAGE, DiscordDiagnostics.INTENT_REMEDIATION);
    }
    String remediation =
        switch (code) {
          case AUTHENTICATION_FAILED -> DiscordApiException.TOKEN_REMEDIATION;
          case DISALLOWED_INTENTS -> DiscordDiagnostics.INTENT_REMEDIATION;

          default -> "Check channels.discord.gatewayUrl if it is set, and update Laneway.";
        };
    return new ConnectionProblem(
        "Discord closed the connection with " + code.getCode() + ": " + code.getMeaning(),
        remediation,
        FATAL_CLOSE_RETRY_DELAY);
  }

  ThreadHistory fetchThread(InboundMessage message, int limit)
      throws ChannelException, InterruptedException {
    DiscordEventHandler handler = eventHandler;
    return handler == null ? ThreadHistory.EMPTY : handler.fetchThread(message, limit);
  }

  @Override
  public void close() {
    DiscordEventHandler handler = eventHandler;
    if (handler != null) {
      handler.close();
    }
  }
}
