package dev.laneway.pipeline.cluster;

import dev.laneway.pipeline.account.AccountHealth;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.intake.SessionRequestHandler;
import dev.laneway.pipeline.loop.TransactionHooks;
import dev.laneway.pipeline.run.ApprovalService;
import dev.laneway.pipeline.service.Node;
import dev.laneway.pipeline.session.PipelineListeners;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.pipeline.session.SessionEventBus;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.store.api.ClusterConnection;
import dev.laneway.store.api.ClusterNotification;
import dev.laneway.store.api.OutboxTable;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.AccountId;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This gateway as one node of a cluster: handles notifications, connection loss and periodic
 * polling.
 */
public final class ClusterNode implements Node, TransactionHooks {
  private static final Logger log = LoggerFactory.getLogger(ClusterNode.class);
  private static final long TICK_INTERVAL_MILLIS = 500;
  private static final int MAX_ORPHANS_PER_POLL = 1000;

  private final TransactionLoop loop;
  private final Store store;
  private final ClusterConnection connection;
  private final Executor blockingExecutor;
  private final SessionCache sessions;
  private final SessionLocks sessionLocks;
  private final AccountLocks accountLocks;
  private final SharedLaneQueues laneQueues;
  private final SessionRequestHandler requests;
  private final StoredRequestForwarder forwarder;
  private final RemoteMessageTracker remoteMessages;
  private final ClusterDeliveryService delivery;
  private final AttemptRefunder refunder;
  private final ApprovalService approvals;
  private final SessionEventBus events;
  private final PipelineListeners listeners;
  private long connectionLossCount;
  private boolean missedNotifications;
  private boolean polling;
  private boolean started;

  public ClusterNode(
      TransactionLoop loop,
      Store store,
      ClusterConnection connection,
      Executor blockingExecutor,
      SessionCache sessions,
      SessionLocks sessionLocks,
      AccountLocks accountLocks,
      SharedLaneQueues laneQueues,
      SessionRequestHandler requests,
      StoredRequestForwarder forwarder,
      RemoteMessageTracker remoteMessages,
      ClusterDeliveryService delivery,
      AttemptRefunder refunder,
      ApprovalService approvals,
      SessionEventBus events,
      PipelineListeners listeners) {
    this.loop = loop;
    this.store = store;
    this.connection = connection;
    this.blockingExecutor = blockingExecutor;
    this.sessions = sessions;
    this.sessionLocks = sessionLocks;
    this.accountLocks = accountLocks;
    this.laneQueues = laneQueues;
    this.requests = requests;
    this.forwarder = forwarder;
    this.remoteMessages = remoteMessages;
    this.delivery = delivery;
    this.refunder = refunder;
    this.approvals = approvals;
    this.events = events;
    this.listeners = listeners;
  }

  @Override
  public void start(Transaction transaction) {
    // The loop calls this again if another task rolls the transaction back, which undoes none of
    // it.
    if (started) {
      return;
    }
    started = true;
    events.subscribe(remoteMessages::onEvent);
    events.subscribe(delivery::onEvent);
    connection.listen(
        notifications ->
            loop.post(next ->
                notifications.forEach(notification ->
                    next.runCatching(() -> handleNotification(next, notification)))),
        () -> loop.post(_ -> missedNotifications = true));
    runTick(transaction);
  }

  @Override
  public void drain() {
    laneQueues.drain();
  }

  @Override
  public Channel createChannel(AccountId account, Supplier<Channel> factory, AccountHealth health) {
    return accountLocks.wrapChannel(account, factory, health);
  }

  /**
   * Detects a lost connection first, so that no task writes on a new connection under old locks.
   */
  @Override
  public void beforeTasks(Transaction transaction) {
    if (connectionLossCount != connection.getConnectionLossCount()) {
      connectionLossCount = connection.getConnectionLossCount();
      log.warn(
          "The database connection was lost, so this node releases its sessions and aborts their"
              + " runs");
      missedNotifications = true;
      accountLocks.onConnectionLost();
      sessionLocks.listLocked().forEach(refunder::refundAttempts);
      sessionLocks.onConnectionLost();
      laneQueues.onConnectionLost();
      sessions.discardAll();
    }
  }

