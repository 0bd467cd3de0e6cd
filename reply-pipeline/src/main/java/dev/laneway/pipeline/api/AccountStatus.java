package dev.laneway.pipeline.api;

import dev.laneway.store.model.AccountId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of an account's connection status.
 *
 * @param since when the account entered {@code state}
 * @param lastAlive when its channel last confirmed that it receives messages
 * @param problem empty unless the state is {@link State#FAILING}
 */
public record AccountStatus(
    AccountId account,
    State state,
    Instant since,
    @Nullable Instant lastAlive,
    String problem,
    String remediation) {
  /** The connection state. */
  public enum State {
    STARTING,
    /** Another node holds the account's lock. */
    STANDBY,
    ALIVE,
    FAILING
  }
}
