package dev.laneway.pipeline.run;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.outage.ProviderCallTracker;
import dev.laneway.pipeline.outage.SuspensionManager;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.queue.Cause;
import dev.laneway.queue.Dispatcher;
import dev.laneway.queue.Run;

/** Finishes, aborts and suspends runs. */
public final class RunTerminator {
  private final Dispatcher<MessageGroup> dispatcher;
  private final SessionCache sessions;
  private final ActiveRuns activeRuns;
  private final SuspensionManager suspensions;

  public RunTerminator(
      Dispatcher<MessageGroup> dispatcher,
      SessionCache sessions,
      ActiveRuns activeRuns,
      SuspensionManager suspensions) {
    this.dispatcher = dispatcher;
    this.sessions = sessions;
    this.activeRuns = activeRuns;
    this.suspensions = suspensions;
  }

  /** Aborts the run's thread before the commit, so that a stop also works when the disk is full. */
  public void abort(Transaction transaction, Run<MessageGroup> handle, Cause cause) {
    AsyncAgentRun run = activeRuns.remove(handle).orElse(null);
    if (run == null) {
      return;
    }
    run.providerCalls().close();
    run.notifications().abort();
    run.onPermitsReacquired();
    run.runDeactivationHooks();
    if (!run.isLaunched()) {
      finish(handle);
    }
    Session session = run.writer().session();
    try {
      if (!session.isDiscarded() && run.writer().hasMessages()) {
        sessions.touch(transaction, session);
        run.writer().savePartialOutput(transaction);
        if (cause == Cause.STALLED && run.providerCalls().hasTimedOut()) {
          suspensions.recordSuspension(
              transaction,
              run.writer().listUnansweredGroups(),
              run.providerCalls(),
              new AgentException("the model did not respond", ProviderCallTracker.WATCHDOG_ERROR));
        }
      }
    } finally {
      run.buffer().setTarget(null);
    }
  }

  /** Aborts every run for a shutdown. The next process resumes them without counting an attempt. */
  public void suspendAll(Transaction transaction) {
    for (AsyncAgentRun run : activeRuns.listRuns()) {
      Session session = run.writer().session();
      sessions.touch(transaction, session);
      run.writer().requeueWithoutAttempt(transaction);
      sessions.release(session);
    }
  }

  /**
   * Ends a run that has no available provider, and keeps its messages queued until one recovers.
   */
  void suspend(Transaction transaction, AsyncAgentRun run, AgentException failure) {
    transaction.runCatching(() -> {
      run.writer().savePartialOutput(transaction);
      suspensions.recordSuspension(
          transaction, run.writer().listUnansweredGroups(), run.providerCalls(), failure);
    });
    deactivate(run.handle());
    dispatcher.suspend(run.handle());
  }

  /** Releases the permits of a run that has ended. */
  void finish(Run<MessageGroup> handle) {
    deactivate(handle);
    dispatcher.finish(handle);
  }

  private void deactivate(Run<MessageGroup> handle) {
    activeRuns
        .remove(handle)
        .ifPresent(run -> {
          run.providerCalls().close();
          run.runDeactivationHooks();
          run.buffer().setTarget(null);
        });
  }
}
