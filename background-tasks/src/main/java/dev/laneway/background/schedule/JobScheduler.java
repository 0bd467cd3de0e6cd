package dev.laneway.background.schedule;

import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.background.config.CronConfig;
import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.background.support.RetryingTimer;
import dev.laneway.pipeline.api.PipelineListener;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.store.api.JobTable;
import dev.laneway.store.model.Job;
import dev.laneway.store.model.StoredJob;
import dev.laneway.store.model.TaskOwner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores jobs and fires them when they are due. The next fire time is computed from the time of
 * firing, so any number of missed times cause one execution.
 */
public final class JobScheduler implements PipelineListener {
  private static final Logger log = LoggerFactory.getLogger(JobScheduler.class);
  private static final int MAX_TEXT_LENGTH = 20_000;

  /** Bounds the delay that due jobs add to users' messages, which share the writer thread. */
  private static final int MAX_JOBS_PER_TRANSACTION = 25;

  private static final Duration BUSY_RETRY_DELAY = Duration.ofSeconds(2);

  private final JobRunner runner;
  private final Supplier<BackgroundSettings> settings;
  private final RetryingTimer timer;

  JobScheduler(TransactionLoop loop, JobRunner runner, Supplier<BackgroundSettings> settings) {
    this.runner = runner;
    this.settings = settings;
    this.timer = new RetryingTimer(loop, this::fireDueJobs);
  }

  /** Fires the due jobs and schedules the next one. Only the writer thread can call this. */
  public void reschedule() {
    timer.scheduleWithin(0);
  }

  /** Another node can have added a job and then stopped. */
  @Override
  public void onClusterTick(Transaction transaction) {
    reschedule();
  }

  public JobInfo addJob(Transaction transaction, Job job) throws RequestRejectedException {
    CronConfig config = requireEnabled();
    if (job.text().isBlank() || job.text().length() > MAX_TEXT_LENGTH) {
      throw new RequestRejectedException(
          "a job needs a text of 1 to " + MAX_TEXT_LENGTH + " characters");
    }
    JobTable jobs = transaction.tables().jobs();
    if (job.createdByAgent()
        && retainValid(transaction, jobs.listBySender(job.owner().source().senderId())).size()
            >= config.maxJobsPerSender()) {
      throw new RequestRejectedException(
          "this sender already has " + config.maxJobsPerSender() + " jobs (cron.maxJobsPerSender)");
    }
    StoredJob stored = jobs.insert(job, computeNextFireTime(transaction, job));
    scheduleTimer(transaction, stored);
    return JobInfo.of(stored);
  }

  /** Lists all jobs, followed by the quarantined ones. */
  public List<JobInfo> listJobs(Transaction transaction) {
    JobTable jobs = transaction.tables().jobs();
    List<JobInfo> infos = new ArrayList<>();
    retainValid(transaction, jobs.listAll()).forEach(stored -> infos.add(JobInfo.of(stored)));
    jobs.listQuarantined().forEach((id, text) -> infos.add(JobInfo.ofQuarantined(id, text)));
    return infos;
  }

  /** Lists a sender's jobs in one chat only, because those of other chats can be private. */
  public List<JobInfo> listOwnJobs(Transaction transaction, TaskOwner owner) {
    return retainValid(
            transaction, transaction.tables().jobs().listBySender(owner.source().senderId()))
        .stream()
        .filter(stored -> stored.job().owner().hasSameChat(owner))
        .map(JobInfo::of)
        .toList();
  }

  public JobInfo removeOwnJob(Transaction transaction, TaskOwner owner, long id)
      throws RequestRejectedException {
    if (listOwnJobs(transaction, owner).stream().noneMatch(job -> job.id() == id)) {
      throw new RequestRejectedException("you have no job " + id + " in this chat");
    }
    return removeJob(transaction, id);
  }

  public JobInfo removeJob(Transaction transaction, long id) throws RequestRejectedException {
    transaction.tables().lockBackgroundWork();
    Optional<StoredJob> stored = findJob(transaction, id);
    JobInfo info =
        stored.isPresent() ? JobInfo.of(stored.get()) : requireQuarantined(transaction, id);
    transaction.tables().jobs().delete(id);
    return info;
  }

  /** Pauses or resumes a job. A one-time job whose time has passed fires when it is resumed. */
  public JobInfo setPaused(Transaction transaction, long id, boolean paused)
      throws RequestRejectedException {
    StoredJob stored = lockJob(transaction, id);
    Instant nextFireAt =
        paused
            ? null
            : Objects.requireNonNullElseGet(
                stored.nextFireAt(), () -> computeNextFireTime(transaction, stored.job()));
    return JobInfo.of(updateJob(transaction, stored.withNextFireAt(nextFireAt)));
  }

  /** Executes a job immediately, without changing its next fire time. */
  public JobInfo runJob(Transaction transaction, long id) throws RequestRejectedException {
    requireEnabled();
    StoredJob stored = lockJob(transaction, id);
    if (isRunning(transaction, stored) || runner.isBlocked(transaction, stored.job())) {
      throw new RequestRejectedException(
          "job " + id + " is still running, or its session or lane is busy");
    }
    return JobInfo.of(
        updateJob(transaction, stored.withLastTaskId(runner.executeJob(transaction, stored))));
  }

