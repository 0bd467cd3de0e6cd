package dev.laneway.benchmarks.scaling;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.LoopbackServer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** An MCP server with destructive tools, named {@code tool0} and so on, which return at once. */
final class ToolServer extends LoopbackServer {
  private final List<Map<String, Object>> tools;

  ToolServer(int toolCount, int propertyCount) {
    ObjectNode schema = Json.createObject().put("type", "object");
    for (int index = 0; index < propertyCount; index++) {
      schema.withObjectProperty("properties").putObject("p" + index).put("type", "array");
    }
    tools =
        IntStream.range(0, toolCount)
            .mapToObj(index ->
                Map.<String, Object>of(
                    "name",
                    "tool" + index,
                    "inputSchema",
                    schema,
                    "annotations",
                    Map.of("destructiveHint", true)))
            .toList();
  }

  /**
   * Returns the gateway configuration that offers the tools to every sender, as {@code
   * test__tool0}.
   */
  String formatConfig() {
    return "{mcp: {servers: {test: {url: '%s', ownersOnly: false}}}}".formatted(url());
  }

  @Override
  protected FakeResponse handle(FakeRequest request) {
    if (!request.method().equals("POST")) {
      return FakeResponse.empty(405);
    }
    JsonNode call = request.json();
    if (!call.has("id")) {
      return FakeResponse.empty(202);
    }
    Map<String, Object> result =
        switch (call.path("method").asText()) {
          case "initialize" ->
              Map.of(
                  "protocolVersion",
                  call.at("/params/protocolVersion"),
                  "capabilities",
                  Map.of("tools", Map.of()),
                  "serverInfo",
                  Map.of("name", "test", "version", "1"));
          case "tools/list" -> Map.of("tools", tools);
          default -> Map.of("content", List.of(Map.of("type", "text", "text", "executed")));
        };
    return FakeResponse.ofJson(
        200, Map.of("jsonrpc", "2.0", "id", call.path("id"), "result", result));
  }
}
