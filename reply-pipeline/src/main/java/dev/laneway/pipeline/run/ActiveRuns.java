package dev.laneway.pipeline.run;

import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.plugin.session.SessionView;
import dev.laneway.queue.Run;
import dev.laneway.store.model.StoredMessage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The active runs, by session. An aborted run is not listed, although it can still hold its permit.
 */
public final class ActiveRuns {
  private final TransactionLoop loop;
  private final Map<String, AsyncAgentRun> runsBySession = new LinkedHashMap<>();

  public ActiveRuns(TransactionLoop loop) {
    this.loop = loop;
  }

  public boolean isRunning(String sessionKey) {
    return findBySession(sessionKey).isPresent();
  }

  public int size() {
    loop.checkInLoop();
    return runsBySession.size();
  }

  public List<AsyncAgentRun> listRuns() {
    loop.checkInLoop();
    return List.copyOf(runsBySession.values());
  }

  /** Returns the text that the session's run has streamed and not committed. */
  public Optional<SessionView.Draft> findDraft(String sessionKey) {
    return findBySession(sessionKey).flatMap(run -> run.buffer().getSnapshot());
  }

  /**
   * Returns the steers that the session's run has taken. They stay stored as queued until it
   * consumes them.
   */
  public List<StoredMessage> listTakenSteers(String sessionKey) {
    return findBySession(sessionKey).map(AsyncAgentRun::listTakenSteers).orElse(List.of());
  }

  public void notifySteers(Run<MessageGroup> handle) {
    findByHandle(handle).ifPresent(run -> run.notifications().notifySteers());
  }

  public void notifyPermitsReacquired(Run<MessageGroup> handle) {
    findByHandle(handle).ifPresent(AsyncAgentRun::onPermitsReacquired);
  }

  void add(AsyncAgentRun run) {
    runsBySession.put(run.handle().session(), run);
  }

  Optional<AsyncAgentRun> remove(Run<MessageGroup> handle) {
    Optional<AsyncAgentRun> run = findByHandle(handle);
    run.ifPresent(_ -> runsBySession.remove(handle.session()));
    return run;
  }

  private Optional<AsyncAgentRun> findByHandle(Run<MessageGroup> handle) {
    return findBySession(handle.session()).filter(run -> run.handle().equals(handle));
  }

  private Optional<AsyncAgentRun> findBySession(String sessionKey) {
    loop.checkInLoop();
    return Optional.ofNullable(runsBySession.get(sessionKey));
  }
}
