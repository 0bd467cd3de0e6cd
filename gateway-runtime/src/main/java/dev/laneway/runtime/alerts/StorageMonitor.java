package dev.laneway.runtime.alerts;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.model.DeliveryTarget;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports that the database cannot be written or its disk is full. The alert needs no write: it
 * bypasses the outbox, and goes to the chats that were read last. Confined to one thread.
 */
final class StorageMonitor {
  private static final Logger log = LoggerFactory.getLogger(StorageMonitor.class);
  private static final String SUBJECT = "the storage";

  /**
   * An empty file needs no disk block. It exists while an alert is open, so a restart does not
   * repeat it.
   */
  private static final String MARKER_FILE = "storage-alert";

  private static final long MIN_FREE_BYTES = 50 << 20;
  private static final int MIN_FREE_PERCENT = 2;

  private final Store store;
  private final TransactionLoop loop;
  private final OutboxControl outbox;
  private final OwnerDirectory owners;
  private final LiveConfig config;
  private final Installation installation;
  private final Time time;
  private final Set<String> alertedOwners = new HashSet<>();
  private List<DeliveryTarget> ownerChats = List.of();
  private boolean isReportingNode;
  private TransactionLoop.@Nullable StoreFailure lastObservedFailure;
  private @Nullable Instant failingSince;
  private Instant lastFaultAt = Instant.MIN;
  private boolean alertedByEarlierProcess;
  private boolean isFirstCheck = true;

  StorageMonitor(
      Store store,
      TransactionLoop loop,
      OutboxControl outbox,
      OwnerDirectory owners,
      LiveConfig config,
      Installation installation,
      Time time) {
    this.store = store;
    this.loop = loop;
    this.outbox = outbox;
    this.owners = owners;
    this.config = config;
    this.installation = installation;
    this.time = time;
  }

  /**
   * Reports a failure that has lasted for {@code delay}, or a recovery that has lasted for a third
   * of it.
   *
   * @return true unless a commit has failed since the previous call
   */
  boolean checkStorage(Duration delay) throws InterruptedException {
    if (isFirstCheck) {
      isFirstCheck = false;
      restoreOpenAlert();
    }
    refreshRecipients();
    Optional<String> commitError = findCommitError();
    Optional<String> error = commitError.or(this::findDiskSpaceError);
    Instant now = time.instant();
    Instant since = requireNonNullElse(failingSince, now);
    if (error.isPresent()) {
      failingSince = since;
      lastFaultAt = now;
      if (!since.plus(delay).isAfter(now) && isReportingNode && !alertedByEarlierProcess) {
        sendAlert(
            AlertTexts.formatFailure(
                SUBJECT, installation.getScrubber().scrub(error.get()), since, now));
      }
    } else if (failingSince != null && lastFaultAt.plus(delay.dividedBy(3)).isBefore(now)) {
      endIncident(AlertTexts.formatRecovery(SUBJECT, since, now));
    }
    return commitError.isEmpty();
  }

  private void restoreOpenAlert() {
    long markedAtMillis = getMarkerFile().toFile().lastModified();
    if (markedAtMillis > 0) {
      alertedByEarlierProcess = true;
      failingSince = Instant.ofEpochMilli(markedAtMillis);
      lastFaultAt = time.instant();
    }
  }

  /**
   * In a cluster, the node that has been connected longest reports. It stays the same during a
   * failure.
   */
  private void refreshRecipients() {
    try {
      ownerChats = store.read(tables -> owners.selectChats(tables, _ -> true));
      if (store.clusterConnection().isEmpty()) {
        isReportingNode = true;
      } else if (failingSince == null) {
        String nodeName = config.get().storage().resolveNodeName();
        store.read(tables -> tables.cluster().listNodes()).stream()
            .findFirst()
            .ifPresent(oldest -> isReportingNode = oldest.name().equals(nodeName));
      }
    } catch (StoreException e) {
      log.debug("Keeping the previous alert recipients: {}", e.getMessage());
    }
  }

  /** During a failure it tests a write, because an idle gateway makes none. */
  private Optional<String> findCommitError() throws InterruptedException {
    if (failingSince != null) {
      tryCommit(transaction ->
          transaction.tables().keyValues().put("server", "probe", transaction.now().toString()));
    }
    Optional<TransactionLoop.StoreFailure> newFailure =
        loop.getLastFailure().filter(failure -> !failure.equals(lastObservedFailure));
    newFailure.ifPresent(failure -> lastObservedFailure = failure);
    return newFailure.map(TransactionLoop.StoreFailure::message);
  }

  private Optional<String> findDiskSpaceError() {
    if (store.clusterConnection().isPresent()) {
      return Optional.empty();
    }
    File database = installation.getStateDirectory().getDatabaseFile().toFile();
    return describeLowSpace(database, database.getUsableSpace(), database.getTotalSpace());
  }

  /** Returns an error if {@code freeBytes} is below both the absolute and the relative minimum. */
  static Optional<String> describeLowSpace(File database, long freeBytes, long totalBytes) {
    return freeBytes < Math.min(MIN_FREE_BYTES, totalBytes / 100 * MIN_FREE_PERCENT)
        ? Optional.of(
            "The disk of %s is nearly full: %d MB are free. Free some space"
                .formatted(database, freeBytes >> 20))
        : Optional.empty();
  }

  private void sendAlert(String markdown) throws InterruptedException {
    for (DeliveryTarget chat : ownerChats) {
      if (!alertedOwners.contains(chat.source().senderId()) && trySend(chat, markdown)) {
        alertedOwners.add(chat.source().senderId());
        try {
          Files.write(getMarkerFile(), new byte[0]);
        } catch (IOException e) {
          log.warn(
              "Cannot create {}, so a restart repeats the storage alert: {}",
              getMarkerFile(),
              e.toString());
        }
      }
    }
  }

  /** Returns false if the alert was certainly not delivered and a later attempt can succeed. */
  private boolean trySend(DeliveryTarget chat, String markdown) throws InterruptedException {
    try {
      outbox.sendUnstored(chat, markdown, time.instant());
      return true;
    } catch (ChannelException e) {
      log.debug(
          "Sending the storage alert on {} failed: {}", chat.source().account(), e.getMessage());
      return !(e.failure() instanceof Failure.Unavailable
          || e.failure() instanceof Failure.RateLimited);
    }
  }

  private void endIncident(String markdown) throws InterruptedException {
    if (alertedByEarlierProcess || !alertedOwners.isEmpty()) {
      List<DeliveryTarget> chats = ownerChats;
      if (!tryCommit(
          transaction ->
              chats.forEach(chat -> outbox.send(transaction, chat, markdown, List.of())))) {
        return;
      }
      try {
        Files.deleteIfExists(getMarkerFile());
      } catch (IOException e) {
        log.warn("Cannot delete {}: {}", getMarkerFile(), e.toString());
      }
    }
    failingSince = null;
    alertedByEarlierProcess = false;
    alertedOwners.clear();
  }

  private boolean tryCommit(Consumer<Transaction> task) throws InterruptedException {
    try {
      loop.run(task).get();
      return true;
    } catch (ExecutionException _) {
      // The loop has recorded the failure.
      return false;
    }
  }

  private Path getMarkerFile() {
    return installation.getStateDirectory().resolve(MARKER_FILE);
  }
}
