package dev.laneway.app.faults;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.LoopbackServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** An MCP server with a destructive tool, {@code delete}, and an unannotated one, {@code list}. */
final class FakeFileServer extends LoopbackServer {
  private static final Map<String, String> SCHEMA = Map.of("type", "object");

  private final List<String> calls = new CopyOnWriteArrayList<>();

  /** Returns the name and arguments of each executed call. */
  List<String> listCalls() {
    return List.copyOf(calls);
  }

  @Override
  protected FakeResponse handle(FakeRequest request) {
    if (!request.method().equals("POST")) {
      return FakeResponse.empty(405);
    }
    JsonNode message = request.json();
    if (!message.has("id")) {
      return FakeResponse.empty(202);
    }
    Object result =
        switch (message.path("method").asText()) {
          case "initialize" ->
              Map.of(
                  "protocolVersion",
                  "2025-06-18",
                  "capabilities",
                  Map.of("tools", Map.of()),
                  "serverInfo",
                  Map.of("name", "files", "version", "1"));
          case "tools/list" ->
              Map.of(
                  "tools",
                  List.of(
                      Map.of(
                          "name",
                          "delete",
                          "inputSchema",
                          SCHEMA,
                          "annotations",
                          Map.of("destructiveHint", true)),
                      Map.of("name", "list", "inputSchema", SCHEMA)));
          case "tools/call" -> {
            calls.add(message.at("/params/name").asText() + " " + message.at("/params/arguments"));
            yield Map.of("content", List.of(Map.of("type", "text", "text", "done")));
          }
          default -> Map.of();
        };
    return FakeResponse.ofJson(
        200, Map.of("jsonrpc", "2.0", "id", message.path("id"), "result", result));
  }
}
