package dev.laneway.background.tool;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.background.config.SubagentsConfig;
import dev.laneway.background.support.RejectableRequest;
import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.background.task.TaskManager;
import dev.laneway.pipeline.api.PipelineRun;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.StoredMessage;
import dev.laneway.store.model.TaskSpec;
import java.util.UUID;
import java.util.function.Supplier;

/** The {@code subagent} tool, which runs a prompt with the same agent in a new session. */
record SubagentTool(
    TaskManager tasks, TaskDelegator delegator, Supplier<BackgroundSettings> settings)
    implements BackgroundTool {
  private static final Tool.Spec SPEC =
      new Tool.Spec(
          "subagent",
          """
          Hands a long task to a copy of you that sees nothing but its text. The report comes later as \
          a message, or with wait as this call's result.\
          """,
          """
          {"type":"object","required":["task"],"properties":{
          "for":{"type":"string","description":"Leave out unless asked."},
          "task":{"type":"string"},"wait":{"type":"boolean"}}}\
          """,
          false);

  @Override
  public Tool.Spec getSpec() {
    return SPEC;
  }

  @Override
  public Tool.Output execute(ToolInvocation invocation)
      throws RequestRejectedException, InterruptedException {
    String text = invocation.getText("task");
    if (text.isBlank()) {
      throw new RequestRejectedException("task must not be blank");
    }
    String sessionKey =
        new SessionKey(invocation.getAgentId(), "subagent:" + UUID.randomUUID()).toString();
    String prompt =
        "[You are a subagent. Carry out this task; your answer is your report.]\n" + text;
    StoredMessage trigger = invocation.findTriggerMessage();
    RejectableRequest<TaskSpec> specFactory =
        transaction ->
            createSpec(
                transaction, invocation, trigger, sessionKey, TaskManager.createLabel("", text));
    // A background run has no later turn that could receive a report, so it always waits.
    if (invocation.arguments().path("wait").asBoolean()
        || invocation.run().message().options().kind() == ExecutionOptions.Kind.BACKGROUND) {
      return delegator.startAndAwait(invocation, sessionKey, specFactory, prompt);
    }
    long id =
        invocation.callInTransaction(
            transaction -> tasks.startTask(transaction, specFactory.execute(transaction), prompt));
    return Tool.Output.of(
        "Started as task " + id + ". Its report will come as a message, so do not wait for it.");
  }

  private TaskSpec createSpec(
      Transaction transaction,
      ToolInvocation invocation,
      StoredMessage trigger,
      String sessionKey,
      String label)
      throws RequestRejectedException {
    SubagentsConfig config = settings.get().subagents();
    PipelineRun run = invocation.run();
    int depth = delegator.getChildDepth(transaction, run);
    if (depth > config.maxSpawnDepth()) {
      throw new RequestRejectedException(
          "subagents nest only " + config.maxSpawnDepth() + " deep, so do this yourself");
    }
    long childCount =
        transaction.tables().tasks().listUnfinishedByOwner(run.getSessionKey()).stream()
            .filter(task -> task.spec().kind() == TaskSpec.Kind.SUBAGENT)
            .count();
    if (childCount >= config.maxChildrenPerAgent()) {
      throw new RequestRejectedException(
          "this session already has " + config.maxChildrenPerAgent() + " unfinished subagents");
    }
    String model = requireNonNullElse(config.model(), run.getModel().orElse(""));
    tasks.prepareSession(transaction, sessionKey, row -> row.withModel(model).withTitle(label));
    return new TaskSpec(
        TaskSpec.Kind.SUBAGENT,
        label,
        invocation.createOwner(trigger),
        sessionKey,
        trigger.number(),
        depth);
  }
}
