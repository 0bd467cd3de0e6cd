package dev.laneway.telegram;

import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.support.Backoff;
import dev.laneway.support.Downloads;
import dev.laneway.support.Reconnector;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import org.telegram.telegrambots.meta.api.methods.GetFile;

/** The channel of one Telegram bot. */
final class TelegramChannel implements Channel {
  private final BotApiClient api;
  private final Outlet sender;
  private final UpdateSource updateSource;
  private final Reconnector reconnector;
  private final Duration commentTimeout;

  TelegramChannel(TelegramConfig config, ChannelContext context) {
    api = new BotApiClient(config, context.network());
    var messageIds = new MessageIdCodec(config.getBotId());
    sender = new TelegramSender(api, messageIds, config.richMessages());
    URI webhookUrl = config.webhookUrl();
    updateSource =
        webhookUrl == null
            ? new UpdatePoller(api, config.pollTimeoutSeconds(), context.time(), context.health())
            : new WebhookReceiver(api, webhookUrl, config, context.endpoints(), context.time());
    // A poll returns a comment and its forward in one batch.
    commentTimeout = Duration.ofMillis(webhookUrl == null ? 0 : config.webhookCommentTimeoutMs());
    var connection = new TelegramConnection(api, messageIds, updateSource, context);
    reconnector = Reconnector.of("telegram", context, Backoff.RECONNECT, connection);
  }

  @Override
  public boolean receivesByWebhook() {
    return updateSource instanceof WebhookReceiver;
  }

  @Override
  public Duration getCommentTimeout() {
    return commentTimeout;
  }

  @Override
  public void start() {
    updateSource.open();
    reconnector.start();
  }

  @Override
  public Optional<Outlet> outlet() {
    return Optional.of(sender);
  }

  @Override
  public byte[] download(Attachment.Remote attachment, long maxBytes)
      throws ChannelException, InterruptedException {
    if (attachment.size() > maxBytes) {
      throw Downloads.tooLarge(maxBytes);
    }
    try {
      return api.downloadFile(
          api.callMethod(new GetFile(attachment.locator())).path("file_path").asText(), maxBytes);
    } catch (BotApiException e) {
      throw e.toChannelException();
    }
  }

  @Override
  public void close() {
    reconnector.close();
    updateSource.close();
    api.close();
  }
}
