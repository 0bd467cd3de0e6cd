package dev.laneway.background.tool;

import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.background.schedule.JobInfo;
import dev.laneway.background.schedule.JobRunner;
import dev.laneway.background.schedule.JobScheduler;
import dev.laneway.background.schedule.Schedules;
import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.background.task.TaskManager;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.store.model.Job;
import dev.laneway.store.model.Schedule;
import dev.laneway.store.model.TaskOwner;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The {@code cron} tool, which adds, lists and removes the requesting sender's jobs in the current
 * chat.
 */
record CronTool(JobScheduler jobs, Supplier<BackgroundSettings> settings)
    implements BackgroundTool {
  private static final Duration MIN_PERIOD = Duration.ofMinutes(1);
  private static final Tool.Spec SPEC =
      new Tool.Spec(
          "cron",
          """
          Schedules jobs for this chat. add needs text and one of: at (20m, 09:00 or 2030-01-31T09:00), \
          every (2h), cron (0 9 * * MON); timezone is optional. Mode reminder sends the text as it is; \
          isolated has you carry it out without this conversation; session, with it. list also tells \
          the current time. remove needs id.\
          """,
          """
          {"type":"object","required":["action"],"properties":{
          "action":{"type":"string","enum":["add","list","remove"]},
          "for":{"type":"string","description":"Leave out unless asked."},
          "mode":{"type":"string","enum":["reminder","isolated","session"]},
          "text":{"type":"string"},"at":{"type":"string"},"every":{"type":"string"},
          "cron":{"type":"string"},"timezone":{"type":"string"},"id":{"type":"integer"}}}\
          """,
          false);

  @Override
  public Tool.Spec getSpec() {
    return SPEC;
  }

  @Override
  public Tool.Output execute(ToolInvocation invocation)
      throws RequestRejectedException, InterruptedException {
    TaskOwner owner = invocation.createOwner(invocation.findTriggerMessage());
    long id = invocation.arguments().path("id").asLong();
    return Tool.Output.of(
        switch (invocation.getText("action")) {
          case "add" -> "Added " + formatJob(addJob(invocation, owner));
          case "remove" ->
              "Removed "
                  + formatJob(
                      invocation.callInTransaction(
                          transaction -> jobs.removeOwnJob(transaction, owner, id)));
          case "list" ->
              invocation.callInTransaction(transaction -> formatJobList(transaction, owner));
          default -> throw new RequestRejectedException("action must be add, list or remove");
        });
  }

  private JobInfo addJob(ToolInvocation invocation, TaskOwner owner)
      throws RequestRejectedException, InterruptedException {
    Instant now = invocation.callInTransaction(Transaction::now);
    ZoneId zone = Schedules.parseZone(invocation.getText("timezone"), settings.get().cron());
    Schedule schedule =
        Schedules.parse(
            invocation.getText("at"),
            invocation.getText("every"),
            invocation.getText("cron"),
            zone,
            now);
    if (schedule.kind() == Schedule.Kind.EVERY
        && Schedules.findNextTime(schedule, now).orElseThrow().isBefore(now.plus(MIN_PERIOD))) {
      throw new RequestRejectedException("every must be 1m or more");
    }
    String text = invocation.getText("text");
    var job =
        new Job(
            TaskManager.createLabel("", text),
            schedule,
            JobRunner.parseMode(invocation.getText("mode")),
            text,
            owner,
            invocation.getAgentId(),
            true);
    return invocation.callInTransaction(transaction -> jobs.addJob(transaction, job));
  }

  private String formatJobList(Transaction transaction, TaskOwner owner) {
    String header = "It is " + transaction.now().atZone(settings.get().cron().getZone()) + ".";
    return Stream.concat(
            Stream.of(header),
            jobs.listOwnJobs(transaction, owner).stream().map(CronTool::formatJob))
        .collect(Collectors.joining("\n"));
  }

  private static String formatJob(JobInfo job) {
    return "job %d (%s, %s, next %s): %s"
        .formatted(job.id(), job.mode(), job.schedule(), job.next(), job.name());
  }
}
