package dev.laneway.pipeline.api;

import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.queue.LaneStatus;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A read-only view of this node's lanes, sessions and runs. Only the writer thread can use it. */
public interface QueueInspector {
  List<LaneStatus> listLanes();

  /** Returns the session if it is loaded. The caller must not modify it. */
  Optional<SessionHandle> findLoadedSession(String sessionKey);

  /** Returns the loaded sessions. The caller must not modify them. */
  Stream<SessionHandle> streamLoadedSessions();

  boolean isRunning(String sessionKey);

  /** Returns the providers whose latest calls from this node have failed. */
  List<ProviderStatus> listFailingProviders();

  /** Returns the number of sessions that wait for a provider. */
  int getSuspendedCount();

  /** Returns the agents of the active runs, which can belong to an earlier configuration. */
  List<AgentDefinition> listActiveAgents();

  /** Returns true if no message is queued or running. */
  boolean isQueueEmpty();

  /** Returns true if no run is active and no send is due or in flight. */
  boolean isIdle();
}
