package dev.laneway.webchat;

import dev.laneway.plugin.server.Client;
import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.MethodException.Code;
import dev.laneway.plugin.server.Scope;
import dev.laneway.plugin.session.Conversations;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The parameters of the {@code agent} method. The components are protocol fields. */
record AgentParams(
    @Nullable String sessionKey,
    @Nullable String agentId,
    @Nullable String message,
    String idempotencyKey,
    List<Upload> attachments,
    @Nullable Boolean deliver,
    @Nullable String channel,
    @Nullable String to,
    @Nullable String accountId,
    @Nullable String threadId) {

  ChatMutationMethods.SendParams toSendParams() {
    return new ChatMutationMethods.SendParams(
        sessionKey, agentId, message, idempotencyKey, attachments);
  }

  /**
   * Returns the chat that also receives the answer; empty unless {@code deliver} is true.
   *
   * @throws MethodException if {@code client} is no admin, or no account can send to that chat
   */
  Optional<Conversations.Destination> resolveDestination(
      Client client, Conversations conversations) {
    if (!Boolean.TRUE.equals(deliver)) {
      return Optional.empty();
    }
    if (!client.has(Scope.ADMIN)) {
      throw new MethodException(Code.FORBIDDEN, "deliver requires operator.admin");
    }
    Conversations.Destination destination;
    try {
      destination = Conversations.Destination.parse(channel, accountId, to, threadId);
    } catch (IllegalArgumentException e) {
      throw new MethodException(Code.INVALID_REQUEST, String.valueOf(e.getMessage()));
    }
    if (!conversations.canSend(destination)) {
      throw new MethodException(
          Code.INVALID_REQUEST,
          "no account %s/%s can send to a chat"
              .formatted(destination.channel(), destination.account()));
    }
    return Optional.of(destination);
  }
}
