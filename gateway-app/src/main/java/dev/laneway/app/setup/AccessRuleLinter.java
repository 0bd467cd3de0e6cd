package dev.laneway.app.setup;

import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.AccountConfig.DmPolicy;
import dev.laneway.pipeline.api.settings.AccountConfig.GroupPolicy;
import dev.laneway.pipeline.api.settings.SessionConfig;
import dev.laneway.plugin.Finding;
import dev.laneway.runtime.config.ChannelAccount;
import dev.laneway.runtime.config.Config;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Detects valid access rules that reject all senders, admit all senders or can never match. */
final class AccessRuleLinter {
  private AccessRuleLinter() {}

  static List<CheckResult> lint(Config config) {
    var checks = new ArrayList<CheckResult>();
    // The server authenticates web chat users, so channel access rules do not apply to them.
    List<ChannelAccount<?>> accounts =
        config.channels().stream().filter(account -> !account.usesServerAuthentication()).toList();
    for (ChannelAccount<?> account : accounts) {
      lintAccount(account)
          .forEach(finding -> checks.add(new CheckResult(account.getDisplayName(), finding)));
    }
    Consumer<Finding> addFinding = finding -> checks.add(new CheckResult("access", finding));
    if (!accounts.isEmpty() && config.commands().ownerAllowFrom().isEmpty()) {
      addFinding.accept(
          Finding.warning(
              "commands.ownerAllowFrom is empty, so no chat user is an owner",
              "Send /whoami to the bot, and put the id in commands.ownerAllowFrom."));
    }
    if (config.session().dmScope() == SessionConfig.DmScope.MAIN) {
      addFinding.accept(
          Finding.warning(
              "all direct chats share one history, so each sender's messages appear in other"
                  + " senders' prompts",
              "Remove session.dmScope, unless there is only one sender."));
    }
    Set<String> enabledChannels =
        config.channels().stream()
            .map(account -> account.plugin().id())
            .collect(Collectors.toSet());
    BiConsumer<String, Stream<String>> checkChannelReferences =
        (key, channels) ->
            channels
                .distinct()
                .filter(channel -> !enabledChannels.contains(channel))
                .forEach(channel ->
                    addFinding.accept(
                        Finding.warning(
                            "%s names the channel \"%s\", which is not enabled"
                                .formatted(key, channel),
                            "Use one of "
                                + String.join(", ", new TreeSet<>(enabledChannels))
                                + ", or remove the entry.")));
    checkChannelReferences.accept(
        "bindings", config.bindings().stream().map(binding -> binding.match().channel()));
    checkChannelReferences.accept(
        "messages.queue.byChannel", config.messages().queue().byChannel().keySet().stream());
    checkChannelReferences.accept(
        "messages.queue.debounceMsByChannel",
        config.messages().queue().debounceMsByChannel().keySet().stream());
    checkChannelReferences.accept(
        "commands.ownerAllowFrom",
        config.commands().ownerAllowFrom().stream()
            .map(owner -> owner.substring(0, owner.indexOf(':')).toLowerCase(Locale.ROOT)));
    return checks;
  }

  private static List<Finding> lintAccount(ChannelAccount<?> account) {
    AccountConfig rules = account.accountConfig();
    String key = account.getKeyPath();
    String groupsKey = key + "." + account.plugin().roomLayout().key();
    var findings = new ArrayList<Finding>();

    boolean emptyAllowlist = rules.dmPolicy() == DmPolicy.ALLOWLIST && rules.allowFrom().isEmpty();
    boolean directMessagesBlocked = emptyAllowlist || rules.dmPolicy() == DmPolicy.DISABLED;
    boolean groupsBlocked =
        rules.groupPolicy() == GroupPolicy.DISABLED
            || (rules.groupPolicy() == GroupPolicy.ALLOWLIST
                && account.groups().values().stream()
                    .allMatch(group -> Objects.equals(group.config().enabled(), false)));
    if (directMessagesBlocked && groupsBlocked) {
      findings.add(
          Finding.error(
              "the rules reject all senders, in direct and group chats",
              "List senders in %s.allowFrom or group chats in %s, or set dmPolicy to pairing."
                  .formatted(key, groupsKey)));
    } else if (emptyAllowlist) {
      findings.add(
          Finding.warning(
              "dmPolicy is allowlist and allowFrom is empty, so all direct messages are rejected",
              "List senders in " + key + ".allowFrom, or set dmPolicy to pairing."));
    } else if (rules.groupPolicy() == GroupPolicy.DISABLED && !account.groups().isEmpty()) {
      findings.add(
          Finding.warning(
              "group chats are listed, but groupPolicy is disabled",
              "Set " + key + ".groupPolicy to allowlist, or remove " + groupsKey + "."));
    }
    if (!directMessagesBlocked && rules.allowFrom().contains("*")) {
      findings.add(
          Finding.warning(
              "any sender can send direct messages and consume model tokens",
              "Set limits.tokensPerDay, or remove \"*\" from "
                  + key
                  + ".allowFrom and use pairing."));
    }
    Stream.of(rules.allowFrom(), rules.groupAllowFrom(), account.groups().keySet())
        .flatMap(Collection::stream)
        .filter(id -> account.plugin().normalizeSenderId(id).matches("[@#].*"))
        .forEach(name ->
            findings.add(
                Finding.warning(
                    "\"" + name + "\" is a name, and rules match only ids",
                    "Replace it under "
                        + key
                        + "; `laneway why` shows the ids of rejected senders and chats.")));
    return findings;
  }
}
