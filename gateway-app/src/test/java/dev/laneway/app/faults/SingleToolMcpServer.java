package dev.laneway.app.faults;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.LoopbackServer;
import java.util.List;
import java.util.Map;

/** An MCP server whose only tool is called {@code wait}. */
final class SingleToolMcpServer extends LoopbackServer {
  @FunctionalInterface
  interface ToolHandler {
    String execute(FakeRequest request) throws InterruptedException;
  }

  private final ToolHandler tool;

  SingleToolMcpServer(ToolHandler tool) {
    this.tool = tool;
  }

  @Override
  protected FakeResponse handle(FakeRequest request) throws InterruptedException {
    if (!request.method().equals("POST")) {
      return FakeResponse.empty(405);
    }
    JsonNode call = request.json();
    return switch (call.path("method").asText()) {
      case "initialize" ->
          createResponse(
              call,
              Map.of(
                  "protocolVersion",
                  call.at("/params/protocolVersion"),
                  "capabilities",
                  Map.of("tools", Map.of()),
                  "serverInfo",
                  Map.of("name", "slow", "version", "1")));
      case "tools/list" ->
          createResponse(
              call,
              Map.of(
                  "tools",
                  List.of(Map.of("name", "wait", "inputSchema", Map.of("type", "object")))));
      case "tools/call" ->
          createResponse(
              call,
              Map.of("content", List.of(Map.of("type", "text", "text", tool.execute(request)))));
      default -> call.has("id") ? createResponse(call, Map.of()) : FakeResponse.empty(202);
    };
  }

  private static FakeResponse createResponse(JsonNode call, Object result) {
    return FakeResponse.ofJson(
        200, Json.tree(Map.of("jsonrpc", "2.0", "id", call.get("id"), "result", result)));
  }
}
