package dev.laneway.background;

import dev.laneway.background.schedule.HeartbeatScheduler;
import dev.laneway.background.schedule.JobInfo;
import dev.laneway.background.schedule.JobScheduler;
import dev.laneway.background.support.RejectableRequest;
import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.background.task.TaskInfo;
import dev.laneway.background.task.TaskManager;
import dev.laneway.background.task.TaskOutputPublisher;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.store.model.StoredTask;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The operator's interface to jobs and tasks. Thread-safe. A rejected request fails its future with
 * {@link RequestRejectedException}.
 */
public final class BackgroundService {
  private static final int MAX_LISTED_TASKS = 1000;

  private final TransactionLoop loop;
  private final TaskOutputPublisher publisher;
  private final TaskManager tasks;
  private final JobScheduler jobs;
  private final HeartbeatScheduler heartbeats;
  private final JobRequestResolver requestResolver;

  BackgroundService(
      TransactionLoop loop,
      TaskOutputPublisher publisher,
      TaskManager tasks,
      JobScheduler jobs,
      HeartbeatScheduler heartbeats,
      JobRequestResolver requestResolver) {
    this.loop = loop;
    this.publisher = publisher;
    this.tasks = tasks;
    this.jobs = jobs;
    this.heartbeats = heartbeats;
    this.requestResolver = requestResolver;
  }

  /**
   * Runs overdue work and sets the timers from the current settings. Call it at start and after
   * each reload.
   */
  public void reschedule() {
    loop.post(_ -> {
      publisher.reschedule();
      jobs.reschedule();
      heartbeats.reschedule();
    });
  }

  public CompletableFuture<JobInfo> addJob(JobRequest request) {
    return submit(transaction ->
        jobs.addJob(transaction, requestResolver.resolveJob(request, transaction.now())));
  }

  public CompletableFuture<List<JobInfo>> listJobs() {
    return submit(jobs::listJobs);
  }

  public CompletableFuture<JobInfo> removeJob(long id) {
    return submit(transaction -> jobs.removeJob(transaction, id));
  }

  public CompletableFuture<JobInfo> setJobPaused(long id, boolean paused) {
    return submit(transaction -> jobs.setPaused(transaction, id, paused));
  }

  public CompletableFuture<JobInfo> runJob(long id) {
    return submit(transaction -> jobs.runJob(transaction, id));
  }

  /** Lists the unfinished tasks, oldest first, followed by the most recently ended ones. */
  public CompletableFuture<List<TaskInfo>> listTasks() {
    return submit(transaction -> tasks.listTasks(transaction, MAX_LISTED_TASKS));
  }

  /** Cancels a task, and returns its state before the cancellation. */
  public CompletableFuture<TaskInfo> cancelTask(long id) {
    return submit(transaction -> {
      StoredTask task =
          transaction
              .tables()
              .tasks()
              .findUnfinished(id)
              .orElseThrow(() -> new RequestRejectedException("there is no unfinished task " + id));
      TaskInfo info = tasks.describeTask(transaction, task);
      tasks.cancelTask(transaction, task, TaskManager.GATEWAY_REQUESTER);
      return info;
    });
  }

  private <T> CompletableFuture<T> submit(RejectableRequest<T> request) {
    return request.submitTo(loop);
  }
}
