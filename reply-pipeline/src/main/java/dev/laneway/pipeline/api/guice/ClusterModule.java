package dev.laneway.pipeline.api.guice;

import com.google.inject.Provides;
import dev.laneway.pipeline.cluster.AccountLocks;
import dev.laneway.pipeline.cluster.AttemptRefunder;
import dev.laneway.pipeline.cluster.ClusterAccountOwnership;
import dev.laneway.pipeline.cluster.ClusterDeliveryService;
import dev.laneway.pipeline.cluster.ClusterNode;
import dev.laneway.pipeline.cluster.ClusterNotifier;
import dev.laneway.pipeline.cluster.NotificationPublisher;
import dev.laneway.pipeline.cluster.RemoteMessageTracker;
import dev.laneway.pipeline.cluster.SessionLocks;
import dev.laneway.pipeline.cluster.SharedLaneQueues;
import dev.laneway.pipeline.cluster.SharedQueueGate;
import dev.laneway.pipeline.cluster.StoredRequestForwarder;
import dev.laneway.pipeline.cluster.WaitingSessionPublisher;
import dev.laneway.pipeline.delivery.AccountOwnership;
import dev.laneway.pipeline.delivery.DeliveryService;
import dev.laneway.pipeline.intake.RequestForwarder;
import dev.laneway.pipeline.loop.TransactionHooks;
import dev.laneway.pipeline.queue.PermitGate;
import dev.laneway.pipeline.service.Node;
import dev.laneway.pipeline.session.EventRelay;
import dev.laneway.pipeline.session.SessionOwnership;
import dev.laneway.store.api.ClusterConnection;
import dev.laneway.store.api.Store;

/**
 * Completes {@link PipelineModule} for a gateway whose store has a {@link Store#clusterConnection}.
 */
public final class ClusterModule extends ComponentModule {
  @Override
  protected void configure() {
    bindComponents(AccountLocks.class, AttemptRefunder.class, RemoteMessageTracker.class);
    bindComponent(Node.class, ClusterNode.class);
    bind(TransactionHooks.class).to(ClusterNode.class);
    bindComponent(DeliveryService.class, ClusterDeliveryService.class);
    bindComponent(AccountOwnership.class, ClusterAccountOwnership.class);
    bindComponent(SessionOwnership.class, SessionLocks.class);
    bindComponent(RequestForwarder.class, StoredRequestForwarder.class);
    bindComponent(PermitGate.class, SharedQueueGate.class);
    bindComponents(SharedLaneQueues.class, WaitingSessionPublisher.class);
    bindComponent(ClusterNotifier.class, NotificationPublisher.class);
    bind(EventRelay.class).to(NotificationPublisher.class);
  }

  @Provides
  static ClusterConnection provideConnection(Store store) {
    return store
        .clusterConnection()
        .orElseThrow(
            () -> new IllegalStateException("ClusterModule requires a store that nodes can share"));
  }
}
