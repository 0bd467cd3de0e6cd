package dev.laneway.runtime.http;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.session.Conversations.Destination;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message from an HTTP client.
 *
 * @param deliverTo the chat that receives the answer, or null
 */
record Submission(
    AccountId account,
    String runId,
    String sessionKey,
    Sender sender,
    String text,
    List<Attachment> attachments,
    @Nullable Destination deliverTo) {

  MessageKey toKey() {
    return new MessageKey(account, runId, runId);
  }

  /** Each request is a chat of its own, so that it never shares a run or an answer with another. */
  InboundMessage toInboundMessage() {
    return new InboundMessage(
            runId,
            Address.of(runId),
            new Conversation.Named(sessionKey),
            sender,
            text,
            true,
            null,
            attachments,
            null)
        .withDeliverTo(deliverTo);
  }
}
