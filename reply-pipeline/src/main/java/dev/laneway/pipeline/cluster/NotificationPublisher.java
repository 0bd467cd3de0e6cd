package dev.laneway.pipeline.cluster;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.session.EventRelay;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.store.api.ClusterNotification;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Batches this node's notifications, and broadcasts them in order with the transaction's commit.
 */
public final class NotificationPublisher implements ClusterNotifier, EventRelay {
  private final TransactionLoop loop;
  private final Queue<ClusterNotification> asyncNotifications = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean flushScheduled = new AtomicBoolean();
  private final List<ClusterNotification> batch = new ArrayList<>();

  public NotificationPublisher(TransactionLoop loop) {
    this.loop = loop;
  }

  @Override
  public void send(Transaction transaction, ClusterNotification notification) {
    drainAsyncNotifications(transaction);
    addToBatch(transaction, notification);
  }

  @Override
  public void sendAsync(ClusterNotification notification) {
    asyncNotifications.add(notification);
    if (flushScheduled.compareAndSet(false, true)) {
      loop.post(transaction -> {
        flushScheduled.set(false);
        drainAsyncNotifications(transaction);
      });
    }
  }

  @Override
  public void relay(Transaction transaction, SessionEvent event) {
    send(transaction, new ClusterNotification.Event(event));
  }

  @Override
  public void relayChange(Transaction transaction, String sessionKey, SessionChange change) {
    send(transaction, new ClusterNotification.SessionChanged(sessionKey, change));
  }

  @Override
  public void relayTransient(SessionEvent event) {
    sendAsync(new ClusterNotification.Event(event));
  }

  /** Keeps the deltas of a message ahead of its end event. */
  private void drainAsyncNotifications(Transaction transaction) {
    for (ClusterNotification notification = asyncNotifications.poll();
        notification != null;
        notification = asyncNotifications.poll()) {
      addToBatch(transaction, notification);
    }
  }

  private void addToBatch(Transaction transaction, ClusterNotification notification) {
    if (batch.isEmpty()) {
      transaction.onRollback(_ -> batch.clear());
      transaction.beforeCommit(() -> {
        List<ClusterNotification> notifications = List.copyOf(batch);
        batch.clear();
        transaction.tables().cluster().broadcast(notifications);
      });
    }
    batch.add(notification);
  }
}
