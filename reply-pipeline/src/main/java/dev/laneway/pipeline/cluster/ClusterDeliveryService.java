package dev.laneway.pipeline.cluster;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.delivery.DeliveryService;
import dev.laneway.pipeline.delivery.LocalReplyStream;
import dev.laneway.pipeline.delivery.Outbox;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.store.api.ClusterNotification;
import dev.laneway.store.api.OutboxTable;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.DeliveryTarget;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;

/**
 * Delivery in a cluster. Any node stores outbox rows, and only the node that owns the account sends
 * them, so ordering and rate limits are enforced on one node. Previews, typing indicators and
 * reactions reach that node as notifications.
 */
public final class ClusterDeliveryService implements DeliveryService {
  private static final int MAX_CHECKS_PER_POLL = 20;

  private record HostedStream(long messageNumber, LocalReplyStream stream) {}

  private final Outbox outbox;
  private final ClusterAccountOwnership ownership;
  private final TransactionLoop loop;
  private final ClusterNotifier notifier;

  /**
   * Typing indicators by message number. Each lasts until its message ends, even if the session
   * moves to another node.
   */
  private final SequencedMap<Long, Registration> typingByMessage = new LinkedHashMap<>();

  /** The reply streams of other nodes that this node displays. */
  private final SequencedMap<String, HostedStream> streamsBySession = new LinkedHashMap<>();

  /** The streams whose messages the previous poll found ended. */
  private List<Map.Entry<String, HostedStream>> endedStreams = List.of();

  /**
   * Creates the service.
   *
   * @param ownership the same instance that {@code outbox} was created with
   */
  public ClusterDeliveryService(
      TransactionLoop loop,
      Outbox outbox,
      ClusterAccountOwnership ownership,
      ClusterNotifier notifier) {
    this.loop = loop;
    this.outbox = outbox;
    this.ownership = ownership;
    this.notifier = notifier;
  }

  /** Starts sending for {@code account}, after recovering the previous owner's state. */
  public void acquireAccount(Transaction transaction, AccountId account) {
    ownership.add(account);
    outbox.recoverAccount(transaction, account);
  }

  public boolean isOwned(AccountId account) {
    return ownership.isOwned(account);
  }

  /** Returns true if a call for {@code account} is in flight or its result is uncommitted. */
  public boolean isSending(AccountId account) {
    return outbox.isSending(account);
  }

  /**
   * Stops sending for {@code account}, and records for the next owner that no call is in flight.
   */
  public void handOverAccount(Transaction transaction, AccountId account) {
    try {
      outbox.markCleanShutdown(transaction, account);
    } finally {
      releaseAccount(account);
    }
  }

  /** Stops sending for {@code account} without writing, because another node may already own it. */
  public void releaseAccount(AccountId account) {
    ownership.remove(account);
    outbox.evictAccount(account);
  }

  /**
   * Loads the chats in {@code withUnsent} whose in-memory queue is empty. The other queues reload
   * after each send.
   */
  public void resumeChats(Transaction transaction, List<OutboxTable.ChatKey> withUnsent) {
    withUnsent.stream()
        .filter(key -> isOwned(key.account()) && !outbox.hasLoadedRows(key))
        .forEach(key -> outbox.reloadQueue(transaction, key));
  }

  /** Reloads the head row of every queue, because notifications may have been lost. */
  public void reloadAllQueues(Transaction transaction) {
    outbox.reloadAllQueues(transaction);
  }

  public void handleNotification(
      Transaction transaction, ClusterNotification.DeliveryNotification notification) {
    switch (notification) {
      case ClusterNotification.OutboxChanged(OutboxTable.ChatKey chat) -> {
        if (ownership.isOwned(chat.account())) {
          outbox.reloadQueue(transaction, chat);
        }
      }
      case ClusterNotification.Typing(DeliveryTarget target) -> showTyping(target);
      case ClusterNotification.React(DeliveryTarget target, Outlet.Reaction reaction) ->
          outbox.sendReaction(target, reaction);
      case ClusterNotification.StreamStarted(DeliveryTarget target) -> {
        discardStream(target.sessionKey());
        if (isOwned(target)) {
          streamsBySession.put(
              target.sessionKey(),
              new HostedStream(target.messageNumber(), outbox.openStream(target)));
        }
      }
      case ClusterNotification.StreamChanged changed -> applyStreamChange(changed);
      case ClusterNotification.StreamCommitted(String sessionKey, List<Long> rows) ->
          Optional.ofNullable(streamsBySession.remove(sessionKey))
              .ifPresent(hosted -> {
                transaction.afterCommit(() -> hosted.stream().onReplyStored(rows));
                // The notification is not delivered again, so the reply is sent as new messages.
                transaction.onRollback(_ -> hosted.stream().discard());
              });
    }
  }

