package dev.laneway.pipeline.api;

import dev.laneway.plugin.Registration;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.store.model.AccountId;
import java.util.Optional;

/** Direct access to a connected account's channel, for diagnostics. Thread-safe. */
public interface AccountProbes {
  /** Observes an account's inbound events before admission. Its methods must not block. */
  interface Probe {
    /**
     * Returns true if {@code message} is meant for this probe. It is then logged as rejected, and
     * starts no run.
     */
    boolean claimMessage(InboundMessage message);

    void onDeliveryFailed(String sentMessageId, String reason);
  }

  /** Returns the account's outlet. Calls to it bypass the outbox and its rate limits. */
  Optional<Outlet> findOutlet(AccountId account);

  /** Attaches {@code probe} to {@code account}, replacing any other. */
  Registration attachProbe(AccountId account, Probe probe);
}
