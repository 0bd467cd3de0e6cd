package dev.laneway.embedded;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.embedded.config.McpConfig;
import dev.laneway.embedded.config.McpServerConfig;
import dev.laneway.embedded.mcp.McpTools;
import dev.laneway.fakes.FakeProxy;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.LoopbackServer;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.network.ProxyServer;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the streamable HTTP transport and result conversion against a scripted server. */
final class McpHttpTest {
  private static final String PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAAB";
  private static final String SCHEMA =
      "{'oneOf':[{'$ref':'#/$defs/a'}],'$defs':{'a':{'type':'object'}},'additionalProperties':false}";

  private final Server server = new Server();
  private final FakeAgentSession session = new FakeAgentSession();
  private McpTools tools;

  private static final class Server extends LoopbackServer {
    final List<FakeRequest> calls = new CopyOnWriteArrayList<>();
    volatile String sessionId = "first";
    volatile String callResult = "{'content':[{'type':'text','text':'done'}]}";
    volatile Function<FakeRequest, FakeResponse> override = _ -> null;

    @Override
    protected FakeResponse handle(FakeRequest request) {
      FakeResponse overridden = override.apply(request);
      if (overridden != null) {
        return overridden;
      }
      if (!request.method().equals("POST")) {
        return FakeResponse.empty(405);
      }
      String method = request.json().path("method").asText();
      if (method.equals("initialize")) {
        return respond(
                request,
                "{'protocolVersion':'2025-06-18','capabilities':{'tools':{}},'serverInfo':{'name':'s','version':'1'},'instructions':'Search"
                    + " before you write.'}")
            .withHeader("Mcp-Session-Id", sessionId);
      }
      if (!request.header("mcp-session-id").equals(sessionId)) {
        return FakeResponse.empty(404);
      }
      return switch (method) {
        case "tools/list" ->
            respond(
                request,
                "{'tools':[{'name':'a.b','inputSchema':%1$s},{'name':'a_b','inputSchema':%1$s}]}"
                    .formatted(SCHEMA));
        case "tools/call" -> {
          calls.add(request);
          yield respond(request, callResult);
        }
        case "ping" -> respond(request, "{}");
        default -> FakeResponse.empty(202);
      };
    }

    private static FakeResponse respond(FakeRequest request, String result) {
      return FakeResponse.ofJson(200, createResponse(request, result));
    }
  }

  private static JsonNode parseJson(String singleQuoted) {
    return Json.parse(singleQuoted.replace('\'', '"'));
  }

  private static JsonNode createResponse(FakeRequest request, String result) {
    return parseJson(
        "{'jsonrpc':'2.0','id':%s,'result':%s}".formatted(request.json().path("id"), result));
  }

  private static FakeResponse createEventStream(String events) {
    return FakeResponse.ofBytes(200, "text/event-stream", events.getBytes(StandardCharsets.UTF_8));
  }

  private String connectToServer() {
    return connectToServer(server.url() + "/mcp", NetworkSettings.DEFAULT);
  }

  /** Returns the diagnostic message. */
  private String connectToServer(String url, NetworkSettings network) {
    var config =
        new McpServerConfig(
            true,
            null,
            List.of(),
            Map.of(),
            null,
            URI.create(url),
            null,
            Map.of("Authorization", new Secret("Bearer token\n")),
            30,
            30,
            true,
            2000,
            new McpServerConfig.ToolFilter(List.of(), List.of()),
            McpServerConfig.Approval.DESTRUCTIVE);
    tools = new McpTools(new McpConfig(Map.of("s", config)), Map.of(), network, Time.system());
    return tools.diagnose().getFirst().message();
  }

  private Tool.Output callFirstTool() throws InterruptedException {
    return tools.getTools(session).getFirst().call("{}", session);
  }

  @AfterEach
  void closeServer() {
    tools.close();
    server.close();
    assertThat(server.violations()).isEmpty();
  }

  @Test
  void getTools_collidingNames_keepsBothWithSchemaAndInstructions() throws Exception {
    connectToServer();

    List<Tool.Spec> specs = tools.getTools(session).stream().map(Tool::getSpec).toList();
    callFirstTool();

    assertThat(specs).extracting(Tool.Spec::name).containsExactly("s__a_b_2", "s__a_b");
    assertThat(Json.parse(specs.getFirst().parameters())).isEqualTo(parseJson(SCHEMA));
    assertThat(specs.getFirst().description()).endsWith("Search before you write.");
    assertThat(specs.getLast().description()).isEqualTo("a_b");
    assertThat(server.calls.getFirst().json().at("/params/name").asText()).isEqualTo("a.b");
  }

  @Test
  void callTool_anyRequest_sendsRequesterAndHeaders() throws Exception {
    connectToServer();

    callFirstTool();

    FakeRequest call = server.calls.getFirst();
    JsonNode metadata = call.json().at("/params/_meta");
    assertThat(metadata.path("dev.laneway/requester"))
        .isEqualTo(Json.tree(Map.of("id", session.getRequester().id(), "owner", true)));
    assertThat(metadata.path("dev.laneway/sessionKey").asText()).isEqualTo(session.getSessionKey());
    assertThat(call.headers())
        .containsEntry("authorization", "Bearer token")
        .containsEntry("mcp-protocol-version", "2025-06-18");
  }

