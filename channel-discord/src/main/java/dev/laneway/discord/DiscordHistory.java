package dev.laneway.discord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Rate;
import dev.laneway.support.CallBudget;
import dev.laneway.support.intake.CatchUp;
import dev.laneway.support.intake.Step;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.dv8tion.jda.api.requests.ErrorResponse;
import net.dv8tion.jda.api.requests.Route;
import net.dv8tion.jda.api.requests.Route.CompiledRoute;
import net.dv8tion.jda.api.utils.TimeUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches the messages that a channel received while the bot was disconnected. */
final class DiscordHistory implements CatchUp.History {
  private static final Logger log = LoggerFactory.getLogger(DiscordHistory.class);
  private static final int PAGE_SIZE = 100;
  private static final int MAX_MESSAGES = 1000;

  /** The part of the global 50 requests per second that the outbox leaves. */
  private static final Rate BACKFILL_RATE = new Rate(5, Duration.ofMillis(200));

  private final DiscordRestClient rest;
  private final GuildMetadataCache metadataCache;
  private final DiscordMessageMapper messageMapper;
  private final InstantSource clock;
  private final CallBudget budget;
  private final Inbox inbox;

  DiscordHistory(
      DiscordRestClient rest,
      GuildMetadataCache metadataCache,
      DiscordMessageMapper messageMapper,
      Inbox inbox,
      Time time) {
    this.clock = time;
    this.budget = new CallBudget(time, BACKFILL_RATE);
    this.rest = rest;
    this.metadataCache = metadataCache;
    this.messageMapper = messageMapper;
    this.inbox = inbox;
  }

  @Override
  public List<CatchUp.Item> after(String stream, String cursor)
      throws ChannelException, InterruptedException {
    DiscordChatRef chat = DiscordChatRef.fromStreamKey(stream);
    Map<String, JsonNode> members = new HashMap<>();
    try {
      if (!isAllowed(chat)) {
        // Advance the cursor, so that these messages are not backfilled if the chat is listed
        // later.
        long skippedId =
            Math.max(metadataCache.getLastMessageId(chat.channelId()), Long.parseLong(cursor));
        return List.of(new CatchUp.Item(Long.toString(skippedId), Step.NOTHING));
      }
      return fetchMessages(chat, cursor).stream()
          .map(message ->
              new CatchUp.Item(
                  message.path("id").asText(), createInboundTask(chat, message, members)))
          .toList();
    } catch (ChannelException e) {
      long lastMessageId = metadataCache.getLastMessageId(chat.channelId());
      if (lastMessageId == 0 && DiscordApiException.hasErrorCode(e, ErrorResponse.MISSING_ACCESS)) {
        // Discord redacts the last message id of a hidden channel. Ids are ordered by time.
        lastMessageId = TimeUtil.getDiscordTimestamp(clock.millis());
      }
      if (e.failure() instanceof Failure.Rejected && lastMessageId > 0) {
        // The bot has no access. Advance the cursor so that these messages are not backfilled if
        // access is granted later.
        return List.of(new CatchUp.Item(Long.toString(lastMessageId), Step.NOTHING));
      }
      throw e;
    }
  }

  /** Checks the guild first, because resolving an archived thread's parent takes a request. */
  private boolean isAllowed(DiscordChatRef chat) throws ChannelException, InterruptedException {
    return chat.isPrivate()
        || (inbox.isGroupAllowed(List.of(chat.guildId()))
            && metadataCache.resolveConversation(chat) instanceof Conversation.Room group
            && inbox.isGroupAllowed(group.path()));
  }

  /** Makes a request within {@code BACKFILL_RATE}. */
  JsonNode fetchPaced(CompiledRoute route) throws ChannelException, InterruptedException {
    budget.acquire();
    return rest.callWithRetry(route);
  }

  private List<JsonNode> fetchMessages(DiscordChatRef chat, String cursor)
      throws ChannelException, InterruptedException {
    CompiledRoute historyRoute =
        Route.Messages.GET_MESSAGE_HISTORY
            .compile(chat.channelId())
            .withQueryParams("limit", Integer.toString(PAGE_SIZE));
    List<JsonNode> page = fetchPage(historyRoute.withQueryParams("after", cursor), cursor);
    if (page.size() < PAGE_SIZE) {
      return page;
    }
    // Page backwards through a large gap, so that MAX_MESSAGES drops the oldest messages.
    page = fetchPage(historyRoute, cursor);
    List<JsonNode> messages = new ArrayList<>(page);
    while (page.size() == PAGE_SIZE && messages.size() < MAX_MESSAGES) {
      page =
          fetchPage(
              historyRoute.withQueryParams("before", page.getLast().path("id").asText()), cursor);
      messages.addAll(page);
    }
    if (page.size() == PAGE_SIZE) {
      log.warn(
          "Backfill was truncated to the latest {} messages of {}",
          MAX_MESSAGES,
          chat.toStreamKey());
    }
    return messages;
  }

  private List<JsonNode> fetchPage(CompiledRoute route, String cursor)
      throws ChannelException, InterruptedException {
    long cursorId = Long.parseLong(cursor);
    return fetchPaced(route)
        .valueStream()
        .filter(message -> message.path("id").asLong() > cursorId)
        .toList();
  }

  private Step createInboundTask(
      DiscordChatRef chat, JsonNode message, Map<String, JsonNode> members) {
    if (!messageMapper.isInboundMessage(message)) {
      return Step.NOTHING;
    }
    return () -> {
      String authorId = message.path("author").path("id").asText();
      JsonNode member = members.get(authorId);
      if (member == null) {
        member = fetchMember(chat, authorId);
        members.put(authorId, member);
      }
      return messageMapper.submitMessage(inbox, chat, message, member);
    };
  }

  /** Fetches the member for role-based access rules, because history omits the author's roles. */
  private JsonNode fetchMember(DiscordChatRef chat, String userId)
      throws ChannelException, InterruptedException {
    try {
      return chat.isPrivate()
          ? MissingNode.getInstance()
          : fetchPaced(Route.Guilds.GET_MEMBER.compile(chat.guildId(), userId));
    } catch (ChannelException e) {
      if (e.failure() instanceof Failure.Rejected) {
        return MissingNode.getInstance();
      }
      throw e;
    }
  }
}
