package dev.laneway.background.schedule;

import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.background.task.TaskManager;
import dev.laneway.background.task.TaskOutputPublisher;
import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.store.model.Job;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.Role;
import dev.laneway.store.model.StoredJob;
import dev.laneway.store.model.TaskSpec;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Authorizes and executes one firing of a job. */
public final class JobRunner {
  private final TaskManager tasks;
  private final TaskOutputPublisher publisher;
  private final AccountManager accounts;
  private final CredentialRevocations revocations;
  private final Supplier<BackgroundSettings> settings;
  private final Supplier<PipelineSettings> pipelineSettings;

  JobRunner(
      TaskManager tasks,
      TaskOutputPublisher publisher,
      AccountManager accounts,
      CredentialRevocations revocations,
      Supplier<BackgroundSettings> settings,
      Supplier<PipelineSettings> pipelineSettings) {
    this.tasks = tasks;
    this.publisher = publisher;
    this.accounts = accounts;
    this.revocations = revocations;
    this.settings = settings;
    this.pipelineSettings = pipelineSettings;
  }

  /** Parses a job mode, ignoring case. A blank {@code name} selects {@code isolated}. */
  public static Job.Mode parseMode(String name) throws RequestRejectedException {
    return name.isBlank()
        ? Job.Mode.ISOLATED
        : Stream.of(Job.Mode.values())
            .filter(mode -> mode.name().equalsIgnoreCase(name.strip()))
            .findAny()
            .orElseThrow(
                () -> new RequestRejectedException("mode must be reminder, isolated or session"));
  }

  /** Returns false if an agent created {@code job} for a sender who has since lost access. */
  boolean isAuthorized(Transaction transaction, Job job) {
    if (!job.createdByAgent()) {
      return true;
    }
    MessageSource source = job.owner().source();
    boolean isOwner =
        source.role() == Role.ADMIN || pipelineSettings.get().commands().isOwner(source.senderId());
    return settings.get().cron().tool().allows(isOwner)
        && !revocations.isRevoked(source)
        && accounts.isAuthorized(transaction, isOwner ? source : source.withRole(Role.MEMBER));
  }

  /**
   * Returns true if {@code job} runs in its owner's session, and that session or the lane is busy.
   */
  boolean isBlocked(Transaction transaction, Job job) {
    return job.mode() == Job.Mode.SESSION
        && !tasks.canStartImmediately(
            transaction, job.owner().sessionKey(), TaskSpec.Kind.CRON_IN_SESSION);
  }

  /** Executes a job, and returns the id of its task, or 0 for a reminder. */
  long executeJob(Transaction transaction, StoredJob stored) {
    Job job = stored.job();
    return switch (job.mode()) {
      case REMINDER -> {
        publisher.publishText(transaction, job.owner(), job.text());
        yield 0;
      }
      case SESSION ->
          startTask(transaction, job, TaskSpec.Kind.CRON_IN_SESSION, job.owner().sessionKey());
      case ISOLATED -> {
        String sessionKey = new SessionKey(job.agentId(), "cron:" + stored.id()).toString();
        tasks.prepareSession(
            transaction,
            sessionKey,
            row -> row.title().isEmpty() ? row.withTitle("Job: " + job.name()) : row);
        yield startTask(transaction, job, TaskSpec.Kind.CRON, sessionKey);
      }
    };
  }

  private long startTask(Transaction transaction, Job job, TaskSpec.Kind kind, String sessionKey) {
    String prompt =
        "[A scheduled job is due. It is %s. Your answer is sent to the chat that asked for it.]\n%s"
            .formatted(Schedules.formatTime(job.schedule(), transaction.now()), job.text());
    return tasks.startTask(
        transaction, new TaskSpec(kind, job.name(), job.owner(), sessionKey, 0, 0), prompt);
  }
}
