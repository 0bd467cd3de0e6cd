package dev.laneway.discord;

import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.ThreadOpener;
import dev.laneway.support.ButtonLabels;
import dev.laneway.support.PlatformHttp;
import java.util.Map;
import java.util.Optional;
import net.dv8tion.jda.api.requests.ErrorResponse;
import net.dv8tion.jda.api.requests.Route;

/**
 * Opens a public thread on a request. The thread has the message's id, so a repeated call is safe.
 */
record DiscordThreadOpener(DiscordRestClient rest) implements ThreadOpener {
  private static final int MAX_NAME_LENGTH = 100;
  private static final int AUTO_ARCHIVE_MINUTES = 1440;

  @Override
  public Optional<OpenedThread> openThread(InboundMessage request)
      throws ChannelException, InterruptedException {
    if (!DiscordPosts.isMessageId(request.id())) {
      return Optional.empty();
    }
    String name =
        request
            .text()
            .lines()
            .map(String::strip)
            .filter(line -> !line.isEmpty())
            .findFirst()
            .orElse("Request from " + request.sender().name());
    try {
      rest.callWithRetry(
          Route.Channels.CREATE_THREAD_FROM_MESSAGE.compile(request.address().chat(), request.id()),
          PlatformHttp.json(
              Map.of(
                  "name",
                  ButtonLabels.truncateLabel(name, MAX_NAME_LENGTH),
                  "auto_archive_duration",
                  AUTO_ARCHIVE_MINUTES)));
    } catch (ChannelException e) {
      if (!DiscordApiException.hasErrorCode(
          e, ErrorResponse.THREAD_WITH_THIS_MESSAGE_ALREADY_EXISTS)) {
        throw e;
      }
    }
    return Optional.of(new OpenedThread(request.id(), GuildMetadataCache.toBranch(request.id())));
  }
}
