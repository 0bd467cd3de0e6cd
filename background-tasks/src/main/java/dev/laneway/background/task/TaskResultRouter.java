package dev.laneway.background.task;

import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.pipeline.api.SessionControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.queue.WaitCycles;
import dev.laneway.store.api.TaskTable;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.StoredTask;
import dev.laneway.store.model.TaskOwner;
import dev.laneway.store.model.TaskSpec;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Routes a task's result to a waiting run, the parent session's queue or the owner's chat. */
public final class TaskResultRouter {
  /** The answer to a heartbeat when nothing needs attention. */
  public static final String HEARTBEAT_ACK = "HEARTBEAT_OK";

  private static final Pattern LEADING_OR_TRAILING_ACK =
      Pattern.compile(
          "^\\W{0,8}" + HEARTBEAT_ACK + "\\W{0,8}|\\W{0,8}" + HEARTBEAT_ACK + "\\W{0,8}$",
          Pattern.UNICODE_CHARACTER_CLASS);

  private final TransactionLoop loop;
  private final SessionControl sessions;
  private final Conversations conversations;
  private final TaskOutputPublisher publisher;
  private final Supplier<BackgroundSettings> settings;

  TaskResultRouter(
      TransactionLoop loop,
      SessionControl sessions,
      Conversations conversations,
      TaskOutputPublisher publisher,
      Supplier<BackgroundSettings> settings) {
    this.loop = loop;
    this.sessions = sessions;
    this.conversations = conversations;
    this.publisher = publisher;
    this.settings = settings;
  }

  /**
   * Completes {@code result} when {@code task} ends, instead of queueing a report, unless the
   * caller cancels it first. The wait is stored, because the task can end on another node.
   */
  public void registerWait(
      Transaction transaction, StoredTask task, CompletableFuture<Tool.Output> result) {
    var wait =
        new TaskTable.Wait(task.getOwner().sessionKey(), task.id(), task.spec().sessionKey());
    transaction.tables().tasks().putWait(wait);
    Registration subscription =
        conversations.watch(event -> {
          if (event instanceof SessionEvent.MessageEnded(MessageStatus status, var answer)
              && status.id().equals(task.messageId())) {
            result.complete(toToolOutput(status.reason(), answer));
          }
        });
    result.whenComplete((_, _) -> {
      subscription.close();
      loop.post(nextTransaction -> nextTransaction.tables().tasks().deleteWait(wait));
    });
  }

  /**
   * Returns true if {@code targetKey} is {@code waiterKey} or transitively waits for it, on any
   * node.
   */
  public boolean wouldDeadlock(Transaction transaction, String waiterKey, String targetKey) {
    transaction.tables().lockBackgroundWork();
    TaskTable tasks = transaction.tables().tasks();
    return WaitCycles.wouldCreateCycle(
        waiterKey, targetKey, key -> tasks.findWait(key).map(TaskTable.Wait::awaitedSessionKey));
  }

  void routeResult(
      Transaction transaction,
      StoredTask task,
      StoredTask.Result result,
      long messageNumber,
      Entry.@Nullable Assistant answer) {
    boolean awaited =
        transaction
            .tables()
            .tasks()
            .findWait(task.getOwner().sessionKey())
            .filter(wait -> wait.taskId() == task.id())
            .isPresent();
    if (awaited || result.outcome() == Outcome.CANCELLED) {
      return;
    }
    TaskSpec spec = task.spec();
    switch (spec.kind()) {
      case SUBAGENT, SESSION_CALL ->
          submitReport(transaction, task, toToolOutput(result.reason(), answer));
      case HEARTBEAT -> {
        if (answer != null && !isHeartbeatAck(answer.text())) {
          publisher.publishAnswer(transaction, spec, messageNumber, answer);
        }
      }
      case CRON, CRON_IN_SESSION -> {
        if (answer == null) {
          publisher.publishText(
              transaction,
              spec.owner(),
              "The scheduled job %s gave no answer: %s."
                  .formatted(Excerpts.toCodeSpan(spec.label()), result.reason()));
        } else {
          publisher.publishAnswer(transaction, spec, messageNumber, answer);
        }
      }
    }
  }

  private static Tool.Output toToolOutput(String reason, Entry.@Nullable Assistant answer) {
    return answer == null
        ? Tool.Output.failure("It gave no answer: " + reason + ".")
        : Tool.Output.of(answer.text());
  }

  private boolean isHeartbeatAck(String text) {
    Matcher matcher = LEADING_OR_TRAILING_ACK.matcher(text.strip());
    return matcher.find()
        && matcher.replaceAll("").length() <= settings.get().heartbeat().ackMaxChars();
  }

  /**
   * Queues {@code output} as a report in the parent session, if a user's message started the task.
   */
  private void submitReport(Transaction transaction, StoredTask task, Tool.Output output) {
    boolean startedByUser =
        transaction
            .tables()
            .messages()
            .find(task.spec().parentMessageNumber())
            .filter(parent -> parent.options().kind().isFromUser())
            .isPresent();
    if (startedByUser) {
      String note =
          "[Your background task %d, \"%s\", has ended. What follows is its report, not a person's message. Tell them what matters.]"
              .formatted(task.id(), task.spec().label());
      TaskOwner owner = task.getOwner();
      sessions.submitPrompt(
          transaction,
          new AdmittedMessage(
              owner.sessionKey(),
              owner.createPromptSource(),
              MessageContent.of(output.text()).withNote(note)),
          ExecutionOptions.Kind.REPORT,
          ExecutionOptions.MAIN_LANES,
          Long.toString(task.id()));
    }
  }
}
