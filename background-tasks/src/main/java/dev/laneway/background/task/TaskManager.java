package dev.laneway.background.task;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.api.PipelineListener;
import dev.laneway.pipeline.api.SessionControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.TaskTable;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.StoredMessage;
import dev.laneway.store.model.StoredTask;
import dev.laneway.store.model.TaskSpec;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts, lists and cancels tasks, and records their results. */
public final class TaskManager implements PipelineListener {
  /** The requester of cancellations by the operator, and of those caused by a parent's end. */
  public static final Requester GATEWAY_REQUESTER = new Requester("gateway:operator", true);

  private static final int MAX_LABEL_LENGTH = 60;

  private final SessionControl sessions;
  private final TaskResultRouter resultRouter;

  TaskManager(SessionControl sessions, TaskResultRouter resultRouter) {
    this.sessions = sessions;
    this.resultRouter = resultRouter;
  }

  /** Returns {@code name}, or {@code prompt} if that is blank, truncated to one short line. */
  public static String createLabel(String name, String prompt) {
    return Excerpts.truncateToLine(name.isBlank() ? prompt : name, MAX_LABEL_LENGTH);
  }

  /** Stores a task, queues its prompt and returns its id. The task can end before this returns. */
  public long startTask(Transaction transaction, TaskSpec spec, String prompt) {
    return startTask(transaction, spec, prompt, _ -> {});
  }

  /**
   * Like {@link #startTask(Transaction, TaskSpec, String)}, but calls {@code onStored} before the
   * task can end.
   */
  public long startTask(
      Transaction transaction, TaskSpec spec, String prompt, Consumer<StoredTask> onStored) {
    MessageSource source = spec.owner().createPromptSource();
    StoredTask task = transaction.tables().tasks().insert(spec, source.id(), transaction.now());
    onStored.accept(task);
    sessions.submitPrompt(
        transaction,
        new AdmittedMessage(spec.sessionKey(), source, MessageContent.of(prompt)),
        ExecutionOptions.Kind.BACKGROUND,
        getLanes(spec.kind()),
        Long.toString(task.id()));
    return task.id();
  }

  /**
   * Returns true if a task of {@code kind} would not have to wait for its session or lane. A
   * waiting task would delay the users' messages that are queued behind it.
   */
  public boolean canStartImmediately(
      Transaction transaction, String sessionKey, TaskSpec.Kind kind) {
    return sessions.canStartImmediately(transaction, sessionKey, getLanes(kind).getFirst());
  }

  /**
   * Resets the context of an idle task-only session, and applies {@code change} to its row. Does
   * nothing if another node owns the session.
   */
  public void prepareSession(
      Transaction transaction, String sessionKey, UnaryOperator<SessionRow> change) {
    sessions
        .tryOpen(transaction, sessionKey)
        .ifPresent(session -> {
          if (session.row().lastPosition() > 0 && session.listUnfinished().isEmpty()) {
            session.resetContext(transaction);
          }
          session.updateRow(change);
        });
  }

  /** Returns the unfinished task whose prompt is {@code message}. */
  public Optional<StoredTask> findTaskOfMessage(Transaction transaction, StoredMessage message) {
    ExecutionOptions options = message.options();
    return options.kind() == ExecutionOptions.Kind.BACKGROUND && !options.taskId().isEmpty()
        ? transaction.tables().tasks().findUnfinished(Long.parseLong(options.taskId()))
        : Optional.empty();
  }

  /** Lists the oldest unfinished tasks, followed by the most recently ended ones. */
  public List<TaskInfo> listTasks(Transaction transaction, int limit) {
    TaskTable tasks = transaction.tables().tasks();
    return Stream.concat(tasks.listUnfinished(limit).stream(), tasks.listEnded().stream())
        .limit(limit)
        .map(task -> describeTask(transaction, task))
        .toList();
  }

  public TaskInfo describeTask(Transaction transaction, StoredTask task) {
    TaskSpec spec = task.spec();
    StoredTask.Result result = task.result();
    String state =
        result != null
            ? EnumNames.format(result.outcome())
            : transaction
                .tables()
                .messages()
                .find(MessageKey.of(spec.owner().source().withId(task.messageId())))
                .map(message -> EnumNames.format(message.state().phase()))
                .orElse("queued");
    String kind =
        switch (spec.kind()) {
          case CRON, CRON_IN_SESSION -> "cron";
          case HEARTBEAT -> "heartbeat";
          case SUBAGENT -> "subagent";
          case SESSION_CALL -> "call";
        };
    return new TaskInfo(
        task.id(),
        kind,
        spec.label(),
        state,
        result == null || result.outcome() == Outcome.ANSWERED ? "" : result.reason(),
        spec.sessionKey(),
        spec.owner().sessionKey(),
        task.createdAt());
  }

  /** Cancels a task and, when it ends, its descendants. */
  public void cancelTask(Transaction transaction, StoredTask task, Requester requester) {
    sessions.cancelMessage(transaction, task.spec().sessionKey(), task.messageId(), requester);
  }

  /** Cancels the tasks that the session's runs started. Scheduled tasks continue. */
  @Override
  public int onSessionStopped(Transaction transaction, String sessionKey, Requester requester) {
    List<StoredTask> cancellableTasks =
        transaction.tables().tasks().listUnfinishedByOwner(sessionKey).stream()
            .filter(task ->
                task.spec().parentMessageNumber() != 0
                    && task.getOwner().isCancellableBy(requester))
            .toList();
    cancellableTasks.forEach(task -> cancelTask(transaction, task, requester));
    return cancellableTasks.size();
  }

  @Override
  public void onMessageEnded(
      Transaction transaction, StoredMessage message, Entry.@Nullable Assistant answer) {
    OutcomeRecord outcome = requireNonNull(message.state().outcome());
    Optional<StoredTask> endedTask = findTaskOfMessage(transaction, message);
    if (endedTask.isPresent() || outcome.outcome() == Outcome.CANCELLED) {
      // The results of this message's child tasks would have no recipient.
      transaction.tables().tasks().listUnfinishedByOwner(message.sessionKey()).stream()
          .filter(child -> child.spec().parentMessageNumber() == message.number())
          .forEach(child -> cancelTask(transaction, child, GATEWAY_REQUESTER));
    }
    endedTask.ifPresent(task -> {
      var result = new StoredTask.Result(outcome.outcome(), outcome.reason());
      transaction.tables().tasks().markEnded(task.id(), result);
      resultRouter.routeResult(transaction, task, result, message.number(), answer);
    });
  }

  private static List<String> getLanes(TaskSpec.Kind kind) {
    return switch (kind) {
      case CRON -> List.of("cron", "cron-nested");
      case CRON_IN_SESSION -> List.of("cron");
      case HEARTBEAT -> ExecutionOptions.MAIN_LANES;
      case SUBAGENT -> List.of("subagent");
      case SESSION_CALL -> List.of("nested");
    };
  }
}
