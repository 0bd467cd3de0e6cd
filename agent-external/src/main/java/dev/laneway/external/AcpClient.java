package dev.laneway.external;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.support.TruncationNotices;
import dev.laneway.support.agent.TurnInput;
import dev.laneway.support.process.RpcException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client of Agent Client Protocol version 1, for one session. It declares no file system or
 * terminal capability.
 */
final class AcpClient implements AgentProtocolClient {
  private static final Logger log = LoggerFactory.getLogger(AcpClient.class);
  private static final String AGENT_NAME = "ACP agent";
  private static final int PROTOCOL_VERSION = 1;
  private static final int AUTHENTICATION_REQUIRED = -32000;

  /** Some agents use the provider's HTTP status as the JSON-RPC error code. */
  private static final int MIN_HTTP_ERROR_STATUS = 400;

  /**
   * The synthetic method under which a prompt's response is queued, so that it is ordered after the
   * turn's updates.
   */
  private static final String PROMPT_RESPONSE_METHOD = "laneway/promptAnswered";

  private final AgentProcessConnection connection;
  private final AgentLauncher.LaunchOptions options;

  /** The Codex adapter sends warnings and errors as reply text without a message id. */
  private final boolean textWithoutIdIsError;

  private final @Nullable String authMethod;

  private String sessionId = "";
  private boolean supportsImages;
  private String lastMessageId = "";
  private @Nullable String pendingError;

  AcpClient(
      AgentProcessConnection connection,
      AgentLauncher.LaunchOptions options,
      boolean textWithoutIdIsError,
      @Nullable String authMethod) {
    this.authMethod = authMethod;
    this.connection = connection;
    this.options = options;
    this.textWithoutIdIsError = textWithoutIdIsError;
  }

  @Override
  public AgentProcessConnection getConnection() {
    return connection;
  }

  @Override
  public OpenedThread openThread() throws IOException, InterruptedException {
    JsonNode agentInfo =
        connection.callMethod(
            "initialize",
            Map.of("protocolVersion", PROTOCOL_VERSION, "clientCapabilities", Map.of()));
    if (agentInfo.path("protocolVersion").asInt() != PROTOCOL_VERSION) {
      throw new IOException(
          "unsupported ACP protocolVersion " + agentInfo.path("protocolVersion") + "; expected 1");
    }
    supportsImages = agentInfo.at("/agentCapabilities/promptCapabilities/image").asBoolean();
    try {
      return openSession(agentInfo);
    } catch (RpcException e) {
      if (e.code() != AUTHENTICATION_REQUIRED) {
        throw e;
      }
      authenticateAgent(agentInfo);
      return openSession(agentInfo);
    }
  }

  /** Uses only the configured method, because others may open a browser or bill another account. */
  private void authenticateAgent(JsonNode agentInfo) throws IOException, InterruptedException {
    List<String> methodIds =
        agentInfo
            .path("authMethods")
            .valueStream()
            .map(method -> method.path("id").asText())
            .toList();
    if (authMethod == null || !methodIds.contains(authMethod)) {
      throw new IOException(
          "the ACP agent requires authentication: put its key in env, and set authMethod to one of "
              + methodIds);
    }
    connection.callMethod("authenticate", Map.of("methodId", authMethod));
  }

  private OpenedThread openSession(JsonNode agentInfo) throws IOException, InterruptedException {
    String savedSessionId = options.threadId();
    // Unlike session/load, session/resume does not replay the history.
    boolean supportsResume =
        agentInfo.at("/agentCapabilities/sessionCapabilities/resume").isObject();
    if (savedSessionId != null
        && (supportsResume || agentInfo.at("/agentCapabilities/loadSession").asBoolean())
        && reopenSession(supportsResume ? "session/resume" : "session/load", savedSessionId)) {
      sessionId = savedSessionId;
      return new OpenedThread(sessionId, true);
    }
    sessionId =
        connection.callMethod("session/new", createSessionParams()).path("sessionId").asText();
    return new OpenedThread(sessionId, false);
  }

  private Map<String, Object> createSessionParams() {
    return new HashMap<>(Map.of("cwd", options.workspace().toString(), "mcpServers", List.of()));
  }

  private boolean reopenSession(String method, String savedSessionId)
      throws IOException, InterruptedException {
    Map<String, Object> params = createSessionParams();
    params.put("sessionId", savedSessionId);
    try {
      connection.callMethod(method, params);
      return true;
    } catch (RpcException e) {
      if (e.code() == AUTHENTICATION_REQUIRED) {
        throw e;
      }
      CodexClient.rethrowIfThreadIsLocked(e);
      log.warn("The ACP agent could not load session {}: {}", savedSessionId, e.getMessage());
      return false;
    }
  }

  @Override
  public void startTurn(TurnInput input) {
    pendingError = null;
    lastMessageId = "";
    List<Map<String, String>> blocks = new ArrayList<>();
    if (!input.isEmpty()) {
      blocks.add(Map.of("type", "text", "text", input.text()));
    }
    for (TurnInput.Image image : input.images()) {
      blocks.add(
          supportsImages
              ? image.toContentBlock()
              : Map.of("type", "text", "text", "[You cannot be shown the picture. Say so.]"));
    }
    connection
        .getProcess()
        .call("session/prompt", Map.of("sessionId", sessionId, "prompt", blocks))
        .whenComplete(this::handlePromptResponse);
  }

