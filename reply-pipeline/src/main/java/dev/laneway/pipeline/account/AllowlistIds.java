package dev.laneway.pipeline.account;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.GroupConfigNode;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.store.model.AccountId;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The sender id of each entry in an account's allowlists, as normalized by its plugin. */
public record AllowlistIds(Map<String, String> idByEntry) {
  private static final String WILDCARD = "*";

  /** Calls plugin code, so it must not run in a transaction. */
  public static AllowlistIds normalize(
      AccountId account,
      ChannelPlugin<?> plugin,
      AccountConfig config,
      Map<String, GroupConfigNode> groups) {
    Stream<List<String>> groupLists =
        groups.values().stream()
            .flatMap(
                node -> Stream.concat(Stream.of(node.config()), node.children().values().stream()))
            .flatMap(group -> Stream.of(group.users(), group.allowFrom()));
    return new AllowlistIds(
        Stream.concat(Stream.of(config.allowFrom(), config.groupAllowFrom()), groupLists)
            .flatMap(List::stream)
            .distinct()
            .collect(
                Collectors.toUnmodifiableMap(
                    entry -> entry, entry -> normalizeEntry(account, plugin, entry))));
  }

  private static String normalizeEntry(AccountId account, ChannelPlugin<?> plugin, String entry) {
    String prefix = account.qualifySenderId("");
    String id = entry.strip();
    if (id.regionMatches(true, 0, prefix, 0, prefix.length())) {
      id = id.substring(prefix.length());
    }
    return id.equals(WILDCARD)
        ? id
        : requireNonNull(
            plugin.normalizeSenderId(id),
            "ChannelPlugin.normalizeSenderId() returned null for " + id);
  }

  /**
   * Returns true if {@code allowlist}, which must be one of the account's, matches {@code sender}.
   */
  public boolean isListed(List<String> allowlist, Sender sender) {
    return allowlist.stream()
        .map(entry -> requireNonNull(idByEntry.get(entry)))
        .anyMatch(
            id -> id.equals(WILDCARD) || id.equals(sender.id()) || sender.aliases().contains(id));
  }
}