  @Override
  public void afterTasks(Transaction transaction) {
    laneQueues.rebalance(transaction);
  }

  private void handleNotification(Transaction transaction, ClusterNotification notification) {
    switch (notification) {
      case ClusterNotification.Event(SessionEvent event) ->
          remoteMessages.publishRemoteEvent(transaction, event);
      case ClusterNotification.SessionChanged(String sessionKey, SessionChange change) ->
          events.publishChangeLocally(sessionKey, change);
      case ClusterNotification.RequestPending(String sessionKey) ->
          openSession(transaction, sessionKey);
      case ClusterNotification.RequestCompleted completed -> forwarder.completeRequest(completed);
      case ClusterNotification.LaneWorkAvailable(String lane) -> laneQueues.scheduleFill(lane);
      case ClusterNotification.DeliveryNotification forSender ->
          delivery.handleNotification(transaction, forSender);
    }
  }

  private void openSession(Transaction transaction, String sessionKey) {
    if (!laneQueues.isDraining() || sessions.findLoaded(sessionKey).isPresent()) {
      requests.openAndDrain(transaction, sessionKey);
    }
  }

  private void runTick(Transaction transaction) {
    loop.timers().schedule(TICK_INTERVAL_MILLIS, () -> runTick(loop.currentTransaction()));
    // Begins a database transaction, which is this node's keep-alive.
    transaction.tables();
    if (missedNotifications) {
      missedNotifications = false;
      recoverMissedNotifications(transaction);
    }
    accountLocks.reconcileLocks(transaction);
    delivery.stopStaleTyping(transaction);
    delivery.discardStaleStreams(transaction);
    approvals.pollDecisions(transaction);
    if (!laneQueues.isDraining()) {
      listeners.onClusterTick(transaction);
    }
    if (!polling) {
      polling = true;
      blockingExecutor.execute(this::pollOrphanedWork);
    }
  }

  private void recoverMissedNotifications(Transaction transaction) {
    Function<Tables, List<SessionEvent.MessageEnded>> endedQuery =
        remoteMessages.createEndedQuery();
    blockingExecutor.execute(() -> {
      try {
        List<SessionEvent.MessageEnded> ended = store.read(endedQuery);
        loop.post(_ -> ended.forEach(remoteMessages::replayEnd));
      } catch (StoreException e) {
        log.debug("Reading the outcomes of remote messages failed: {}", e.getMessage());
        loop.post(_ -> missedNotifications = true);
      }
    });
    delivery.reloadAllQueues(transaction);
  }

  /** Finds the work that a failed node or a lost notification left. Runs off the writer thread. */
  private void pollOrphanedWork() {
    try {
      OrphanedWork orphans = store.read(OrphanedWork::read);
      // Isolated, because a session that cannot be loaded is found again by every poll.
      orphans
          .sessionKeys()
          .forEach(key -> loop.postIsolated(transaction -> openSession(transaction, key)));
      orphans.lanes().forEach(lane -> loop.post(_ -> laneQueues.scheduleFill(lane)));
      loop.post(transaction -> delivery.resumeChats(transaction, orphans.chats()));
      // A separate, final query, because a managed database can deny the permission.
      store
          .read(tables -> tables.cluster().disconnectStalledNodes())
          .forEach(node -> log.warn("Disconnected the stalled node {}", node));
    } catch (StoreException e) {
      log.debug("Polling for orphaned work failed: {}", e.getMessage());
    } finally {
      loop.post(_ -> polling = false);
    }
  }

  private record OrphanedWork(
      List<String> sessionKeys, Set<String> lanes, List<OutboxTable.ChatKey> chats) {
    static OrphanedWork read(Tables tables) {
      return new OrphanedWork(
          tables.cluster().findOrphanedSessions(MAX_ORPHANS_PER_POLL),
          tables.cluster().getLaneQueueLengths().keySet(),
          tables.outbox().listChatsWithUnsent());
    }
  }
}
