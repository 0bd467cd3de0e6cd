package dev.laneway.discord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.channel.ThreadHistory;
import dev.laneway.support.intake.PlatformTimestamps;
import java.util.Optional;
import net.dv8tion.jda.api.requests.Route;

/** Fetches a thread's name, its starter message and its earlier messages. */
record DiscordThreadReader(DiscordRestClient rest, DiscordMessageMapper mapper) {
  private static final int MAX_PAGE_SIZE = 100;

  ThreadHistory fetchThread(InboundMessage message, int limit)
      throws ChannelException, InterruptedException {
    String threadId = DiscordPosts.getChannelId(message.address());
    JsonNode thread = fetchIfPermitted(Route.Channels.GET_CHANNEL.compile(threadId));
    JsonNode page =
        fetchIfPermitted(
            Route.Messages.GET_MESSAGE_HISTORY
                .compile(threadId)
                .withQueryParams(
                    "limit",
                    Integer.toString(Math.clamp(limit, 1, MAX_PAGE_SIZE)),
                    "before",
                    message.id()));
    // The starter message has the thread's id. A forum post contains it; otherwise the parent does.
    JsonNode root =
        fetchIfPermitted(
            Route.Messages.GET_MESSAGE.compile(
                thread.path("parent_id").asText(threadId), threadId));
    if (!root.isObject()) {
      root = fetchIfPermitted(Route.Messages.GET_MESSAGE.compile(threadId, threadId));
    }
    String ownerId = thread.path("owner_id").asText();
    return new ThreadHistory(
        thread.hasNonNull("name")
            ? Optional.of(
                new InboundMessage.Quote(
                    ownerId.equals(message.sender().id())
                        ? message.sender()
                        : Sender.person(ownerId, ownerId),
                    false,
                    thread.path("name").asText()))
            : Optional.empty(),
        root.isObject() ? Optional.of(toPost(root)) : Optional.empty(),
        page.valueStream()
            .filter(post ->
                DiscordMessageMapper.isUserMessage(post)
                    && !post.path("id").asText().equals(threadId))
            .limit(limit)
            .map(this::toPost)
            .toList()
            .reversed());
  }

  private ThreadHistory.Post toPost(JsonNode message) {
    return new ThreadHistory.Post(
        message.path("id").asText(),
        PlatformTimestamps.parseIso(message.path("timestamp").asText()),
        mapper.toQuote(message));
  }

  /** Returns a missing node if the resource does not exist or the bot may not read it. */
  private JsonNode fetchIfPermitted(Route.CompiledRoute route)
      throws ChannelException, InterruptedException {
    try {
      return rest.callWithRetry(route);
    } catch (ChannelException e) {
      if (e.failure() instanceof Failure.Rejected || e.failure() instanceof Failure.MessageGone) {
        return MissingNode.getInstance();
      }
      throw e;
    }
  }
}
