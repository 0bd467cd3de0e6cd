package dev.laneway.whatsappweb;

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

/** Connects one WhatsApp account as a linked device. */
final class WhatsAppWebChannel implements Channel {
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(2);

  private final OrderedIntake messageIntake;
  private final OrderedIntake stateWriter;
  private final MediaDownloader downloader;
  private final WhatsAppWebOutlet outlet;
  private final Reconnector reconnector;

  WhatsAppWebChannel(WhatsAppWebConfig config, ChannelContext context, SidecarInstaller installer) {
    messageIntake = new OrderedIntake(context.time());
    stateWriter = new OrderedIntake(context.time());
    downloader = new MediaDownloader(config.webSocketUrl(), context.network());
    var cache = new MessageCache();
    var deviceState = new DeviceState(context.state(), stateWriter);
    var inboundHandler =
        new InboundHandler(context.inbox(), messageIntake, new MessageMapper(deviceState), cache);
    var supervisor =
        new ConnectionSupervisor(
            config,
            context,
            installer,
            deviceState,
            new DurableStorage(deviceState, inboundHandler, cache));
    outlet = new WhatsAppWebOutlet(supervisor, installer, cache);
    reconnector = Reconnector.of("whatsappweb", context, Backoff.RECONNECT, supervisor);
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
    return downloader.downloadMedia(attachment, maxBytes);
  }

  @Override
  public void close() {
    reconnector.close();
    messageIntake.closeAfter(DRAIN_TIMEOUT);
    stateWriter.closeAfter(DRAIN_TIMEOUT);
    downloader.close();
  }
}
