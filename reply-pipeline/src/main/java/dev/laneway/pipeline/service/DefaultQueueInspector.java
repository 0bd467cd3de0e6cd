package dev.laneway.pipeline.service;

import dev.laneway.pipeline.api.ProviderStatus;
import dev.laneway.pipeline.api.QueueInspector;
import dev.laneway.pipeline.api.SessionHandle;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.delivery.Outbox;
import dev.laneway.pipeline.outage.CircuitBreakers;
import dev.laneway.pipeline.outage.SuspensionManager;
import dev.laneway.pipeline.run.ActiveRuns;
import dev.laneway.pipeline.run.ApprovalService;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.queue.Dispatcher;
import dev.laneway.queue.LaneStatus;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Implements {@link QueueInspector} on this node's in-memory state. */
public final class DefaultQueueInspector implements QueueInspector {
  private final TransactionLoop loop;
  private final Dispatcher<MessageGroup> dispatcher;
  private final SessionCache sessions;
  private final ActiveRuns activeRuns;
  private final Outbox outbox;
  private final CircuitBreakers breakers;
  private final SuspensionManager suspensions;
  private final ApprovalService approvals;

  public DefaultQueueInspector(
      TransactionLoop loop,
      Dispatcher<MessageGroup> dispatcher,
      SessionCache sessions,
      ActiveRuns activeRuns,
      Outbox outbox,
      CircuitBreakers breakers,
      SuspensionManager suspensions,
      ApprovalService approvals) {
    this.loop = loop;
    this.dispatcher = dispatcher;
    this.sessions = sessions;
    this.activeRuns = activeRuns;
    this.outbox = outbox;
    this.breakers = breakers;
    this.suspensions = suspensions;
    this.approvals = approvals;
  }

  @Override
  public List<LaneStatus> listLanes() {
    loop.checkInLoop();
    return dispatcher.lanes();
  }

  @Override
  public Optional<SessionHandle> findLoadedSession(String sessionKey) {
    return sessions.findLoaded(sessionKey).map(session -> session);
  }

  @Override
  public Stream<SessionHandle> streamLoadedSessions() {
    return sessions.streamLoaded().map(session -> session);
  }

  @Override
  public boolean isRunning(String sessionKey) {
    return activeRuns.isRunning(sessionKey);
  }

  @Override
  public List<AgentDefinition> listActiveAgents() {
    return activeRuns.listRuns().stream().map(run -> run.context().agent()).toList();
  }

  @Override
  public boolean isQueueEmpty() {
    loop.checkInLoop();
    return dispatcher.isIdle();
  }

  @Override
  public boolean isIdle() {
    // A run that waits for an approval loses nothing in a shutdown.
    return activeRuns.size() == approvals.getWaitingCount() && outbox.isDrained();
  }

  @Override
  public List<ProviderStatus> listFailingProviders() {
    return breakers.listFailing();
  }

  @Override
  public int getSuspendedCount() {
    loop.checkInLoop();
    return suspensions.getSuspendedCount();
  }
}
