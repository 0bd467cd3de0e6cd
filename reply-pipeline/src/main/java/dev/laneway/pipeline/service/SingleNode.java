package dev.laneway.pipeline.service;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.delivery.Outbox;
import dev.laneway.pipeline.session.SessionCache;

/** A node that has the database to itself, and therefore recovers all unfinished work. */
public final class SingleNode implements Node {
  private final Outbox outbox;
  private final SessionCache sessions;

  public SingleNode(Outbox outbox, SessionCache sessions) {
    this.outbox = outbox;
    this.sessions = sessions;
  }

  @Override
  public void start(Transaction transaction) {
    outbox.recover(transaction);
    sessions.recover(transaction);
  }
}