  private void fireDueJobs(Transaction transaction) {
    if (!settings.get().cron().enabled()) {
      return;
    }
    for (long id : transaction.tables().jobs().listNextIds(MAX_JOBS_PER_TRANSACTION)) {
      Optional<StoredJob> stored = findJob(transaction, id);
      if (stored.isEmpty()) {
        // The job was quarantined or removed, so the jobs beyond this batch need another query.
        timer.scheduleWithin(1);
        continue;
      }
      scheduleTimer(transaction, stored.get());
      Instant nextFireAt = stored.get().nextFireAt();
      if (nextFireAt == null) {
        continue;
      }
      if (nextFireAt.isAfter(transaction.now())) {
        return;
      }
      // Every node polls, so the row is read again under the lock to fire each time once.
      transaction.tables().lockBackgroundWork();
      findJob(transaction, id)
          .filter(current -> nextFireAt.equals(current.nextFireAt()))
          .ifPresent(current -> fireJob(transaction, current));
    }
  }

  private void fireJob(Transaction transaction, StoredJob stored) {
    Job job = stored.job();
    if (!runner.isAuthorized(transaction, job)) {
      log.warn(
          "Paused job {}: cron.tool, the chat's access rules or an invitation no longer allow {}",
          stored.id(),
          job.owner().source().senderId());
      updateJob(transaction, stored.withNextFireAt(null));
      return;
    }
    Optional<Instant> nextFireAt = Schedules.findNextTime(job.schedule(), transaction.now());
    long taskId = stored.lastTaskId();
    boolean running = isRunning(transaction, stored);
    if (running && nextFireAt.isPresent()) {
      log.info("Skipped an execution of job {}: its task {} has not ended", stored.id(), taskId);
    } else if (running || runner.isBlocked(transaction, job)) {
      nextFireAt = Optional.of(transaction.now().plus(BUSY_RETRY_DELAY));
    } else {
      taskId = runner.executeJob(transaction, stored);
    }
    if (nextFireAt.isPresent()) {
      updateJob(transaction, stored.withNextFireAt(nextFireAt.get()).withLastTaskId(taskId));
    } else {
      transaction.tables().jobs().delete(stored.id());
    }
  }

  private StoredJob updateJob(Transaction transaction, StoredJob stored) {
    transaction.tables().jobs().update(stored);
    scheduleTimer(transaction, stored);
    return stored;
  }

  /** The delay is at least 1 ms, so that the next batch runs in another transaction. */
  private void scheduleTimer(Transaction transaction, StoredJob stored) {
    Instant nextFireAt = stored.nextFireAt();
    if (nextFireAt != null) {
      timer.scheduleWithin(
          Math.max(1, nextFireAt.toEpochMilli() - transaction.now().toEpochMilli()));
    }
  }

  private CronConfig requireEnabled() throws RequestRejectedException {
    CronConfig config = settings.get().cron();
    if (!config.enabled()) {
      throw new RequestRejectedException("jobs are off (cron.enabled)");
    }
    return config;
  }

  /** A one-time job whose time has passed is due immediately. */
  private static Instant computeNextFireTime(Transaction transaction, Job job) {
    return Schedules.findNextTime(job.schedule(), transaction.now()).orElse(transaction.now());
  }

  private static boolean isRunning(Transaction transaction, StoredJob stored) {
    return transaction.tables().tasks().findUnfinished(stored.lastTaskId()).isPresent();
  }

  private static StoredJob lockJob(Transaction transaction, long id)
      throws RequestRejectedException {
    transaction.tables().lockBackgroundWork();
    Optional<StoredJob> stored = findJob(transaction, id);
    if (stored.isEmpty()) {
      requireQuarantined(transaction, id);
      throw new RequestRejectedException("job " + id + " is damaged, and can only be removed");
    }
    return stored.get();
  }

  private static Optional<StoredJob> findJob(Transaction transaction, long id) {
    return retainValid(transaction, transaction.tables().jobs().find(id).stream().toList()).stream()
        .findFirst();
  }

  /** Quarantines the jobs whose schedule cannot be evaluated, and returns the others. */
  private static List<StoredJob> retainValid(Transaction transaction, List<StoredJob> jobs) {
    List<StoredJob> validJobs = new ArrayList<>();
    for (StoredJob stored : jobs) {
      if (Schedules.isValid(stored.job().schedule())) {
        validJobs.add(stored);
      } else {
        transaction.tables().jobs().quarantine(stored.id());
      }
    }
    return validJobs;
  }

  private static JobInfo requireQuarantined(Transaction transaction, long id)
      throws RequestRejectedException {
    String text = transaction.tables().jobs().listQuarantined().get(id);
    if (text == null) {
      throw new RequestRejectedException("there is no job " + id);
    }
    return JobInfo.ofQuarantined(id, text);
  }
}