  @Test
  void callTool_structuredContent_isIncludedOnce() throws Exception {
    connectToServer();

    server.callResult =
        "{'content':[{'type':'text','text':'1 row'}],'structuredContent':{'rows':[7]}}";
    assertThat(callFirstTool().text()).isEqualTo("1 row\n{\"rows\":[7]}");
    server.callResult =
        "{'content':[{'type':'text','text':'{ \\'rows\\': [7]"
            + " }'}],'structuredContent':{'rows':[7]}}";
    assertThat(callFirstTool().text()).isEqualTo("{ \"rows\": [7] }");
    server.callResult =
        "{'content':[{'type':'text','text':'7'}],'structuredContent':{'result':'7'}}";
    assertThat(callFirstTool().text()).isEqualTo("7");
  }

  @Test
  void callTool_images_returnsOnlyValidOnesWithinLimits() throws Exception {
    connectToServer();
    server.callResult =
        Stream.of("PHN2Zz4=", "A", PNG + "A".repeat(5 << 20), PNG, PNG, PNG, PNG, PNG)
            .map("{'type':'image','mimeType':'image/jpeg','data':'%s'}"::formatted)
            .collect(joining(",", "{'content':[", "]}"));

    Tool.Output output = callFirstTool();

    assertThat(output.images())
        .extracting(FileData::mediaType)
        .hasSize(4)
        .containsOnly("image/png");
    assertThat(output.text())
        .containsSubsequence(
            "not a PNG", "not valid Base64", "exceeds", "[Image 4: image/png]", "at most 4");
  }

  @Test
  void callTool_expiredSession_executesOnceInNewSession() throws Exception {
    connectToServer();
    server.sessionId = "second";

    assertThat(callFirstTool().text()).isEqualTo("done");
    assertThat(server.calls).hasSize(1);
  }

  @Test
  void callTool_disconnectAfterRequest_isNotRepeated() throws Exception {
    connectToServer();
    var callCount = new AtomicInteger();
    server.override =
        request ->
            request.text().contains("tools/call") && callCount.incrementAndGet() > 0
                ? FakeResponse.HANG_UP
                : null;

    assertThat(callFirstTool().text()).contains("outcome of this call is unknown");
    assertThat(callCount).hasValue(1);
  }

  @Test
  void callTool_streamClosedBeforeResponse_resumesFromLastEventId() throws Exception {
    connectToServer();
    server.override =
        request -> {
          if (request.text().contains("tools/call")) {
            server.calls.add(request);
            return createEventStream("id: 41\nretry: 1\ndata:\n\n");
          }
          return request.header("last-event-id").equals("41")
              ? createEventStream(
                  ": keep-alive\r\n\r\ndata: "
                      + createResponse(server.calls.getFirst(), server.callResult)
                      + "\r\n\r\n")
              : null;
        };

    assertThat(callFirstTool().text()).isEqualTo("done");
    assertThat(server.calls).hasSize(1);
  }

  @Test
  void getTools_listChangedNotification_listsToolsAgain() {
    var changed = new AtomicBoolean();
    server.override =
        request -> {
          if (request.method().equals("GET")) {
            return createEventStream(
                changed.get()
                    ? "data:"
                          + " {\"jsonrpc\":\"2.0\",\"method\":\"notifications/tools/list_changed\"}\n\n"
                    : "retry: 1\n\n");
          }
          return changed.get() && request.text().contains("tools/list")
              ? Server.respond(request, "{'tools':[]}")
              : null;
        };
    assertThat(connectToServer()).endsWith("2 tools");

    changed.set(true);

    await().until(() -> tools.getTools(session).isEmpty());
  }

  @Test
  void connect_sameOriginRedirect_isFollowed() throws Exception {
    server.override =
        request ->
            request.path().equals("/mcp/")
                ? FakeResponse.empty(307).withHeader("Location", "/mcp")
                : null;

    connectToServer(server.url() + "/mcp/", NetworkSettings.DEFAULT);

    assertThat(callFirstTool().text()).isEqualTo("done");
  }

  @Test
  void connect_crossOriginRedirect_isRejected() {
    try (var other = new Server()) {
      server.override = _ -> FakeResponse.empty(307).withHeader("Location", other.url() + "/mcp");

      assertThat(connectToServer()).contains("redirects to another origin");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "307, redirected more than 5 times",
    "401, headers.Authorization",
    "200, expected a JSON-RPC response",
    "503, HTTP 503"
  })
  void connect_unusableResponse_reportsCause(int status, String expectedMessage) {
    server.override = _ -> FakeResponse.empty(status).withHeader("Location", "/mcp");

    assertThat(connectToServer()).contains(expectedMessage);
  }

  @Test
  void callTool_proxyAndPrivateCa_usesTunnel() throws Exception {
    try (var proxy = FakeProxy.start()) {
      var network =
          new NetworkSettings(
              null,
              ProxyServer.parseUrl(proxy.getUrl()),
              List.of(),
              null,
              List.of(proxy.getAuthority()));
      connectToServer("https://mcp.test:" + server.getPort() + "/mcp", network);

      assertThat(callFirstTool().text()).isEqualTo("done");
      assertThat(server.calls.getFirst().headers()).doesNotContainKey("proxy-authorization");
    }
  }
}
