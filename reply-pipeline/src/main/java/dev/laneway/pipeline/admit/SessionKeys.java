package dev.laneway.pipeline.admit;

import dev.laneway.pipeline.api.settings.AgentBinding;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.api.settings.SessionConfig;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.store.model.AccountId;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds session keys. */
final class SessionKeys {
  private SessionKeys() {}

  /**
   * Returns the session key of a message. For a migrated group chat, {@code conversation} must have
   * the original id.
   */
  static String forMessage(
      PipelineSettings settings, AccountId account, Conversation conversation, String senderId) {
    return switch (conversation) {
      case Conversation.Named(String key) -> settings.canonicalizeKey(key);
      case Conversation.Direct(var branch) ->
          buildKey(
              settings,
              account,
              conversation,
              senderId,
              getDirectScope(settings.session(), account, senderId),
              branch);
      case Conversation.Room group ->
          buildKey(
              settings,
              account,
              group,
              senderId,
              account.channel() + ":" + group.kind() + ":" + group.id(),
              group.branch());
    };
  }

  private static String buildKey(
      PipelineSettings settings,
      AccountId account,
      Conversation conversation,
      String senderId,
      String scope,
      @Nullable String branch) {
    String agentId = settings.defaultAgent();
    int bestRank = -1;
    for (AgentBinding binding : settings.bindings()) {
      int rank = rankMatch(binding.match(), account, conversation, senderId);
      if (rank > bestRank) {
        bestRank = rank;
        agentId = binding.agentId();
      }
    }
    var key = new SessionKey(agentId, scope);
    return (branch == null ? key : key.withSuffix(branch)).toString();
  }

  private static String getDirectScope(SessionConfig config, AccountId account, String senderId) {
    String qualifiedId = account.qualifySenderId(senderId);
    String peer =
        config.identityLinks().entrySet().stream()
            .filter(link -> link.getValue().stream().anyMatch(qualifiedId::equalsIgnoreCase))
            .map(Map.Entry::getKey)
            .min(Comparator.naturalOrder())
            .orElse(senderId);
    return switch (config.dmScope()) {
      case MAIN -> "main";
      case PER_PEER -> "direct:" + peer;
      case PER_CHANNEL_PEER -> account.channel() + ":direct:" + peer;
      case PER_ACCOUNT_CHANNEL_PEER -> account.channel() + ":" + account.name() + ":direct:" + peer;
    };
  }

  /** Returns the specificity of {@code match}, or -1 if it does not match. */
  private static int rankMatch(
      AgentBinding.Match match, AccountId account, Conversation conversation, String senderId) {
    boolean anyAccount = match.accountId() == null || match.accountId().equals("*");
    List<String> groupIds =
        conversation instanceof Conversation.Room group
            ? Stream.concat(Stream.of(group.id()), group.path().stream()).toList()
            : List.of();
    AgentBinding.Peer peer = match.peer();
    boolean applies =
        match.channel().equals(account.channel())
            && (anyAccount || account.name().equals(match.accountId()))
            && (match.guildId() == null || groupIds.contains(match.guildId()))
            && (peer == null
                || (peer.kind() == AgentBinding.Kind.DIRECT
                    ? groupIds.isEmpty() && peer.id().equals(senderId)
                    : groupIds.contains(peer.id())));
    return applies
        ? (peer == null ? 0 : 4) + (match.guildId() == null ? 0 : 2) + (anyAccount ? 0 : 1)
        : -1;
  }
}
