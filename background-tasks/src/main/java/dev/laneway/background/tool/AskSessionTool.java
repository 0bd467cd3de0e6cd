package dev.laneway.background.tool;

import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.background.task.TaskManager;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.store.model.StoredMessage;
import dev.laneway.store.model.TaskSpec;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * The {@code ask_session} tool, which sends a prompt to another session and waits for the answer.
 */
record AskSessionTool(TaskDelegator delegator, Supplier<PipelineSettings> pipelineSettings)
    implements BackgroundTool {
  private static final int MAX_CALL_DEPTH = 5;
  private static final Tool.Spec SPEC =
      new Tool.Spec(
          "ask_session",
          """
          Sends a message to another session, named by its key, and returns its agent's answer. \
          agent:<id>:main reaches the agent with that id.\
          """,
          """
          {"type":"object","required":["session","message"],"properties":{
          "for":{"type":"string","description":"Leave out unless asked."},
          "session":{"type":"string"},"message":{"type":"string"}}}\
          """,
          false);

  @Override
  public Tool.Spec getSpec() {
    return SPEC;
  }

  @Override
  public Tool.Output execute(ToolInvocation invocation)
      throws RequestRejectedException, InterruptedException {
    String text = invocation.getText("message");
    if (text.isBlank()) {
      throw new RequestRejectedException("message is empty");
    }
    String sessionKey = pipelineSettings.get().canonicalizeKey(invocation.getText("session"));
    StoredMessage trigger = invocation.findTriggerMessage();
    return delegator.startAndAwait(
        invocation,
        sessionKey,
        transaction -> createSpec(transaction, invocation, trigger, sessionKey, text),
        "[From the agent in the session "
            + invocation.run().getSessionKey()
            + ", which gets your answer]\n"
            + text);
  }

  private TaskSpec createSpec(
      Transaction transaction,
      ToolInvocation invocation,
      StoredMessage trigger,
      String sessionKey,
      String text)
      throws RequestRejectedException {
    PipelineSettings settings = pipelineSettings.get();
    if (settings.findAgent(sessionKey).isEmpty()) {
      throw new RequestRejectedException(
          "there is no such agent; the agents are " + new TreeSet<>(settings.agents().keySet()));
    }
    boolean isMainSession = SessionKey.parse(sessionKey).orElseThrow().scope().equals("main");
    if (!isMainSession && transaction.tables().sessions().find(sessionKey).isEmpty()) {
      throw new RequestRejectedException("there is no such session");
    }
    int depth = delegator.getChildDepth(transaction, invocation.run());
    if (depth > MAX_CALL_DEPTH) {
      throw new RequestRejectedException(
          "calls between sessions go only " + MAX_CALL_DEPTH + " deep");
    }
    return new TaskSpec(
        TaskSpec.Kind.SESSION_CALL,
        TaskManager.createLabel("", text),
        invocation.createOwner(trigger),
        sessionKey,
        trigger.number(),
        depth);
  }
}
