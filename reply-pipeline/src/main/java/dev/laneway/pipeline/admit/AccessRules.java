package dev.laneway.pipeline.admit;

import dev.laneway.pipeline.account.ConnectedAccount;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.GroupConfig;
import dev.laneway.pipeline.api.settings.GroupConfigNode;
import dev.laneway.pipeline.api.settings.ToolPolicy;
import dev.laneway.plugin.agent.ChatInstructions;
import dev.laneway.plugin.channel.RoomLayout;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.store.model.AccountId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Evaluates an account's allowlists and group chat settings for one message. */
final class AccessRules {
  private final ConnectedAccount connected;
  private final AccountConfig config;
  private final String configPath;

  AccessRules(ConnectedAccount connected) {
    this.connected = connected;
    this.config = connected.config();
    AccountId account = connected.id();
    this.configPath =
        "channels."
            + connected.traits().configKey()
            + (account.name().equals("default") ? "" : ".accounts." + account.name());
  }

  String formatKey(String name) {
    return configPath + "." + name;
  }

  boolean isListed(List<String> allowlist, Sender sender) {
    return connected.allowlistIds().isListed(allowlist, sender);
  }

  /** One level of a group chat's settings, with its configuration key. */
  private record Level(String key, GroupConfig config) {}

  /** The effective settings of one group chat. */
  final class GroupRules {
    /** Ordered from most to least specific. */
    private final List<Level> levels = new ArrayList<>();

    private @Nullable String missingKey;
    private int nestedLevelCount;

    /**
     * Resolves the settings of the group chat at {@code path}.
     *
     * @param originalId the chat's id before a migration, which the configuration may still use
     */
    GroupRules(List<String> path, String originalId) {
      RoomLayout layout = connected.traits().roomLayout();
      String outerId = findConfiguredId(connected.groups().keySet(), path.getFirst(), originalId);
      GroupConfigNode outer = connected.groups().get(outerId);
      String outerKey = formatKey(layout.key() + ".\"" + outerId + "\"");
      if (outer == null) {
        missingKey = outerKey;
        return;
      }
      if (path.size() > 1 && layout.innerKey() != null && !outer.children().isEmpty()) {
        String innerId = findConfiguredId(outer.children().keySet(), path.get(1), path.get(1));
        GroupConfig inner = outer.children().get(innerId);
        String innerKey = outerKey + "." + layout.innerKey() + ".\"" + innerId + "\"";
        if (inner != null) {
          levels.add(new Level(innerKey, inner));
          nestedLevelCount = 1;
        } else if (layout.innerListRestricts()) {
          missingKey = innerKey;
        }
      }
      levels.add(new Level(outerKey, outer.config()));
      GroupConfigNode wildcard = connected.groups().get("*");
      if (wildcard != null && !outerId.equals("*")) {
        GroupConfig wildcardConfig = wildcard.config();
        // A listed group chat inherits the wildcard entry's rules, except {@code enabled}.
        levels.add(
            new Level(
                formatKey(layout.key() + ".\"*\""),
                new GroupConfig(
                    null,
                    wildcardConfig.requireMention(),
                    wildcardConfig.users(),
                    wildcardConfig.allowFrom(),
                    wildcardConfig.roles(),
                    wildcardConfig.historyLimit(),
                    wildcardConfig.systemPrompt(),
                    wildcardConfig.tools())));
      }
    }

    private static String findConfiguredId(
        Set<String> configuredIds, String id, String originalId) {
      return Stream.of(id, originalId, "*").filter(configuredIds::contains).findFirst().orElse(id);
    }

    Optional<Rejection> checkGroup() {
      if (config.groupPolicy() == AccountConfig.GroupPolicy.DISABLED) {
        return Rejection.withoutReply(
            "group chats are disabled", "Set " + formatKey("groupPolicy") + " to \"allowlist\".");
      }
      if (missingKey != null && config.groupPolicy() == AccountConfig.GroupPolicy.ALLOWLIST) {
        return Rejection.withoutReply(
            "the group chat is not listed", "Add " + missingKey + ": {}.");
      }
      return findFirstLevel(group -> group.enabled() != null)
          .filter(level -> Boolean.FALSE.equals(level.config().enabled()))
          .flatMap(level ->
              Rejection.withoutReply(
                  "the group chat is disabled", "Set " + level.key() + ".enabled to true."));
    }

    Optional<Rejection> checkSender(Sender sender) {
      Optional<Level> level =
          findFirstLevel(group ->
              !group.users().isEmpty() || !group.allowFrom().isEmpty() || !group.roles().isEmpty());
      boolean allowed;
      String listKey;
      if (level.isPresent()) {
        GroupConfig group = level.get().config();
        allowed =
            isListed(group.users(), sender)
                || isListed(group.allowFrom(), sender)
                || !Collections.disjoint(group.roles(), sender.roles());
        listKey = level.get().key() + (group.allowFrom().isEmpty() ? ".users" : ".allowFrom");
      } else {
        List<String> senders =
            config.groupAllowFrom().isEmpty() ? config.allowFrom() : config.groupAllowFrom();
        allowed = senders.isEmpty() || isListed(senders, sender);
        listKey =
            formatKey("groupAllowFrom")
                + (config.groupAllowFrom().isEmpty()
                    ? " (while that is empty, allowFrom decides)"
                    : "");
      }
      return allowed
          ? Optional.empty()
          : Rejection.withoutReply(
              "the sender is not allowed in this group chat",
              "Add \"" + sender.id() + "\" to " + listKey + ".");
    }

    GroupChatSettings resolveSettings(int defaultHistoryLimit) {
      int historyLimit =
          findValue(GroupConfig::historyLimit)
              .orElse(Objects.requireNonNullElse(config.historyLimit(), defaultHistoryLimit));
      boolean mentionRequired =
          findValue(GroupConfig::requireMention).orElse(config.requireMention());
      return new GroupChatSettings(
          historyLimit,
          new ChatInstructions(joinSystemPrompts(), !mentionRequired),
          findValue(GroupConfig::tools).orElse(ToolPolicy.UNRESTRICTED));
    }

    /** Returns the group's prompt, or else the wildcard's, followed by the nested chat's. */
    private String joinSystemPrompts() {
      Stream<Level> groupLevel =
          levels.stream()
              .skip(nestedLevelCount)
              .filter(level -> level.config().systemPrompt() != null)
              .limit(1);
      return Stream.concat(groupLevel, levels.stream().limit(nestedLevelCount))
          .map(level -> Objects.requireNonNullElse(level.config().systemPrompt(), "").strip())
          .filter(prompt -> !prompt.isEmpty())
          .collect(Collectors.joining("\n\n"));
    }

    private <T> Optional<T> findValue(Function<GroupConfig, @Nullable T> getter) {
      return findFirstLevel(group -> getter.apply(group) != null)
          .map(level -> Objects.requireNonNull(getter.apply(level.config())));
    }

    Optional<Rejection> checkMentionRequired() {
      Optional<Level> level = findFirstLevel(group -> group.requireMention() != null);
      boolean required =
          level.map(found -> found.config().requireMention()).orElse(config.requireMention());
      String keyPrefix =
          level.or(() -> findFirstLevel(_ -> true)).map(Level::key).orElse(configPath);
      return required
          ? Rejection.withoutReply(
              "the message does not mention the bot",
              "Mention it, or set " + keyPrefix + ".requireMention to false.")
          : Optional.empty();
    }

    private Optional<Level> findFirstLevel(Predicate<GroupConfig> predicate) {
      return levels.stream().filter(level -> predicate.test(level.config())).findFirst();
    }
  }
}
