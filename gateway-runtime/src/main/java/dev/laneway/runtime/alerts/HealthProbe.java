package dev.laneway.runtime.alerts;

import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.AccountStatus;
import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.ProviderStatus;
import dev.laneway.pipeline.api.QueueInspector;
import dev.laneway.pipeline.api.RunObserver;
import dev.laneway.pipeline.api.SendHealth;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.model.StoredMessage;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** This node's view of which channel accounts and providers fail, and of when each last worked. */
final class HealthProbe implements RunObserver, RunObserver.Factory, OutboxControl.SendListener {
  /**
   * A current failure.
   *
   * @param lastSeenAt when a call last failed
   * @param affectsOnlySends true for an account that receives messages
   */
  record Fault(String error, Instant since, Instant lastSeenAt, boolean affectsOnlySends) {}

  private final AccountManager accounts;
  private final OutboxControl outbox;
  private final QueueInspector queues;
  private final Time time;
  private final Map<Subject, Instant> lastSuccessTimes = new ConcurrentHashMap<>();
  private final Map<Subject, Instant> lastFailureTimes = new ConcurrentHashMap<>();

  HealthProbe(AccountManager accounts, OutboxControl outbox, QueueInspector queues, Time time) {
    this.accounts = accounts;
    this.outbox = outbox;
    this.queues = queues;
    this.time = time;
  }

  Map<Subject, Fault> listFaults(Transaction transaction) {
    Instant now = transaction.now();
    Map<Subject, Fault> faults = new LinkedHashMap<>();
    for (SendHealth health : outbox.listFailingSends(transaction)) {
      faults.put(
          Subject.ofAccount(health.account()),
          new Fault("cannot send: " + health.lastError(), health.since(), now, true));
    }
    for (AccountStatus status : accounts.listStatuses()) {
      if (status.state() == AccountStatus.State.FAILING) {
        faults.put(
            Subject.ofAccount(status.account()),
            new Fault(
                "cannot receive: " + status.problem() + " " + status.remediation(),
                status.since(),
                now,
                false));
      }
    }
    for (ProviderStatus status : queues.listFailingProviders()) {
      Subject subject = Subject.ofProvider(status.provider());
      faults.put(
          subject,
          new Fault(
              status.lastError(),
              status.since(),
              lastFailureTimes.getOrDefault(subject, status.since()),
              false));
    }
    return faults;
  }

  /**
   * Returns true if {@code subject} has worked on this node since {@code cutoff}. The absence of a
   * fault is not enough, because a restart or a reload clears faults.
   */
  boolean hasWorkedSince(Subject subject, Instant cutoff, boolean requiresSend) {
    if (subject.kind() == Subject.Kind.PROVIDER || requiresSend) {
      return !lastSuccessTimes.getOrDefault(subject, Instant.MIN).isBefore(cutoff);
    }
    return accounts.listStatuses().stream()
        .anyMatch(status ->
            Subject.ofAccount(status.account()).equals(subject)
                && status.state() == AccountStatus.State.ALIVE
                && !status.since().isBefore(cutoff));
  }

  @Override
  public RunObserver createObserver(StoredMessage message) {
    return this;
  }

  @Override
  public CallObserver onModelCallStarted(String model) {
    return (result, _) ->
        (result == Result.OK ? lastSuccessTimes : lastFailureTimes)
            .put(Subject.ofProvider(model), time.instant());
  }

  @Override
  public void onSendAttempted(
      OutboxRow row, Instant startedAt, Instant endedAt, @Nullable Failure failure) {
    if (failure == null) {
      lastSuccessTimes.put(Subject.ofAccount(row.account()), endedAt);
    }
  }
}
