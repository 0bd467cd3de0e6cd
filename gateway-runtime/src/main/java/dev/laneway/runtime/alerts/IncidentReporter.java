package dev.laneway.runtime.alerts;

import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.store.model.DeliveryTarget;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports the failures and recoveries of channels and providers. Each alert commits with its {@link
 * Incident}, so neither a restart nor another node repeats it. Confined to the writer thread.
 */
final class IncidentReporter {
  private static final Logger log = LoggerFactory.getLogger(IncidentReporter.class);
  private static final String SCOPE = "alerts";

  /** The delay before a failure that outlasted another node's recovery notice is reported again. */
  private static final Duration PERSISTENT_FAULT_INTERVAL = Duration.ofHours(1);

  private final HealthProbe probe;
  private final OwnerDirectory owners;
  private final OutboxControl outbox;
  private final Installation installation;
  private final Map<Subject, Instant> firstFaultTimes = new HashMap<>();
  private final Map<Subject, Instant> lastFaultTimes = new HashMap<>();

  IncidentReporter(
      HealthProbe probe, OwnerDirectory owners, OutboxControl outbox, Installation installation) {
    this.probe = probe;
    this.owners = owners;
    this.outbox = outbox;
    this.installation = installation;
  }

  /**
   * Reports each fault that has lasted for {@code delay}, and each recovery that has lasted for a
   * third of it.
   */
  void reportChanges(Transaction transaction, Duration delay) {
    Instant now = transaction.now();
    Map<Subject, HealthProbe.Fault> faults = probe.listFaults(transaction);
    Map<Subject, Incident> incidents = readIncidents(transaction);
    firstFaultTimes.keySet().retainAll(faults.keySet());
    faults.forEach((subject, fault) -> {
      lastFaultTimes.put(subject, now);
      Instant firstSeenAt = firstFaultTimes.computeIfAbsent(subject, _ -> now);
      Incident previous = incidents.get(subject);
      if (!firstSeenAt.plus(delay).isAfter(now) && isUnreported(previous, firstSeenAt, fault)) {
        var incident =
            new Incident(
                fault.affectsOnlySends() ? Incident.State.SENDS_FAILING : Incident.State.FAILING,
                fault.since(),
                now);
        String error = installation.getScrubber().scrub(fault.error());
        reportIncident(
            transaction,
            subject,
            previous,
            incident,
            faults.keySet(),
            AlertTexts.formatFailure(subject.toMarkdown(), error, fault.since(), now));
      }
    });
    incidents.forEach((subject, incident) -> {
      if (incident.isOpen()
          && lastFaultTimes
              .getOrDefault(subject, Instant.MIN)
              .plus(delay.dividedBy(3))
              .isBefore(now)
          && probe.hasWorkedSince(
              subject, incident.reportedAt(), incident.state() == Incident.State.SENDS_FAILING)) {
        reportIncident(
            transaction,
            subject,
            incident,
            new Incident(Incident.State.RECOVERED, incident.since(), now),
            faults.keySet(),
            AlertTexts.formatRecovery(subject.toMarkdown(), incident.since(), now));
      }
    });
  }

  private static boolean isUnreported(
      @Nullable Incident previous, Instant firstSeenAt, HealthProbe.Fault fault) {
    return previous == null
        || (!previous.isOpen()
            && (firstSeenAt.isAfter(previous.reportedAt())
                || fault
                    .lastSeenAt()
                    .isAfter(previous.reportedAt().plus(PERSISTENT_FAULT_INTERVAL))));
  }

  /** Has no effect if another node has replaced {@code previous}. */
  private void reportIncident(
      Transaction transaction,
      Subject subject,
      @Nullable Incident previous,
      Incident next,
      Set<Subject> failingHere,
      String markdown) {
    transaction.tables().acquireTransactionLock(SCOPE);
    Map<Subject, Incident> incidents = readIncidents(transaction);
    if (!Objects.equals(incidents.put(subject, next), previous)) {
      return;
    }
    transaction.tables().keyValues().put(SCOPE, subject.toKey(), next.encode());
    List<DeliveryTarget> chats =
        owners.selectChats(
            transaction.tables(),
            account -> {
              Subject channel = Subject.ofAccount(account);
              return !failingHere.contains(channel)
                  && !(incidents.containsKey(channel) && incidents.get(channel).isOpen());
            });
    chats.forEach(chat -> outbox.send(transaction, chat, markdown, List.of()));
    transaction.afterCommit(() ->
        log.info(
            "Alert to {} owner chats: {} is {}",
            chats.size(),
            subject.toKey(),
            EnumNames.format(next.state())));
  }

  private static Map<Subject, Incident> readIncidents(Transaction transaction) {
    Map<Subject, Incident> incidents = new HashMap<>();
    transaction
        .tables()
        .keyValues()
        .listWithPrefix(SCOPE, "")
        .forEach((key, value) ->
            Subject.parseKey(key)
                .ifPresent(subject ->
                    Incident.decode(value)
                        .ifPresent(incident -> incidents.put(subject, incident))));
    return incidents;
  }
}
