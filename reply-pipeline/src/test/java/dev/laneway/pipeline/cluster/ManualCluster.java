package dev.laneway.pipeline.cluster;

import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.assemble.MessageAggregator;
import dev.laneway.pipeline.delivery.Outbox;
import dev.laneway.pipeline.intake.RejectionRecorder;
import dev.laneway.pipeline.intake.SessionRequestHandler;
import dev.laneway.pipeline.outage.SuspensionManager;
import dev.laneway.pipeline.run.ActiveRuns;
import dev.laneway.pipeline.run.ApprovalService;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.PipelineListeners;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.pipeline.session.SessionEventBus;
import dev.laneway.queue.Dispatcher;
import dev.laneway.store.api.Store;
import java.util.concurrent.Executor;

/** The components of {@code ClusterModule}, wired by hand for {@code ManualPipeline}. */
public final class ManualCluster {
  public final NotificationPublisher notifier;
  public final ClusterAccountOwnership accountOwnership;
  public final SessionLocks sessionLocks;
  public final SharedQueueGate gate;

  private final TransactionLoop loop;
  private final Store store;

  /** Creates the components that the outbox and the session cache depend on. */
  public ManualCluster(TransactionLoop loop, Store store) {
    this.loop = loop;
    this.store = store;
    notifier = new NotificationPublisher(loop);
    accountOwnership = new ClusterAccountOwnership(notifier);
    sessionLocks = new SessionLocks(loop);
    gate = new SharedQueueGate(loop);
  }

  /** The components that depend on the outbox and the event bus. */
  public final class Services {
    public final ClusterDeliveryService delivery;
    public final StoredRequestForwarder forwarder;

    private final SessionEventBus events;
    private final RemoteMessageTracker remoteMessages;

    public Services(Outbox outbox, SessionEventBus events) {
      this.events = events;
      delivery = new ClusterDeliveryService(loop, outbox, accountOwnership, notifier);
      remoteMessages = new RemoteMessageTracker(loop, events);
      forwarder =
          new StoredRequestForwarder(
              loop, notifier, remoteMessages, new RejectionRecorder(delivery));
    }

    public SharedLaneQueues createLaneQueues(
        SessionCache sessions,
        Dispatcher<MessageGroup> dispatcher,
        ActiveRuns activeRuns,
        MessageAggregator aggregator,
        SuspensionManager suspensions) {
      return new SharedLaneQueues(
          loop,
          sessions,
          dispatcher,
          gate,
          new WaitingSessionPublisher(
              notifier,
              sessionLocks,
              sessions,
              dispatcher,
              activeRuns,
              aggregator,
              suspensions,
              gate));
    }

    public ClusterNode createNode(
        Executor blockingExecutor,
        SessionCache sessions,
        SharedLaneQueues laneQueues,
        SessionRequestHandler requests,
        ApprovalService approvals,
        PipelineListeners listeners) {
      return new ClusterNode(
          loop,
          store,
          store.clusterConnection().orElseThrow(),
          blockingExecutor,
          sessions,
          sessionLocks,
          new AccountLocks(loop, delivery, blockingExecutor),
          laneQueues,
          requests,
          forwarder,
          remoteMessages,
          delivery,
          new AttemptRefunder(loop, requests, sessions),
          approvals,
          events,
          listeners);
    }
  }
}
