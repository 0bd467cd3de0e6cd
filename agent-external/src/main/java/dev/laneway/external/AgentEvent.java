package dev.laneway.external;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.ToolCall;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A protocol-independent event of a turn. Every event counts as progress. */
sealed interface AgentEvent {
  /** A fragment of the current assistant message. */
  record TextDelta(String delta) implements AgentEvent {}

  /** The full text of the completed assistant message; empty if it was discarded. */
  record MessageCompleted(String text) implements AgentEvent {}

  record ToolStarted(ToolCall call) implements AgentEvent {}

  record ToolEnded(String callId, String toolOutput, boolean error) implements AgentEvent {}

  /** The oldest sent steering message was added to the agent's history. */
  record SteerEchoed() implements AgentEvent {}

  record UsageReported(TokenUsage usage) implements AgentEvent {
    /**
     * Reads token counts from {@code counts}. The input count is the sum of {@code inputFields}.
     */
    static UsageReported of(JsonNode counts, String outputField, String... inputFields) {
      long inputTokens =
          Stream.of(inputFields).mapToLong(field -> counts.path(field).asLong()).sum();
      return new UsageReported(new TokenUsage(inputTokens, counts.path(outputField).asLong()));
    }
  }

  /** The agent is blocked until {@code reply} receives the decision. */
  record PermissionRequested(String request, Consumer<Boolean> reply) implements AgentEvent {}

  /** A fragment of model output that is not displayed, such as reasoning or tool arguments. */
  record HiddenOutput(int length) implements AgentEvent {}

  /** Any other activity, such as tool output. */
  record Progress() implements AgentEvent {}

  /** The turn has ended; {@code failure} is null on success. */
  record TurnEnded(@Nullable TurnFailure failure) implements AgentEvent {
    static TurnEnded ofSuccess() {
      return new TurnEnded(null);
    }

    static TurnEnded ofFailure(String agentName, String error) {
      return new TurnEnded(TurnFailure.classifyError(agentName, error, false));
    }
  }
}
