package dev.laneway.slack;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.slack.api.app_backend.interactive_components.payload.BlockActionPayload;
import com.slack.api.app_backend.slash_commands.payload.SlashCommandPayload;
import com.slack.api.bolt.request.Request;
import com.slack.api.bolt.request.builtin.BlockActionRequest;
import com.slack.api.bolt.request.builtin.EventRequest;
import com.slack.api.bolt.request.builtin.SlashCommandRequest;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.ThreadHistory;
import dev.laneway.support.intake.CatchUp;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Dispatches one bot's live and backfilled events to the inbox. The events of a conversation and
 * its threads are stored in order and share one cursor; conversations are independent of each
 * other.
 */
final class SlackEventHandler implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(SlackEventHandler.class);
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

  private record MessageCallback(SlackMessage event) {}

  private record SessionStopped(
      String channel, @Nullable String threadTs, String user, String eventTs) {}

  private record SessionStoppedCallback(SessionStopped event) {}

  private final SlackBotIdentity bot;
  private final ChannelContext context;
  private final SlackHistory history;
  private final SlackMessageMapper messageMapper;
  private final SlackInboundTasks inboundTasks;
  private final SlackInteractions interactions;
  private final CatchUp catchUp;
  private final String lastConnectedKey;

  /** Blocks while loading the stored cursors. */
  SlackEventHandler(
      SlackBotIdentity bot,
      SlackApiClient api,
      JoinedThreads threads,
      SlackInteractions interactions,
      SlackConfig config,
      ChannelContext context) {
    this.interactions = interactions;
    this.bot = bot;
    this.context = context;
    this.history = new SlackHistory(api);
    this.messageMapper = new SlackMessageMapper(bot, api, threads, config, context);
    this.inboundTasks = new SlackInboundTasks(bot, threads, api, messageMapper, context);
    this.lastConnectedKey = "connected/" + bot.userId();
    this.catchUp =
        new CatchUp(context.state(), "cursor/" + bot.userId() + "/", context.time(), inboundTasks);
  }

  /** Returns a future that completes when {@code request} may be acknowledged. */
  CompletableFuture<?> handleRequest(@Nullable Request<?> request) {
    return switch (request) {
      case EventRequest event
          when Set.of("message", "app_mention").contains(event.getEventType()) ->
          handleMessageEvent(
              SlackApiClient.GSON
                  .fromJson(event.getRequestBodyAsString(), MessageCallback.class)
                  .event());
      case EventRequest event when "agent_session_stopped".equals(event.getEventType()) ->
          handleStop(
              SlackApiClient.GSON
                  .fromJson(event.getRequestBodyAsString(), SessionStoppedCallback.class)
                  .event());
      case BlockActionRequest action when SlackButtons.isPress(action.getPayload()) ->
          handlePress(action.getPayload());
      case SlashCommandRequest command -> handleCommand(command.getPayload());
      case null, default -> completedFuture(true);
    };
  }

  private CompletableFuture<?> handleCommand(SlashCommandPayload command) {
    interactions.recordResponseUrl(
        SlackMessageMapper.getInteractionId(command), command.getResponseUrl());
    return catchUp.event(
        command.getChannelId(),
        () -> context.inbox().receive(messageMapper.toInboundCommand(command)));
  }

  private CompletableFuture<?> handlePress(BlockActionPayload press) {
    return catchUp.event(
        press.getChannel().getId(),
        () -> {
          InboundMessage message = messageMapper.toInboundPress(press);
          interactions.recordResponseUrl(message.id(), press.getResponseUrl());
          return context.inbox().receive(message);
        });
  }

  /** Slack's Stop button is the {@code /stop} command of the user who clicked it. */
  private CompletableFuture<?> handleStop(SessionStopped stop) {
    var address = new Address(stop.channel(), stop.threadTs());
    return catchUp.event(
        stop.channel(),
        () ->
            context
                .inbox()
                .receive(
                    messageMapper.toAction(
                        "stop:" + stop.eventTs(), address, stop.user(), "/stop")));
  }

  boolean isNearlyFull() {
    return catchUp.isNearlyFull();
  }

  private CompletableFuture<?> handleMessageEvent(SlackMessage event) {
    String chat = requireNonNull(event.channel(), "the event has no channel field");
    Inbox inbox = context.inbox();
    SlackMessage previous = event.previousMessage();
    SlackMessage updated = event.message();
    if (bot.isAuthorOf(event) || (previous != null && bot.isAuthorOf(previous))) {
      return completedFuture(true);
    }
    String deletedTs = event.deletedTs();
    if (deletedTs != null) {
      return catchUp.event(chat, () -> inbox.delete(chat, deletedTs));
    }
    if (updated == null) {
      return catchUp.message(chat, event.ts(), inboundTasks.createInboundTask(chat, event));
    }
    // Deleting a message that has replies replaces it with a tombstone.
    if ("tombstone".equals(updated.subtype())) {
      return catchUp.event(chat, () -> inbox.delete(chat, updated.ts()));
    }
    // Link previews and reply counts also trigger message_changed, with the same text.
    boolean edited =
        "message_changed".equals(event.subtype())
            && !bot.isAuthorOf(updated)
            && (previous == null
                || !previous.getTextOrEmpty().equals(updated.getTextOrEmpty())
                || !previous.formatExtraContent().equals(updated.formatExtraContent()));
    return edited
        ? catchUp.event(
            chat, () -> inbox.edit(chat, updated.ts(), messageMapper.parseText(updated)))
        : completedFuture(true);
  }

  /**
   * Determines the conversations to backfill: each one with a cursor, and any other of which the
   * bot is a member, such as a new direct message.
   *
   * @return an action that starts the backfill; run it after the connection opens and before
   *     handling the first event
   */
  Runnable prepareBackfill() throws ChannelException, InterruptedException {
    Optional<String> lastConnected = context.state().get(lastConnectedKey);
    List<String> chatIds = lastConnected.isPresent() ? fetchChatIds() : List.of();
    String connectedEpochSeconds =
        String.valueOf(context.time().instant().minus(CLOCK_SKEW).getEpochSecond());
    return () -> {
      catchUp.streams("").forEach(catchUp::gap);
      chatIds.stream()
          .filter(chat -> catchUp.cursor(chat).isEmpty())
          .forEach(chat -> catchUp.gap(chat, lastConnected.orElseThrow()));
      context.state().put(lastConnectedKey, connectedEpochSeconds);
    };
  }

  private List<String> fetchChatIds() throws ChannelException, InterruptedException {
    try {
      return history.fetchChatIds();
    } catch (ChannelException e) {
      if (!(e.failure() instanceof Failure.Rejected)) {
        throw e;
      }
      log.warn(
          "users.conversations failed; backfilling only conversations with a cursor: {}",
          e.getMessage());
      return List.of();
    }
  }

  ThreadHistory fetchThread(InboundMessage message, int limit)
      throws ChannelException, InterruptedException {
    return messageMapper.fetchThread(message, limit);
  }

  @Override
  public void close() {
    catchUp.close();
  }
}