  private void applyStreamChange(ClusterNotification.StreamChanged changed) {
    HostedStream hosted = streamsBySession.get(changed.sessionKey());
    if (hosted == null) {
      return;
    }
    switch (changed.change()) {
      case APPEND -> hosted.stream().append(changed.text());
      case RESTART -> hosted.stream().restart();
      case TOOL -> hosted.stream().showTool(changed.text());
      case DISCARD -> discardStream(changed.sessionKey());
      case KEEP -> {
        streamsBySession.remove(changed.sessionKey());
        hosted.stream().keep();
      }
    }
  }

  private void discardStream(String sessionKey) {
    Optional.ofNullable(streamsBySession.remove(sessionKey))
        .ifPresent(hosted -> hosted.stream().discard());
  }

  /** Removes the typing indicator and preview of a message that ended on any node. */
  public void onEvent(SessionEvent event) {
    if (event instanceof SessionEvent.MessageEnded(MessageStatus status, _)) {
      onMessageEnded(status);
    }
  }

  private void onMessageEnded(MessageStatus status) {
    Optional.ofNullable(typingByMessage.remove(status.number())).ifPresent(Registration::close);
    HostedStream hosted = streamsBySession.get(status.sessionKey());
    if (hosted != null && hosted.messageNumber() == status.number()) {
      discardStream(status.sessionKey());
    }
  }

  /**
   * Checks a batch of typing indicators against the store, because a message's end event can arrive
   * before its typing notification.
   */
  public void stopStaleTyping(Transaction transaction) {
    for (long number : typingByMessage.keySet().stream().limit(MAX_CHECKS_PER_POLL).toList()) {
      typingByMessage.putLast(number, requireNonNull(typingByMessage.get(number)));
      if (hasEnded(transaction, number)) {
        requireNonNull(typingByMessage.remove(number)).close();
      }
    }
  }

  /**
   * Discards the previews whose final notification was lost. It waits one poll after a message's
   * end, because that notification can still be in transit.
   */
  public void discardStaleStreams(Transaction transaction) {
    for (Map.Entry<String, HostedStream> ended : endedStreams) {
      if (streamsBySession.remove(ended.getKey(), ended.getValue())) {
        ended.getValue().stream().discard();
      }
    }
    List<Map.Entry<String, HostedStream>> batch =
        streamsBySession.entrySet().stream()
            .limit(MAX_CHECKS_PER_POLL)
            .map(Map.Entry::copyOf)
            .toList();
    batch.forEach(entry -> streamsBySession.putLast(entry.getKey(), entry.getValue()));
    endedStreams =
        batch.stream()
            .filter(entry -> hasEnded(transaction, entry.getValue().messageNumber()))
            .toList();
  }

  private static boolean hasEnded(Transaction transaction, long messageNumber) {
    return transaction
        .tables()
        .messages()
        .find(messageNumber)
        .filter(message -> message.state().outcome() == null)
        .isEmpty();
  }

  private boolean isOwned(DeliveryTarget target) {
    return ownership.isOwned(target.source().account());
  }

  private boolean isRemote(DeliveryTarget target) {
    return !isOwned(target) && !outbox.isHistoryOnly(target.source().account());
  }

  private void showTyping(DeliveryTarget target) {
    if (isOwned(target)) {
      typingByMessage.computeIfAbsent(target.messageNumber(), _ -> outbox.startTyping(target));
    }
  }

  @Override
  public Registration startTyping(DeliveryTarget target) {
    if (isRemote(target)) {
      notifier.sendAsync(new ClusterNotification.Typing(target));
    } else {
      showTyping(target);
    }
    return () -> {};
  }

  @Override
  public void sendReaction(DeliveryTarget target, Outlet.Reaction reaction) {
    if (isRemote(target)) {
      notifier.sendAsync(new ClusterNotification.React(target, reaction));
    } else {
      outbox.sendReaction(target, reaction);
    }
  }

  @Override
  public ReplyStream openStream(DeliveryTarget target) {
    if (isRemote(target)) {
      return new RemoteReplyStream(outbox, notifier, loop.timers(), target);
    }
    // The run may have moved here from a node that crashed while its preview was displayed.
    if (isOwned(target)) {
      loop.post(_ -> discardStream(target.sessionKey()));
    }
    return outbox.openStream(target);
  }

  @Override
  public void send(
      Transaction transaction, DeliveryTarget target, String markdown, List<StoredFile> files) {
    outbox.send(transaction, target, markdown, files);
  }

  @Override
  public Map<String, String> getCommandSpellings(AccountId account) {
    return outbox.getCommandSpellings(account);
  }
}
