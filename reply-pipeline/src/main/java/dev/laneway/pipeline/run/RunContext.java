package dev.laneway.pipeline.run;

import dev.laneway.pipeline.admit.GroupChatSettings;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.api.settings.InterceptorChain;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.RunType;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.StoredMessage;
import java.util.List;

/**
 * The immutable inputs of a run.
 *
 * @param message the message that started it
 * @param session the session's row after the prompt was appended to the history
 * @param resumesToolCalls the runtime's {@link AgentRuntime#resumesToolCalls}
 */
public record RunContext(
    StoredMessage message,
    AgentDefinition agent,
    Requester requester,
    List<Entry.User> prompt,
    boolean resumed,
    SessionRow session,
    GroupChatSettings chat,
    InterceptorChain interceptors,
    boolean resumesToolCalls,
    List<ToolCall> resumedToolCalls) {
  public RunType getRunType() {
    return message.options().kind() == ExecutionOptions.Kind.COMPACT
        ? RunType.COMPACT
        : RunType.REPLY;
  }
}
