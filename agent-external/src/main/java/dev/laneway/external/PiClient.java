package dev.laneway.external;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.support.TruncationNotices;
import dev.laneway.support.agent.TurnInput;
import dev.laneway.support.process.RpcException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A client of Pi's RPC protocol, for one session. */
final class PiClient implements AgentProtocolClient {
  private final AgentProcessConnection connection;
  private final String sessionId;

  /**
   * Pi echoes user messages without an id. The first of a turn is the prompt; the rest are steering
   * messages.
   */
  private boolean promptEchoed;

  /** The error of the last model call, or null. Pi retries, so earlier errors are ignored. */
  private @Nullable String lastModelError;

  /** True if Pi scheduled a retry after {@code lastModelError}. */
  private boolean lastErrorIsRetryable;

  PiClient(AgentProcessConnection connection, String sessionId) {
    this.connection = connection;
    this.sessionId = sessionId;
  }

  @Override
  public AgentProcessConnection getConnection() {
    return connection;
  }

  @Override
  public OpenedThread openThread() throws IOException, InterruptedException {
    JsonNode state = connection.awaitResponse(sendCommand(Map.of("type", "get_state")));
    if (!state.path("steeringMode").asText().equals("all")) {
      connection.awaitResponse(sendCommand(Map.of("type", "set_steering_mode", "mode", "all")));
    }
    return new OpenedThread(sessionId, state.path("messageCount").asInt() > 0);
  }

  @Override
  public void startTurn(TurnInput input) throws IOException, InterruptedException {
    promptEchoed = false;
    lastModelError = null;
    connection.awaitResponse(sendCommand("prompt", input));
  }

  @Override
  public boolean sendSteer(String id, TurnInput input) throws IOException, InterruptedException {
    try {
      connection.awaitResponse(sendCommand("steer", input));
      return true;
    } catch (RpcException e) {
      return false;
    }
  }

  @Override
  public void interruptTurn() {
    sendCommand(Map.of("type", "clear_queue"));
    sendCommand(Map.of("type", "abort"));
  }

  /**
   * Clears Pi's queue, or an undelivered steering message would be added to the next prompt and
   * delivered twice.
   */
  @Override
  public void cleanUpTurn() throws IOException, InterruptedException {
    connection.awaitResponse(sendCommand(Map.of("type", "clear_queue")));
  }

  private CompletableFuture<JsonNode> sendCommand(String type, TurnInput input) {
    var images = input.images().stream().map(TurnInput.Image::toContentBlock).toList();
    return sendCommand(Map.of("type", type, "message", input.text(), "images", images));
  }

  private CompletableFuture<JsonNode> sendCommand(Map<String, ?> command) {
    return connection.getProcess().request(command, "data");
  }

  @Override
  public List<AgentEvent> translateMessage(JsonNode event) {
    String role = event.path("message").path("role").asText();
    return switch (event.path("type").asText()) {
      case "message_start" -> role.equals("user") ? translateUserEcho() : List.of();
      case "message_update" -> List.of(translateUpdate(event.path("assistantMessageEvent")));
      case "message_end" ->
          role.equals("assistant") ? translateAssistantMessage(event.path("message")) : List.of();
      case "tool_execution_start" ->
          List.of(
              new AgentEvent.ToolStarted(
                  new ToolCall(
                      event.path("toolCallId").asText(),
                      event.path("toolName").asText(),
                      event.path("args").toString())));
      case "tool_execution_end" ->
          List.of(
              new AgentEvent.ToolEnded(
                  event.path("toolCallId").asText(),
                  extractText(event.path("result")),
                  event.path("isError").asBoolean()));
      case "tool_execution_update", "compaction_start", "compaction_end" ->
          List.of(new AgentEvent.Progress());
      case "agent_settled" ->
          List.of(
              lastModelError == null
                  ? AgentEvent.TurnEnded.ofSuccess()
                  : new AgentEvent.TurnEnded(
                      TurnFailure.classifyError("Pi", lastModelError, lastErrorIsRetryable)));
      case "auto_retry_start" -> cancelRetry();
      default -> List.of();
    };
  }

  /** The gateway retries instead, which releases the run's permits and limits the request rate. */
  private List<AgentEvent> cancelRetry() {
    lastErrorIsRetryable = true;
    sendCommand(Map.of("type", "abort_retry"));
    return List.of();
  }

  private List<AgentEvent> translateUserEcho() {
    boolean isSteer = promptEchoed;
    promptEchoed = true;
    return isSteer ? List.of(new AgentEvent.SteerEchoed()) : List.of();
  }

  private static AgentEvent translateUpdate(JsonNode update) {
    String delta = update.path("delta").asText();
    return switch (update.path("type").asText()) {
      case "text_delta" -> new AgentEvent.TextDelta(delta);
      case "thinking_delta", "toolcall_delta" -> new AgentEvent.HiddenOutput(delta.length());
      default -> new AgentEvent.Progress();
    };
  }

  private List<AgentEvent> translateAssistantMessage(JsonNode message) {
    String stopReason = message.path("stopReason").asText();
    boolean failed = stopReason.equals("error") || stopReason.equals("aborted");
    lastModelError = failed ? message.path("errorMessage").asText(stopReason) : null;
    lastErrorIsRetryable = false;
    String truncationNotice =
        stopReason.equals("length") ? "\n\n" + TruncationNotices.TOKEN_LIMIT : "";
    return List.of(
        new AgentEvent.MessageCompleted(failed ? "" : extractText(message) + truncationNotice),
        AgentEvent.UsageReported.of(
            message.path("usage"), "output", "input", "cacheRead", "cacheWrite"));
  }

  private static String extractText(JsonNode message) {
    return message
        .path("content")
        .valueStream()
        .filter(block -> block.path("type").asText().equals("text"))
        .map(block -> block.path("text").asText())
        .collect(joining());
  }
}
