package dev.laneway.external;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.support.agent.TurnInput;
import dev.laneway.support.process.RpcException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A client of the Codex app-server protocol, for one agent thread. */
final class CodexClient implements AgentProtocolClient {
  private static final Logger log = LoggerFactory.getLogger(CodexClient.class);

  private final AgentProcessConnection connection;
  private final Map<String, Object> threadParams;
  private final @Nullable String savedThreadId;
  private final Set<String> steersInFlight = new HashSet<>();
  private String threadId = "";
  private String turnId = "";

  /** The paths of the latest {@code fileChange} item, which its approval request omits. */
  private List<String> changedFiles = List.of();

  CodexClient(
      AgentProcessConnection connection,
      Map<String, Object> threadParams,
      @Nullable String savedThreadId) {
    this.connection = connection;
    this.threadParams = threadParams;
    this.savedThreadId = savedThreadId;
  }

  @Override
  public AgentProcessConnection getConnection() {
    return connection;
  }

  @Override
  public OpenedThread openThread() throws IOException, InterruptedException {
    connection.callMethod(
        "initialize",
        Map.of(
            "clientInfo", Map.of("name", "laneway", "version", "1"),
            "capabilities", Map.of("experimentalApi", true)));
    connection.getProcess().tell("initialized", Map.of());
    if (savedThreadId != null && resumeThread(savedThreadId)) {
      threadId = savedThreadId;
      return new OpenedThread(threadId, true);
    }
    threadId = connection.callMethod("thread/start", threadParams).at("/thread/id").asText();
    return new OpenedThread(threadId, false);
  }

  private boolean resumeThread(String resumedThreadId) throws IOException, InterruptedException {
    Map<String, Object> params = new HashMap<>(threadParams);
    params.putAll(Map.of("threadId", resumedThreadId, "excludeTurns", true));
    try {
      connection.callMethod("thread/resume", params);
      return true;
    } catch (RpcException e) {
      rethrowIfThreadIsLocked(e);
      log.warn("Codex could not resume thread {}: {}", resumedThreadId, e.getMessage());
      return false;
    }
  }

  /**
   * A thread locked by another process must not be replaced. Only the error message identifies this
   * case.
   */
  static void rethrowIfThreadIsLocked(RpcException rpcError) throws RpcException {
    if (String.valueOf(rpcError.getMessage()).contains("active writer")) {
      throw rpcError;
    }
  }

  @Override
  public void startTurn(TurnInput input) throws IOException, InterruptedException {
    steersInFlight.clear();
    JsonNode response =
        connection.callMethod(
            "turn/start", Map.of("threadId", threadId, "input", toInputItems(input)));
    turnId = response.at("/turn/id").asText();
  }

  @Override
  public boolean sendSteer(String id, TurnInput input) throws IOException, InterruptedException {
    try {
      connection.callMethod(
          "turn/steer",
          Map.of(
              "threadId", threadId,
              "expectedTurnId", turnId,
              "clientUserMessageId", id,
              "input", toInputItems(input)));
      steersInFlight.add(id);
      return true;
    } catch (RpcException e) {
      log.debug("Codex rejected turn/steer: {}", e.getMessage());
      return false;
    }
  }

  private static List<Map<String, String>> toInputItems(TurnInput input) {
    List<Map<String, String>> items = new ArrayList<>();
    if (!input.isEmpty()) {
      items.add(Map.of("type", "text", "text", input.text()));
    }
    for (TurnInput.Image image : input.images()) {
      String url = "data:" + image.mediaType() + ";base64," + image.base64();
      items.add(Map.of("type", "image", "url", url));
    }
    return items;
  }

  @Override
  public void interruptTurn() {
    connection.getProcess().call("turn/interrupt", Map.of("threadId", threadId, "turnId", turnId));
  }

  /** Terminates shell commands, which an interrupt leaves running. */
  @Override
  public void cleanUpTurn() throws IOException, InterruptedException {
    connection.callMethod("thread/backgroundTerminals/clean", Map.of("threadId", threadId));
  }

