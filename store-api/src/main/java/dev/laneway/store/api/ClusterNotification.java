package dev.laneway.store.api;

import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.Stopped;
import dev.laneway.store.model.DeliveryTarget;
import java.util.List;

/**
 * A best-effort message to the other nodes, sent when a transaction commits. A notification can be
 * lost, so it only announces rows that are also polled, or drives previews and indicators.
 */
public sealed interface ClusterNotification {
  record Event(SessionEvent event) implements ClusterNotification {}

  record SessionChanged(String sessionKey, SessionChange change) implements ClusterNotification {}

  record RequestPending(String sessionKey) implements ClusterNotification {}

  /** The result of the forwarded request with this number. */
  record RequestCompleted(long number, Stopped result) implements ClusterNotification {}

  record LaneWorkAvailable(String lane) implements ClusterNotification {}

  /** A notification for the node that holds an account's lock. */
  sealed interface DeliveryNotification extends ClusterNotification {}

  record OutboxChanged(OutboxTable.ChatKey chat) implements DeliveryNotification {}

  record Typing(DeliveryTarget target) implements DeliveryNotification {}

  record React(DeliveryTarget target, Outlet.Reaction reaction) implements DeliveryNotification {}

  record StreamStarted(DeliveryTarget target) implements DeliveryNotification {}

  /** An update of the session's streaming reply. */
  record StreamChanged(String sessionKey, Change change, String text)
      implements DeliveryNotification {
    /** The type of update. */
    public enum Change {
      APPEND,
      RESTART,
      TOOL,
      KEEP,
      DISCARD
    }
  }

  /** The session's streaming reply was committed as these outbox rows. */
  record StreamCommitted(String sessionKey, List<Long> rowNumbers)
      implements DeliveryNotification {}
}
