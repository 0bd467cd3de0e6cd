package dev.laneway.background.tool;

import dev.laneway.background.support.RejectableRequest;
import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.background.task.TaskManager;
import dev.laneway.background.task.TaskResultRouter;
import dev.laneway.pipeline.api.PipelineRun;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.store.model.TaskSpec;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Starts child tasks for the tools that delegate work to another session. */
record TaskDelegator(TaskManager tasks, TaskResultRouter resultRouter) {
  /** Returns the depth of a task that {@code run} starts. */
  int getChildDepth(Transaction transaction, PipelineRun run) {
    return tasks
            .findTaskOfMessage(transaction, run.message())
            .map(task -> task.spec().depth())
            .orElse(0)
        + 1;
  }

  /**
   * Starts a task and waits for its result. The run releases its permits meanwhile, because the
   * task can need them.
   */
  Tool.Output startAndAwait(
      ToolInvocation invocation,
      String sessionKey,
      RejectableRequest<TaskSpec> specFactory,
      String prompt)
      throws RequestRejectedException, InterruptedException {
    PipelineRun run = invocation.run();
    if (!run.beginWait(sessionKey)) {
      throw createDeadlockException();
    }
    var result = new CompletableFuture<Tool.Output>();
    try {
      invocation.callInTransaction(transaction -> {
        if (resultRouter.wouldDeadlock(transaction, run.getSessionKey(), sessionKey)) {
          throw createDeadlockException();
        }
        return tasks.startTask(
            transaction,
            specFactory.execute(transaction),
            prompt,
            task -> resultRouter.registerWait(transaction, task, result));
      });
      Tool.Output output = result.get();
      run.endWait();
      return output;
    } catch (RequestRejectedException e) {
      run.endWait();
      throw e;
    } catch (ExecutionException e) {
      throw new IllegalStateException(
          "The result of the task in " + sessionKey + " completed exceptionally", e);
    } finally {
      result.cancel(false);
    }
  }

  private static RequestRejectedException createDeadlockException() {
    return new RequestRejectedException(
        "that session is this one or is waiting for it, so neither could go on");
  }
}
