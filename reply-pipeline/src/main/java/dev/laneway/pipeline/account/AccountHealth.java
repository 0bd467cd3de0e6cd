package dev.laneway.pipeline.account;

import dev.laneway.pipeline.api.AccountStatus;
import dev.laneway.plugin.channel.Health;
import dev.laneway.store.model.AccountId;
import java.time.Instant;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connection status that an account's channel last reported. Each change is logged once. */
public final class AccountHealth implements Health {
  private static final Logger log = LoggerFactory.getLogger(AccountHealth.class);

  private final AccountId account;
  private final InstantSource clock;
  private AccountStatus status;

  public AccountHealth(AccountId account, InstantSource clock) {
    this.account = account;
    this.clock = clock;
    this.status =
        new AccountStatus(account, AccountStatus.State.STARTING, clock.instant(), null, "", "");
  }

  public synchronized AccountStatus getStatus() {
    return status;
  }

  @Override
  public synchronized void alive() {
    if (status.state() != AccountStatus.State.ALIVE) {
      log.info("{} is receiving", account);
    }
    updateStatus(AccountStatus.State.ALIVE, "", "");
  }

  @Override
  public synchronized void failing(String problem, String remediation) {
    if (!problem.equals(status.problem())) {
      log.warn("{} cannot receive: {} {}", account, problem, remediation);
    }
    updateStatus(AccountStatus.State.FAILING, problem, remediation);
  }

  public void reportStartFailure(Throwable failure) {
    failing("its plugin could not start: " + failure, "Check channels." + account.channel() + ".");
  }

  public synchronized void reportStandby() {
    updateStatus(AccountStatus.State.STANDBY, "", "");
  }

  private void updateStatus(AccountStatus.State state, String problem, String remediation) {
    Instant now = clock.instant();
    status =
        new AccountStatus(
            account,
            state,
            status.state() == state ? status.since() : now,
            state == AccountStatus.State.ALIVE ? now : status.lastAlive(),
            problem,
            remediation);
  }
}
