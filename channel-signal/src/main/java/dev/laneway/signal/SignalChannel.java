package dev.laneway.signal;

import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.support.Backoff;
import dev.laneway.support.Reconnector;
import dev.laneway.support.intake.OrderedIntake;
import java.time.Duration;
import java.util.Optional;

/** Connects one phone number to signal-cli. */
final class SignalChannel implements Channel {
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(2);

  private final SignalCliClient client;
  private final SignalOutlet outlet;
  private final OrderedIntake inboundExecutor;
  private final Reconnector reconnector;

  SignalChannel(SignalConfig config, ChannelContext context) {
    client = new SignalCliClient(config, context.network());
    var upstream = new UpstreamMonitor(client, context.health());
    outlet = new SignalOutlet(client, upstream);
    inboundExecutor = new OrderedIntake(context.time());
    var eventHandler = new SignalEventHandler(config.account(), context, inboundExecutor);
    reconnector =
        Reconnector.of(
            "signal",
            context,
            Backoff.RECONNECT,
            reportHealthy ->
                client.streamEvents(
                    () -> upstream.handleKeepAlive(reportHealthy), eventHandler::handleEvent));
  }

  @Override
  public void start() {
    reconnector.start();
  }

  @Override
  public Optional<Outlet> outlet() {
    return Optional.of(outlet);
  }

  @Override
  public byte[] download(Attachment.Remote attachment, long maxBytes)
      throws ChannelException, InterruptedException {
    return client.downloadAttachment(attachment.locator(), maxBytes);
  }

  @Override
  public void close() {
    reconnector.close();
    // The daemon does not redeliver events, so pending ones must be stored before closing.
    inboundExecutor.closeAfter(DRAIN_TIMEOUT);
    client.close();
  }
}
