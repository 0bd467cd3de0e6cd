package dev.laneway.runtime.privacy;

import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.SenderMention;
import java.util.List;

/** An entry of a channel's state that its plugin attributes to a sender. */
public record SenderStateEntry(String scope, String key) {
  /** Returns the entries of all accounts; empty if the sender's channel is not installed. */
  public static List<SenderStateEntry> findAll(
      Tables tables, Installation installation, SenderMention sender) {
    ChannelPlugin<?> plugin = installation.getPlugins().getChannels().get(sender.getChannel());
    if (plugin == null) {
      return List.of();
    }
    return tables.senderData(sender.getSenderId()).listChannelScopes().stream()
        .flatMap(scope ->
            plugin
                .findSenderStateKeys(
                    sender.getPlatformId(),
                    prefix -> tables.keyValues().listWithPrefix(scope, prefix))
                .stream()
                .map(key -> new SenderStateEntry(scope, key)))
        .toList();
  }
}
