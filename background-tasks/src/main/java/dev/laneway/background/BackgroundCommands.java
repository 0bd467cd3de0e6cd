package dev.laneway.background;

import static java.util.stream.Collectors.joining;

import dev.laneway.background.schedule.JobScheduler;
import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.background.task.TaskInfo;
import dev.laneway.background.task.TaskManager;
import dev.laneway.pipeline.api.ChatCommand;
import dev.laneway.pipeline.api.ChatCommand.Invocation;
import dev.laneway.pipeline.api.ChatCommand.Reply;
import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.model.StoredTask;
import dev.laneway.store.model.TaskOwner;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The {@code /tasks} and {@code /cron} commands, which list only the invoking chat's tasks and
 * jobs.
 */
final class BackgroundCommands implements ChatCommandSource {
  private static final Pattern REMOVE_PATTERN =
      Pattern.compile(
          "(?:cancel|stop|remove|rm|delete)\\s+#?([0-9]{1,18})",
          Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS);
  private static final int MAX_LINES = 30;

  private final TaskManager tasks;
  private final JobScheduler jobs;

  BackgroundCommands(TaskManager tasks, JobScheduler jobs) {
    this.tasks = tasks;
    this.jobs = jobs;
  }

  @Override
  public List<ChatCommand> getCommands() {
    return List.of(
        ChatCommand.of(
                "tasks",
                "[cancel <number>]",
                "List or cancel this session's background tasks",
                this::executeTasksCommand)
            .withAliases("subagents"),
        ChatCommand.of(
            "cron",
            "[remove <number>]",
            "List or remove your scheduled jobs in this chat",
            this::executeCronCommand));
  }

  private Reply executeTasksCommand(Invocation invocation) {
    Transaction transaction = invocation.transaction();
    List<StoredTask> unfinishedTasks =
        transaction.tables().tasks().listUnfinishedByOwner(invocation.session().key());
    if (isListRequest(invocation)) {
      return formatList(
          "No background task is running or waiting here.",
          unfinishedTasks,
          task -> {
            TaskInfo info = tasks.describeTask(transaction, task);
            return "%d: %s, %s, %s"
                .formatted(info.id(), info.kind(), info.state(), Excerpts.toCodeSpan(info.label()));
          });
    }
    Matcher matcher = REMOVE_PATTERN.matcher(invocation.arguments());
    if (!matcher.matches()) {
      return new Reply("Write `/tasks`, or `/tasks cancel <number>`. Nothing was changed.");
    }
    long id = Long.parseLong(matcher.group(1));
    Optional<StoredTask> task =
        unfinishedTasks.stream().filter(candidate -> candidate.id() == id).findAny();
    if (task.isEmpty()) {
      return new Reply("This session has no unfinished task " + id + ".");
    }
    if (!task.get().getOwner().isCancellableBy(invocation.source().toRequester())) {
      return invocation.createOwnersOnlyReply("Cancelling someone else's task");
    }
    tasks.cancelTask(transaction, task.get(), invocation.source().toRequester());
    return new Reply("Cancelled task " + id + ".");
  }

  private Reply executeCronCommand(Invocation invocation) {
    var owner = new TaskOwner(invocation.session().key(), invocation.source());
    if (isListRequest(invocation)) {
      return formatList(
          "You have no scheduled jobs in this chat.",
          jobs.listOwnJobs(invocation.transaction(), owner),
          job ->
              "%d: %s, `%s`, next %s"
                  .formatted(
                      job.id(), Excerpts.toCodeSpan(job.name()), job.schedule(), job.next()));
    }
    Matcher matcher = REMOVE_PATTERN.matcher(invocation.arguments());
    if (!matcher.matches()) {
      return new Reply(
          "Write `/cron`, or `/cron remove <number>`; to add a job, ask the agent. Nothing was"
              + " changed.");
    }
    try {
      return new Reply(
          "Removed job "
              + jobs.removeOwnJob(invocation.transaction(), owner, Long.parseLong(matcher.group(1)))
                  .id()
              + ".");
    } catch (RequestRejectedException e) {
      return new Reply("Nothing was changed: " + e.getReason() + ".");
    }
  }

  private static boolean isListRequest(Invocation invocation) {
    return invocation.arguments().isEmpty() || invocation.arguments().equalsIgnoreCase("list");
  }

  private static <T> Reply formatList(
      String emptyMessage, List<T> items, Function<T, String> formatter) {
    String lines =
        items.stream()
            .limit(MAX_LINES)
            .map(item -> "- " + formatter.apply(item))
            .collect(joining("\n"));
    return new Reply(
        items.isEmpty()
            ? emptyMessage
            : items.size() > MAX_LINES
                ? lines + "\n\n…and " + (items.size() - MAX_LINES) + " more."
                : lines);
  }
}
