package dev.laneway.pipeline.cluster;

import dev.laneway.pipeline.api.CommitRetrier;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.intake.SessionRequestHandler;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.store.model.SessionRequest;
import java.time.Duration;

/**
 * Reports the runs that this node's lost connection interrupted to their sessions' next owners,
 * which cannot distinguish that loss from a crash.
 */
public final class AttemptRefunder {
  private static final Duration RETRY_DELAY = Duration.ofMillis(250);

  private final SessionRequestHandler requests;
  private final CommitRetrier retrier;
  private final SessionCache sessions;

  AttemptRefunder(TransactionLoop loop, SessionRequestHandler requests, SessionCache sessions) {
    this.requests = requests;
    this.retrier = new CommitRetrier(loop, RETRY_DELAY);
    this.sessions = sessions;
  }

  /**
   * Submits a refund for a session whose lock was lost, once the store is available. An unloaded
   * session is included, because a rollback can have left its rows in a run.
   */
  void refundAttempts(String sessionKey) {
    if (sessions.findLoaded(sessionKey).map(AttemptRefunder::hasRun).orElse(true)) {
      retrier.submit(transaction -> {
        var _ =
            requests.executeOrForward(transaction, sessionKey, new SessionRequest.RefundAttempt());
      });
    }
  }

  private static boolean hasRun(Session session) {
    return session.groups().stream().anyMatch(group -> group.state().isInRun());
  }
}
