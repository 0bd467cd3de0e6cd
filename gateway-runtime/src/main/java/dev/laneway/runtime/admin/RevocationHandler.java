package dev.laneway.runtime.admin;

import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.Stopped;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.OutboxTable;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Cancels the unfinished messages of senders whose access was revoked. */
public final class RevocationHandler {
  /** Its id completes the recorded reason "it was cancelled by …". */
  private static final Requester INVITATION_REVOKER =
      new Requester("an operator, who revoked its sender's invitation", true);

  /** The number of latest messages in which a sender's private chats are looked up. */
  private static final int MAX_SCANNED_MESSAGES = 1000;

  private final TransactionLoop loop;
  private final Conversations conversations;
  private final GuestSenderIds guestSenderIds;
  private final OutboxControl outbox;

  RevocationHandler(
      TransactionLoop loop,
      Conversations conversations,
      GuestSenderIds guestSenderIds,
      OutboxControl outbox) {
    this.outbox = outbox;
    this.loop = loop;
    this.conversations = conversations;
    this.guestSenderIds = guestSenderIds;
  }

  /** Cancels the messages of the guest {@code clientId} and returns their count. */
  public CompletableFuture<Long> cancelGuestMessages(String clientId) {
    return loop.call(transaction ->
            guestSenderIds.listSenderIds(clientId).stream()
                .flatMap(senderId ->
                    transaction.tables().search().listUnfinishedFromSender(senderId).stream())
                .toList())
        .thenCompose(unfinished -> cancelMessages(unfinished, INVITATION_REVOKER));
  }

  /**
   * Cancels the messages and returns their count. A started run in a group chat is shared, so it
   * continues.
   *
   * @param unfinished newest first, so that a cancellation does not start the next message
   */
  CompletableFuture<Long> cancelMessages(List<StoredMessage> unfinished, Requester revoker) {
    List<CompletableFuture<Stopped>> results =
        unfinished.stream()
            .filter(message -> !message.source().isGroup() || message.state().startedAt() == null)
            .map(message -> conversations.cancel(message.sessionKey(), message.number(), revoker))
            .toList();
    return CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
        .thenApply(
            _ -> results.stream().mapToLong(result -> result.join().messageIds().size()).sum());
  }

  /**
   * Discards everything that is unsent in the private chats of {@code senderId}, including job
   * output.
   */
  void discardUnsentReplies(Transaction transaction, String senderId) {
    Tables tables = transaction.tables();
    Set<OutboxTable.ChatKey> chats =
        tables.messages().listLatestFromSender(senderId, MAX_SCANNED_MESSAGES).stream()
            .map(StoredMessage::source)
            .filter(source -> !source.isGroup())
            .map(source -> new OutboxTable.ChatKey(source.account(), source.address().chat()))
            .collect(Collectors.toSet());
    Predicate<OutboxRow> isInChats =
        row -> chats.contains(new OutboxTable.ChatKey(row.account(), row.address().chat()));
    for (OutboxTable.ChatKey chat : chats) {
      // A chat can have rows of several sessions, and each call discards those of one.
      int discardedCount;
      do {
        discardedCount =
            tables
                .outbox()
                .findFirstUnsent(chat.account(), chat.chat())
                .map(row ->
                    outbox.discardUnsent(
                        transaction,
                        row.sessionKey(),
                        isInChats,
                        "the recipient's pairing was revoked"))
                .orElse(0);
      } while (discardedCount > 0);
    }
  }
}