  private void handlePromptResponse(@Nullable JsonNode result, @Nullable Throwable error) {
    ObjectNode message =
        JsonNodeFactory.instance.objectNode().put("method", PROMPT_RESPONSE_METHOD);
    if (error == null) {
      connection
          .getEventQueue()
          .enqueueEvent(new ProcessEventQueue.Event.Message(message.set("params", result)));
    } else if (error.getCause() instanceof RpcException rpcError) {
      message
          .putObject("params")
          .put(
              "error",
              rpcError.code() >= MIN_HTTP_ERROR_STATUS
                  ? rpcError.code() + " " + rpcError.getMessage()
                  : rpcError.getMessage());
      connection.getEventQueue().enqueueEvent(new ProcessEventQueue.Event.Message(message));
    }
    // Any other error is a process exit, which the connection reports separately.
  }

  @Override
  public boolean sendSteer(String id, TurnInput input) {
    return false;
  }

  @Override
  public void interruptTurn() {
    connection.getProcess().tell("session/cancel", Map.of("sessionId", sessionId));
  }

  @Override
  public List<AgentEvent> translateMessage(JsonNode message) {
    JsonNode params = message.path("params");
    return switch (message.path("method").asText()) {
      case "session/update" ->
          params.path("sessionId").asText().equals(sessionId)
              ? translateUpdate(params.path("update"))
              : List.of();
      case "session/request_permission" -> List.of(translatePermissionRequest(message));
      case PROMPT_RESPONSE_METHOD -> translatePromptResponse(params);
      default -> {
        if (message.has("id") && message.has("method")) {
          connection.getProcess().refuse(message);
        }
        yield List.of();
      }
    };
  }

  private List<AgentEvent> translateUpdate(JsonNode update) {
    return switch (update.path("sessionUpdate").asText()) {
      case "agent_message_chunk" -> translateMessageChunk(update);
      case "agent_thought_chunk" ->
          List.of(new AgentEvent.HiddenOutput(update.at("/content/text").asText().length()));
      case "tool_call" -> List.of(translateToolCall(update), translateToolCallUpdate(update));
      case "tool_call_update" -> List.of(translateToolCallUpdate(update));
      default -> List.of(new AgentEvent.Progress());
    };
  }

  private List<AgentEvent> translateMessageChunk(JsonNode update) {
    String text = update.path("content").path("text").asText();
    String id = update.path("messageId").asText("");
    if (id.isEmpty() && textWithoutIdIsError) {
      log.debug("The ACP agent reported: {}", text.strip());
      if (!text.startsWith("Warning:")) {
        pendingError = text.strip();
      }
      return List.of();
    }
    boolean isNewMessage = !lastMessageId.isEmpty() && !id.equals(lastMessageId);
    lastMessageId = id;
    pendingError = null;
    return List.of(new AgentEvent.TextDelta(isNewMessage ? "\n\n" + text : text));
  }

  /**
   * Uses the call's {@code kind} as the tool name, because its title contains arguments, which must
   * not appear in chats.
   */
  private AgentEvent translateToolCall(JsonNode call) {
    lastMessageId = "";
    return new AgentEvent.ToolStarted(
        new ToolCall(
            call.path("toolCallId").asText(),
            call.path("kind").asText("tool"),
            call.hasNonNull("rawInput") ? call.path("rawInput").toString() : "{}"));
  }

  private static AgentEvent translateToolCallUpdate(JsonNode call) {
    String status = call.path("status").asText();
    if (!status.equals("completed") && !status.equals("failed")) {
      return new AgentEvent.Progress();
    }
    String output = String.join("\n", call.path("content").findValuesAsText("text"));
    return new AgentEvent.ToolEnded(
        call.path("toolCallId").asText(),
        output.isEmpty() ? status : output,
        status.equals("failed"));
  }

  private List<AgentEvent> translatePromptResponse(JsonNode response) {
    if (response.has("error")) {
      String prefix = pendingError == null ? "" : pendingError + "; ";
      return List.of(
          AgentEvent.TurnEnded.ofFailure(AGENT_NAME, prefix + response.path("error").asText()));
    }
    String reason = response.path("stopReason").asText();
    var usageEvent =
        AgentEvent.UsageReported.of(response.path("usage"), "outputTokens", "inputTokens");
    return reason.equals("max_tokens")
        ? List.of(
            new AgentEvent.TextDelta("\n\n" + TruncationNotices.TOKEN_LIMIT),
            usageEvent,
            translateStopReason(reason))
        : List.of(usageEvent, translateStopReason(reason));
  }

  private AgentEvent translateStopReason(String reason) {
    if (pendingError != null && !reason.equals("cancelled")) {
      return AgentEvent.TurnEnded.ofFailure(AGENT_NAME, pendingError);
    }
    return reason.equals("end_turn") || reason.equals("max_tokens")
        ? AgentEvent.TurnEnded.ofSuccess()
        : AgentEvent.TurnEnded.ofFailure(AGENT_NAME, "the turn ended with stopReason " + reason);
  }

  private AgentEvent translatePermissionRequest(JsonNode request) {
    JsonNode call = request.at("/params/toolCall");
    String input = call.hasNonNull("rawInput") ? "\n" + call.path("rawInput") : "";
    return new AgentEvent.PermissionRequested(
        "The agent wants to use a tool: " + call.path("title").asText("untitled") + input,
        approved ->
            connection
                .getProcess()
                .respond(request, Map.of("outcome", selectPermissionOption(request, approved))));
  }

  /**
   * An approval applies to one call, so {@code allow_always} and {@code reject_always} are never
   * selected.
   */
  private static Map<String, String> selectPermissionOption(JsonNode request, boolean approved) {
    return request
        .at("/params/options")
        .valueStream()
        .filter(
            option -> option.path("kind").asText().equals(approved ? "allow_once" : "reject_once"))
        .findFirst()
        .map(option -> Map.of("outcome", "selected", "optionId", option.path("optionId").asText()))
        .orElse(Map.of("outcome", "cancelled"));
  }
}
