package dev.laneway.background.schedule;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.background.config.HeartbeatConfig;
import dev.laneway.background.support.RetryingTimer;
import dev.laneway.background.task.TaskManager;
import dev.laneway.background.task.TaskResultRouter;
import dev.laneway.pipeline.api.SessionControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.store.api.KeyValueTable;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.TaskOwner;
import dev.laneway.store.model.TaskSpec;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Starts a heartbeat task at a fixed interval, postponing it while it would delay a user's message.
 */
public final class HeartbeatScheduler {
  private static final String SCOPE = "heartbeat";
  private static final String LAST_RUN_KEY = "last";
  private static final long BUSY_RETRY_MILLIS = 1000;
  private static final String DEFAULT_PROMPT =
      "Check whether anything in this conversation needs attention now. Do not invent tasks or"
          + " repeat old ones.";

  private final SessionControl sessions;
  private final TaskManager tasks;
  private final Supplier<BackgroundSettings> settings;
  private final Supplier<PipelineSettings> pipelineSettings;
  private final RetryingTimer timer;

  HeartbeatScheduler(
      TransactionLoop loop,
      SessionControl sessions,
      TaskManager tasks,
      Supplier<BackgroundSettings> settings,
      Supplier<PipelineSettings> pipelineSettings) {
    this.sessions = sessions;
    this.tasks = tasks;
    this.settings = settings;
    this.pipelineSettings = pipelineSettings;
    this.timer = new RetryingTimer(loop, this::runIfDue);
  }

  /**
   * Starts an overdue heartbeat and schedules the next one. Only the writer thread can call this.
   */
  public void reschedule() {
    timer.scheduleWithin(0);
  }

  private void runIfDue(Transaction transaction) {
    BackgroundSettings current = settings.get();
    long intervalMillis = current.heartbeat().every().toMillis();
    if (intervalMillis == 0) {
      return;
    }
    transaction.tables().lockBackgroundWork();
    long now = transaction.now().toEpochMilli();
    KeyValueTable values = transaction.tables().keyValues();
    Optional<Long> lastRun =
        values.get(SCOPE, LAST_RUN_KEY).map(Long::valueOf).filter(time -> time <= now);
    if (lastRun.isPresent() && now < lastRun.get() + intervalMillis) {
      timer.scheduleWithin(lastRun.get() + intervalMillis - now);
    } else if (lastRun.isPresent() && !tryStartHeartbeat(transaction, current)) {
      timer.scheduleWithin(BUSY_RETRY_MILLIS);
    } else {
      values.put(SCOPE, LAST_RUN_KEY, Long.toString(now));
      timer.scheduleWithin(intervalMillis);
    }
  }

  private boolean tryStartHeartbeat(Transaction transaction, BackgroundSettings current) {
    HeartbeatConfig config = current.heartbeat();
    String targetKey = pipelineSettings.get().canonicalizeKey(config.session());
    // An acknowledgement is recognized only once it is complete, so the run uses a separate
    // session.
    String runKey = SessionKey.parse(targetKey).orElseThrow().withSuffix("heartbeat").toString();
    HeartbeatConfig.ActiveHours hours = config.activeHours();
    if ((hours != null && !hours.contains(transaction.now(), current.cron().getZone()))
        || !Stream.of(targetKey, runKey)
            .allMatch(
                key -> tasks.canStartImmediately(transaction, key, TaskSpec.Kind.HEARTBEAT))) {
      return false;
    }
    SessionRow target = sessions.tryOpen(transaction, targetKey).orElseThrow().row();
    tasks.prepareSession(
        transaction,
        runKey,
        row ->
            row.withTitle(row.title().isEmpty() ? "Heartbeat" : row.title())
                .withModel(config.isolatedSession() ? "" : target.model()));
    String chat = config.to();
    TaskOwner owner =
        chat == null
            ? TaskOwner.ofOperator(targetKey)
            : TaskOwner.ofOperator(
                targetKey, new AccountId(config.target(), config.accountId()), Address.of(chat));
    tasks.startTask(
        transaction,
        new TaskSpec(TaskSpec.Kind.HEARTBEAT, "heartbeat", owner, runKey, 0, 0),
        (config.isolatedSession() ? "" : HistoryExcerpt.format(transaction, target))
            + "[Heartbeat at %s. If nothing needs saying, answer only %s.]\n%s"
                .formatted(
                    transaction.now(),
                    TaskResultRouter.HEARTBEAT_ACK,
                    requireNonNullElse(config.prompt(), DEFAULT_PROMPT)));
    return true;
  }
}
