package dev.laneway.pipeline.cluster;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.store.api.ClusterNotification;

/** Sends notifications to the other nodes. */
public interface ClusterNotifier {
  /** Sends {@code notification} if {@code transaction} commits. */
  void send(Transaction transaction, ClusterNotification notification);

  /** Sends a notification that depends on no write. Thread-safe. */
  void sendAsync(ClusterNotification notification);
}
