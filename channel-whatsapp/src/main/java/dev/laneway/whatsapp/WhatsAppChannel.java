package dev.laneway.whatsapp;

import dev.laneway.plugin.Registration;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.support.Backoff;
import dev.laneway.support.Reconnector;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Connects one business number. There is no persistent connection: Meta retries a webhook until it
 * receives status 200.
 */
final class WhatsAppChannel implements Channel {
  /** Token checks count against Meta's hourly rate limit. */
  private static final Backoff TOKEN_CHECK_BACKOFF =
      new Backoff(Duration.ofSeconds(5), TokenMonitor.POLL_INTERVAL);

  private final WhatsAppConfig config;
  private final ChannelContext context;
  private final GraphApi api;
  private final Outlet outlet;
  private final NotificationHandler notificationHandler;
  private final Reconnector tokenCheck;
  private final List<Registration> routes = new CopyOnWriteArrayList<>();

  WhatsAppChannel(WhatsAppConfig config, ChannelContext context) {
    this.config = config;
    this.context = context;
    this.api = new GraphApi(config, context.network());
    this.outlet = new WhatsAppOutlet(api);
    this.notificationHandler = new NotificationHandler(config.phoneNumberId(), context);
    this.tokenCheck =
        Reconnector.of(
            "whatsapp", context, TOKEN_CHECK_BACKOFF, new TokenMonitor(api, context.time()));
  }

  @Override
  public boolean receivesByWebhook() {
    return true;
  }

  @Override
  public void start() {
    WebhookHandler webhook = new WebhookHandler(config, notificationHandler);
    registerRoute("GET", webhook::handleVerification);
    registerRoute("POST", webhook::handleNotification);
    tokenCheck.start();
  }

  private void registerRoute(String method, Endpoints.Route route) {
    String path = config.resolveWebhookPath(context.account());
    routes.add(context.endpoints().route(method, path, Endpoints.Access.WEBHOOK, route));
  }

  @Override
  public Optional<Outlet> outlet() {
    return Optional.of(outlet);
  }

  @Override
  public byte[] download(Attachment.Remote attachment, long maxBytes)
      throws ChannelException, InterruptedException {
    return api.downloadMedia(attachment.locator(), maxBytes);
  }

  @Override
  public void close() {
    routes.forEach(Registration::close);
    tokenCheck.close();
    notificationHandler.close();
    api.close();
  }
}
