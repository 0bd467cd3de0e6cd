package dev.laneway.plugin.channel;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.session.Conversations;
import java.util.List;

/**
 * The gateway services available to one account's channel.
 *
 * @param account the account name; {@code default} unless several accounts are configured
 * @param commands the chat commands, for platforms that display a command menu
 * @param network the proxy and certificate authorities for this account's outbound connections
 */
public record ChannelContext(
    String account,
    Inbox inbox,
    ChannelState state,
    Health health,
    Endpoints endpoints,
    Conversations conversations,
    List<CommandInfo> commands,
    Time time,
    NetworkSettings network) {
  /** Creates a context with {@link NetworkSettings#DEFAULT}. */
  public ChannelContext(
      String account,
      Inbox inbox,
      ChannelState state,
      Health health,
      Endpoints endpoints,
      Conversations conversations,
      List<CommandInfo> commands,
      Time time) {
    this(
        account,
        inbox,
        state,
        health,
        endpoints,
        conversations,
        commands,
        time,
        NetworkSettings.DEFAULT);
  }
}