  @Override
  public List<AgentEvent> translateMessage(JsonNode message) {
    String method = message.path("method").asText();
    JsonNode params = message.path("params");
    boolean isCurrentTurn =
        turnId.equals(params.path("turnId").asText(params.path("turn").path("id").asText()));
    if (message.has("id") && message.has("method")) {
      return translateRequest(message, isCurrentTurn ? method : "");
    }
    if (!isCurrentTurn) {
      return List.of();
    }
    return switch (method) {
      case "item/agentMessage/delta" ->
          List.of(new AgentEvent.TextDelta(params.path("delta").asText()));
      case "item/reasoning/textDelta", "item/reasoning/summaryTextDelta", "item/plan/delta" ->
          List.of(new AgentEvent.HiddenOutput(params.path("delta").asText().length()));
      case "item/started" -> List.of(translateItemStarted(params.path("item")));
      case "item/completed" -> List.of(translateItemCompleted(params.path("item")));
      case "thread/tokenUsage/updated" ->
          List.of(
              AgentEvent.UsageReported.of(
                  params.at("/tokenUsage/last"), "outputTokens", "inputTokens"));
      case "turn/completed" -> List.of(translateTurnCompleted(params.path("turn")));
      // Error notifications are ignored, because retries against an unreachable server are not
      // progress.
      default -> method.startsWith("item/") ? List.of(new AgentEvent.Progress()) : List.of();
    };
  }

  private AgentEvent translateItemStarted(JsonNode item) {
    String type = item.path("type").asText();
    if (type.equals("fileChange")) {
      changedFiles = item.path("changes").findValuesAsText("path");
    }
    return switch (type) {
      case "userMessage" ->
          steersInFlight.remove(item.path("clientId").asText())
              ? new AgentEvent.SteerEchoed()
              : new AgentEvent.Progress();
      // Discards the streamed text of any previous message that did not complete.
      case "agentMessage" -> new AgentEvent.MessageCompleted("");
      case "commandExecution" -> toToolStartedEvent(item, "shell", "command");
      case "fileChange" -> toToolStartedEvent(item, "edit", "changes");
      case "mcpToolCall" -> toToolStartedEvent(item, item.path("tool").asText(), "arguments");
      default -> new AgentEvent.Progress();
    };
  }

  private static AgentEvent toToolStartedEvent(JsonNode item, String name, String argumentField) {
    String arguments = "{\"" + argumentField + "\":" + item.get(argumentField) + "}";
    return new AgentEvent.ToolStarted(new ToolCall(item.path("id").asText(), name, arguments));
  }

  private static AgentEvent translateItemCompleted(JsonNode item) {
    String status = item.path("status").asText();
    return switch (item.path("type").asText()) {
      case "agentMessage" -> new AgentEvent.MessageCompleted(item.path("text").asText());
      case "commandExecution", "fileChange", "mcpToolCall" ->
          new AgentEvent.ToolEnded(
              item.path("id").asText(),
              item.path("aggregatedOutput").asText(status),
              !status.equals("completed"));
      default -> new AgentEvent.Progress();
    };
  }

  private static AgentEvent translateTurnCompleted(JsonNode turnJson) {
    String status = turnJson.path("status").asText();
    JsonNode errorInfo = turnJson.at("/error/codexErrorInfo");
    return status.equals("completed")
        ? AgentEvent.TurnEnded.ofSuccess()
        : AgentEvent.TurnEnded.ofFailure(
            "Codex",
            turnJson.at("/error/message").asText("the turn was " + status)
                + (errorInfo.isTextual() || errorInfo.isObject() ? " " + errorInfo : ""));
  }

  private List<AgentEvent> translateRequest(JsonNode request, String method) {
    JsonNode params = request.path("params");
    String action =
        switch (method) {
          case "item/commandExecution/requestApproval" ->
              "run, outside its sandbox: " + params.path("command").asText();
          case "item/fileChange/requestApproval" -> "change " + String.join(", ", changedFiles);
          default -> null;
        };
    if (action == null) {
      connection.getProcess().refuse(request);
      return List.of();
    }
    return List.of(
        new AgentEvent.PermissionRequested(
            "Codex wants to " + action,
            approved ->
                connection
                    .getProcess()
                    .respond(request, Map.of("decision", approved ? "accept" : "decline"))));
  }
}
