package dev.laneway.discord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.Json;
import dev.laneway.support.intake.CatchUp;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import net.dv8tion.jda.api.requests.Route;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Recovers messages from history after JDA has dropped an event. JDA emits no raw event for a
 * payload that it cannot parse, or for a guild that it considers unavailable.
 */
final class DroppedEventRecovery {
  private static final Logger log = LoggerFactory.getLogger(DroppedEventRecovery.class);
  private static final int MAX_RECENT_CHATS = 100;

  /** Limits the requests that a series of dropped events causes. */
  private static final Duration MIN_INTERVAL = Duration.ofSeconds(30);

  private final CatchUp catchUp;
  private final DiscordHistory history;
  private final ChannelContext context;
  private final String botId;

  /** The {@code joined_at} of each guild whose {@code GUILD_CREATE} was received. */
  private final Map<String, String> joinTimes = new ConcurrentHashMap<>();

  private final Semaphore requests = new Semaphore(0);

  DroppedEventRecovery(
      CatchUp catchUp, DiscordHistory history, ChannelContext context, String botId) {
    this.catchUp = catchUp;
    this.history = history;
    this.context = context;
    this.botId = botId;
  }

  void recordGuild(JsonNode guild) {
    joinTimes.put(guild.path("id").asText(), guild.path("joined_at").asText());
  }

  /**
   * Must precede the next event, so that no cursor of an active chat passes the dropped message.
   */
  void requestRecovery() {
    log.warn("JDA dropped a gateway event; checking the history for missed messages");
    catchUp.streams("").stream().limit(MAX_RECENT_CHATS).forEach(catchUp::gap);
    requests.release();
  }

  /**
   * Refetches the listed guilds after each request, until the thread is interrupted.
   *
   * @param onGuild receives each guild in the format of {@code GUILD_CREATE}
   */
  void processRequests(Consumer<JsonNode> onGuild) {
    try {
      while (true) {
        requests.acquire();
        requests.drainPermits();
        for (String guildId : listGuildIds()) {
          if (context.inbox().isGroupAllowed(List.of(guildId))) {
            refetchGuild(guildId, onGuild);
          }
        }
        context.time().sleep(MIN_INTERVAL);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Adds the API's first 200 guilds, because the dropped event can be a {@code GUILD_CREATE}. */
  private Set<String> listGuildIds() throws InterruptedException {
    Set<String> guildIds = new HashSet<>(joinTimes.keySet());
    try {
      history
          .fetchPaced(Route.Self.GET_GUILDS.compile())
          .forEach(guild -> guildIds.add(guild.path("id").asText()));
    } catch (ChannelException e) {
      log.warn("Could not list the bot's guilds: {}", e.getMessage());
    }
    return guildIds;
  }

  private void refetchGuild(String guildId, Consumer<JsonNode> onGuild)
      throws InterruptedException {
    try {
      String joinedAt = joinTimes.getOrDefault(guildId, "");
      if (joinedAt.isEmpty()) {
        joinedAt =
            history
                .fetchPaced(Route.Guilds.GET_MEMBER.compile(guildId, botId))
                .path("joined_at")
                .asText();
      }
      ObjectNode guild =
          Json.MAPPER.createObjectNode().put("id", guildId).put("joined_at", joinedAt);
      guild.set("roles", history.fetchPaced(Route.Roles.GET_ROLES.compile(guildId)));
      guild.set("channels", history.fetchPaced(Route.Guilds.GET_CHANNELS.compile(guildId)));
      guild.set(
          "threads",
          history.fetchPaced(Route.Guilds.LIST_ACTIVE_THREADS.compile(guildId)).path("threads"));
      onGuild.accept(guild);
    } catch (ChannelException e) {
      log.warn("Could not check guild {} for missed messages: {}", guildId, e.getMessage());
      if (!(e.failure() instanceof Failure.Rejected)) {
        requests.release();
      }
    }
  }
}
