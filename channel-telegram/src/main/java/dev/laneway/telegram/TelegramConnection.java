package dev.laneway.telegram;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.CommandInfo;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.ConnectionProblem;
import dev.laneway.support.Json;
import dev.laneway.support.Reconnector;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.telegram.telegrambots.meta.api.methods.AnswerCallbackQuery;
import org.telegram.telegrambots.meta.api.methods.GetMe;
import org.telegram.telegrambots.meta.api.methods.commands.SetMyCommands;
import org.telegram.telegrambots.meta.api.methods.send.SendMessage;
import org.telegram.telegrambots.meta.api.objects.commands.BotCommand;

/** One connection attempt: identifies the bot, registers its commands and receives updates. */
final class TelegramConnection implements Reconnector.Connection {
  private static final Logger log = LoggerFactory.getLogger(TelegramConnection.class);
  private static final int MAX_COMMAND_DESCRIPTION_LENGTH = 256;

  private final BotApiClient api;
  private final MessageIdCodec messageIds;
  private final UpdateSource updateSource;
  private final ChannelContext context;
  private final AtomicBoolean commandsRegistered = new AtomicBoolean();

  TelegramConnection(
      BotApiClient api,
      MessageIdCodec messageIds,
      UpdateSource updateSource,
      ChannelContext context) {
    this.api = api;
    this.messageIds = messageIds;
    this.updateSource = updateSource;
    this.context = context;
  }

  @Override
  public void run(Runnable onHealthy) throws ConnectionProblem, InterruptedException {
    try {
      JsonNode botUser = api.callMethod(new GetMe());
      BotMentionParser mentionParser =
          new BotMentionParser(botUser.path("id").asLong(), botUser.path("username").asText());
      if (!context.commands().isEmpty() && commandsRegistered.compareAndSet(false, true)) {
        Thread.startVirtualThread(this::registerCommands);
      }
      // Jackson's introspection of this class would otherwise delay the first answer.
      Thread.startVirtualThread(() -> Json.bytes(new SendMessage("0", "warm-up")));
      updateSource.receiveUpdates(
          new UpdateHandler(mentionParser, messageIds, context.inbox(), this::answerCallbackQuery),
          onHealthy);
    } catch (BotApiException e) {
      if (e.getFailure() instanceof Failure.Uncertain) {
        api.evictIdleConnections();
      }
      throw e.toConnectionProblem();
    }
  }

  /**
   * Registers the command menu. Commands work without it, so it runs concurrently with receiving.
   */
  private void registerCommands() {
    List<BotCommand> commands =
        context.commands().stream().map(TelegramConnection::toBotCommand).toList();
    try {
      api.callMethod(new SetMyCommands(commands));
    } catch (BotApiException | InterruptedException e) {
      commandsRegistered.set(false);
      log.info("setMyCommands failed; retrying on the next reconnect: {}", e.getMessage());
    }
  }

  /** Ends the progress indicator of a pressed button. It also ends by itself after a timeout. */
  private void answerCallbackQuery(String queryId) {
    Thread.startVirtualThread(() -> {
      try {
        api.callMethod(new AnswerCallbackQuery(queryId));
      } catch (BotApiException | InterruptedException e) {
        log.debug("answerCallbackQuery failed: {}", e.getMessage());
      }
    });
  }

  private static BotCommand toBotCommand(CommandInfo command) {
    String description = command.description();
    return new BotCommand(
        command.name(),
        description.substring(0, Math.min(description.length(), MAX_COMMAND_DESCRIPTION_LENGTH)));
  }
}
