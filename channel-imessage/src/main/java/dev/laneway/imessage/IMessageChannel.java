package dev.laneway.imessage;

import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.support.Backoff;
import dev.laneway.support.Downloads;
import dev.laneway.support.Reconnector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/** Connects the Messages app of one Mac. */
final class IMessageChannel implements Channel {
  private final IMessageConfig config;
  private final WatchNotificationHandler notificationHandler;
  private final ImsgRpcClient client;
  private final IMessageOutlet outlet;
  private final Reconnector reconnector;

  private final HeicConverter heicConverter;

  IMessageChannel(IMessageConfig config, ChannelContext context) {
    this(config, context, new HeicConverter(HeicConverter.SIPS));
  }

  IMessageChannel(IMessageConfig config, ChannelContext context, HeicConverter heicConverter) {
    this.heicConverter = heicConverter;
    this.config = config;
    notificationHandler = new WatchNotificationHandler(config, context);
    client = new ImsgRpcClient(config, notificationHandler::handleNotification);
    outlet = new IMessageOutlet(client, context.time());
    reconnector =
        Reconnector.of(
            "imessage",
            context,
            Backoff.RECONNECT,
            new MessageWatcher(config, client, notificationHandler));
  }

  @Override
  public void start() {
    reconnector.start();
  }

  @Override
  public Optional<Outlet> outlet() {
    return Optional.of(outlet);
  }

  /** Reads the file only if both its path and its real path are under an attachment root. */
  @Override
  public byte[] download(Attachment.Remote attachment, long maxBytes)
      throws ChannelException, InterruptedException {
    try {
      Path file = Path.of(attachment.locator()).normalize();
      for (Path directory : config.resolveAttachmentRoots()) {
        if (file.startsWith(directory.toAbsolutePath().normalize())
            && file.toRealPath().startsWith(directory.toRealPath())) {
          byte[] bytes = Downloads.read(Files.newInputStream(file), Files.size(file), maxBytes);
          return HeicConverter.needsConversion(attachment, bytes)
              ? heicConverter.convertToJpeg(file, maxBytes)
              : bytes;
        }
      }
      throw new ChannelException(
          new Failure.Rejected(), "the file is outside channels.imessage.attachmentRoots");
    } catch (NoSuchFileException e) {
      throw new ChannelException(
          new Failure.Unavailable(), "Messages has not downloaded the file", e);
    } catch (IOException e) {
      throw new ChannelException(
          new Failure.Rejected(), "cannot read the file; the gateway needs Full Disk Access", e);
    }
  }

  @Override
  public void close() {
    reconnector.close();
    client.close();
    notificationHandler.close();
  }
}
