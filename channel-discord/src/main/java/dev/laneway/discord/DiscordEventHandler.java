package dev.laneway.discord;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.channel.ThreadHistory;
import dev.laneway.support.intake.CatchUp;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * Dispatches one bot's gateway events to the inbox, across sessions. Discord has no
 * acknowledgements, so each event is retried until it is stored, and each new session starts with a
 * history backfill.
 */
final class DiscordEventHandler implements AutoCloseable {
  private final ChannelContext context;
  private final Inbox inbox;
  private final GuildMetadataCache metadataCache;
  private final DiscordMessageMapper messageMapper;
  private final SlashCommands slashCommands;
  private final DiscordInteractions interactions;
  private final DiscordThreadReader threadReader;
  private final CatchUp catchUp;
  private final BackfillPlanner backfillPlanner;
  private final DroppedEventRecovery recovery;
  private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();
  private volatile boolean commandRegistrationPending;

  /** Blocks while loading the stored cursors. */
  DiscordEventHandler(
      DiscordConfig config,
      ChannelContext context,
      DiscordRestClient rest,
      DiscordInteractions interactions,
      String botId) {
    this.interactions = interactions;
    this.context = context;
    inbox = context.inbox();
    metadataCache = new GuildMetadataCache(rest, botId);
    messageMapper = new DiscordMessageMapper(metadataCache);
    threadReader = new DiscordThreadReader(rest, messageMapper);
    slashCommands = new SlashCommands(rest, metadataCache);
    var history = new DiscordHistory(rest, metadataCache, messageMapper, inbox, context.time());
    catchUp = new CatchUp(context.state(), "cursor/" + botId + "/", context.time(), history);
    backfillPlanner = new BackfillPlanner(catchUp, context.state(), botId);
    recovery = new DroppedEventRecovery(catchUp, history, context, botId);
    commandRegistrationPending = config.registerCommands();
  }

  /** Starts the handler's background thread. */
  void start() {
    executor.execute(() -> recovery.processRequests(this::handleGuildCreate));
  }

  /** Reports that the session's next event is not the successor of its previous one. */
  void handleDroppedEvent() {
    recovery.requestRecovery();
  }

  /** Handles an event on the socket's thread without blocking on I/O. */
  void handleEvent(String type, JsonNode event) {
    switch (type) {
      case "GUILD_CREATE" -> handleGuildCreate(event);
      case "GUILD_ROLE_CREATE" -> metadataCache.addRole(event.path("role"));
      case "CHANNEL_CREATE", "THREAD_CREATE", "THREAD_UPDATE" -> metadataCache.addChannel(event);
      case "CHANNEL_DELETE", "THREAD_DELETE" -> handleChannelDelete(event);
      case "MESSAGE_CREATE" -> handleMessageCreate(event);
      case "MESSAGE_UPDATE" -> handleMessageUpdate(event);
      case "MESSAGE_DELETE" -> handleMessageDelete(DiscordChatRef.of(event), event.path("id"));
      case "MESSAGE_DELETE_BULK" ->
          event.path("ids").forEach(id -> handleMessageDelete(DiscordChatRef.of(event), id));
      case "INTERACTION_CREATE" -> handleInteraction(event);
      default -> {}
    }
  }

  /** Must precede the first event of a new session. */
  void handleSessionStart(int shardId) {
    // Only shard 0 receives private chats.
    if (shardId != 0) {
      return;
    }
    backfillPlanner.backfillPrivateChats();
    if (commandRegistrationPending) {
      executor.submit(
          () -> commandRegistrationPending = !slashCommands.registerCommands(context.commands()));
    }
  }

  private void handleGuildCreate(JsonNode guild) {
    if (guild.path("unavailable").asBoolean()) {
      return;
    }
    recovery.recordGuild(guild);
    List<JsonNode> channels =
        Stream.concat(guild.path("channels").valueStream(), guild.path("threads").valueStream())
            .toList();
    guild.path("roles").forEach(metadataCache::addRole);
    channels.forEach(metadataCache::addChannel);
    backfillPlanner.backfillGuild(guild, channels);
  }

  private void handleChannelDelete(JsonNode channel) {
    var chat =
        new DiscordChatRef(
            channel.path("guild_id").asText(DiscordChatRef.PRIVATE_GUILD_ID),
            channel.path("id").asText());
    metadataCache.removeChannel(chat.channelId());
    catchUp.forget(chat.toStreamKey());
  }

  private void handleMessageCreate(JsonNode message) {
    if (messageMapper.isInboundMessage(message)) {
      DiscordChatRef chat = DiscordChatRef.of(message);
      catchUp.message(
          chat.toStreamKey(),
          message.path("id").asText(),
          () -> messageMapper.submitMessage(inbox, chat, message, message.path("member")));
    }
  }

  private void handleMessageUpdate(JsonNode message) {
    // A link preview also triggers MESSAGE_UPDATE, but without edited_timestamp.
    if (message.hasNonNull("edited_timestamp")
        && message.has("content")
        && messageMapper.isInboundMessage(message)) {
      DiscordChatRef chat = DiscordChatRef.of(message);
      catchUp.event(
          chat.toStreamKey(),
          () ->
              inbox.edit(
                  metadataCache.resolveAddress(chat).chat(),
                  message.path("id").asText(),
                  messageMapper.parseText(message)));
    }
  }

  private void handleMessageDelete(DiscordChatRef chat, JsonNode id) {
    catchUp.event(
        chat.toStreamKey(),
        () -> inbox.delete(metadataCache.resolveAddress(chat).chat(), id.asText()));
  }

  private void handleInteraction(JsonNode interaction) {
    if (SlashCommands.isCommand(interaction) || SlashCommands.isButtonPress(interaction)) {
      catchUp.event(
          DiscordChatRef.of(interaction).toStreamKey(),
          () -> {
            InboundMessage message = slashCommands.toInboundMessage(interaction);
            var replyPath = interactions.registerInteraction(message.id(), interaction);
            return inbox.receive(message).thenAccept(receipt -> confirmAsync(replyPath, receipt));
          });
    }
  }

  private void confirmAsync(DiscordInteractions.ReplyPath replyPath, Receipt receipt) {
    executor.submit(() -> {
      replyPath.confirmReceipt(receipt);
      return true;
    });
  }

  ThreadHistory fetchThread(InboundMessage message, int limit)
      throws ChannelException, InterruptedException {
    return threadReader.fetchThread(message, limit);
  }

  @Override
  public void close() {
    catchUp.close();
    executor.shutdownNow();
    executor.close();
  }
}
