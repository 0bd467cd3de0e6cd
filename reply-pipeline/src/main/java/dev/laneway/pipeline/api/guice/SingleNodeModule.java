package dev.laneway.pipeline.api.guice;

import dev.laneway.pipeline.delivery.AccountOwnership;
import dev.laneway.pipeline.delivery.DeliveryService;
import dev.laneway.pipeline.delivery.Outbox;
import dev.laneway.pipeline.intake.RequestForwarder;
import dev.laneway.pipeline.loop.TransactionHooks;
import dev.laneway.pipeline.queue.PermitGate;
import dev.laneway.pipeline.service.Node;
import dev.laneway.pipeline.service.SingleNode;
import dev.laneway.pipeline.session.EventRelay;
import dev.laneway.pipeline.session.SessionOwnership;

/** Completes {@link PipelineModule} for a gateway that has its database to itself. */
public final class SingleNodeModule extends ComponentModule {
  @Override
  protected void configure() {
    bindComponent(Node.class, SingleNode.class);
    bind(DeliveryService.class).to(Outbox.class);
    bind(AccountOwnership.class).toInstance(AccountOwnership.ALL);
    bind(TransactionHooks.class).toInstance(TransactionHooks.NONE);
    bind(SessionOwnership.class).toInstance(SessionOwnership.EXCLUSIVE);
    bind(RequestForwarder.class).toInstance(RequestForwarder.NONE);
    bind(PermitGate.class).toInstance(PermitGate.OPEN);
    bind(EventRelay.class).toInstance(EventRelay.NONE);
  }
}
