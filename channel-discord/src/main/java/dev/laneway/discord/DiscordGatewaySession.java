package dev.laneway.discord;

import com.neovisionaries.ws.client.WebSocketFactory;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.Health;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.ConnectionProblem;
import dev.laneway.support.TlsTrust;
import java.net.URI;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import net.dv8tion.jda.api.JDA;
import net.dv8tion.jda.api.JDABuilder;
import net.dv8tion.jda.api.requests.CloseCode;
import net.dv8tion.jda.api.requests.GatewayIntent;
import net.dv8tion.jda.api.requests.RestConfig;
import net.dv8tion.jda.api.utils.Compression;
import okhttp3.OkHttpClient;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One gateway session, which uses one Identify. JDA manages the socket, heartbeats and resuming.
 * When JDA would identify again, the session ends instead, so that the caller can rate-limit
 * Identify.
 */
final class DiscordGatewaySession implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(DiscordGatewaySession.class);
  private static final int MAX_RESUME_DELAY_SECONDS = 32;
  private static final int CONNECT_TIMEOUT_MILLIS = 10_000;
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);

  private final DiscordSessionListener listener;
  private final JDA jda;

  /** Blocks while validating the token. The socket is opened by {@link #receiveEvents}. */
  DiscordGatewaySession(
      DiscordConfig config,
      OkHttpClient httpClient,
      String url,
      boolean withMessageContent,
      JDA.ShardInfo shard,
      ChannelContext context,
      Health health,
      Runnable onHealthy) {
    listener = new DiscordSessionListener(url, health, context.time().steady(), onHealthy);
    Set<GatewayIntent> intents =
        EnumSet.of(GatewayIntent.GUILD_MESSAGES, GatewayIntent.DIRECT_MESSAGES);
    if (withMessageContent) {
      intents.add(GatewayIntent.MESSAGE_CONTENT);
    }
    jda =
        JDABuilder.createLight(config.token().value(), intents)
            .useSharding(shard.getShardId(), shard.getShardTotal())
            .setMaxReconnectDelay(MAX_RESUME_DELAY_SECONDS)
            .setRestConfig(new RestConfig().setBaseUrl(config.getVersionedApiRoot()))
            .setHttpClient(httpClient)
            .setWebsocketFactory(createSocketFactory(context.network(), url))
            .setSessionController(listener)
            .setCompression(Compression.NONE)
            .setRawEventsEnabled(true)
            .setEnableShutdownHook(false)
            .build();

    jda.addEventListener(listener);
  }

  /** JDA's WebSocket does not use the HTTP client, so it is configured separately. */
  private static WebSocketFactory createSocketFactory(NetworkSettings network, String url) {
    WebSocketFactory factory = new WebSocketFactory().setConnectionTimeout(CONNECT_TIMEOUT_MILLIS);
    if (!network.certificates().isEmpty()) {
      factory.setSSLContext(TlsTrust.of(network.certificates()).context());
    }
    network
        .findProxy(URI.create(url))
        .ifPresent(proxy -> {
          factory.getProxySettings().setHost(proxy.host()).setPort(proxy.port());
          if (proxy.hasCredentials()) {
            factory.getProxySettings().setCredentials(proxy.username(), proxy.password().value());
          }
        });
    return factory;
  }

  int getShardCount() {
    return jda.getShardInfo().getShardTotal();
  }

  String getBotId() {
    return jda.getSelfUser().getId();
  }

  /**
   * Identifies and passes events to {@code handler} until the session ends. Returns the close code
   * if it is fatal.
   */
  Optional<CloseCode> receiveEvents(DiscordEventHandler handler)
      throws ConnectionProblem, InterruptedException, ExecutionException {
    return listener.connectAndAwaitEnd(handler);
  }

  /** Makes {@link #receiveEvents} return. */
  void endSession() {
    listener.endSession();
  }

  @Override
  public void close() {
    jda.removeEventListener(listener);
    jda.shutdownNow();
    try {
      if (!jda.awaitShutdown(CLOSE_TIMEOUT)) {
        log.debug("The Discord socket did not close within {}", CLOSE_TIMEOUT);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
