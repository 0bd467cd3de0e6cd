package dev.laneway.app.faults;

import static dev.laneway.app.faults.GatewayFixture.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.laneway.fakes.FakeProxy;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.LoopbackServer;
import dev.laneway.fakes.gateway.GatewayProcess;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Decodes a gateway's traces with OTLP's own protobuf definitions. */
@Tag("e2e")
@Timeout(180)
final class TracingTest {
  private static final String SECRET = "confidential-text";

  private final OtlpReceiver receiver = new OtlpReceiver();
  private final List<FakeRequest> toolRequests = new CopyOnWriteArrayList<>();
  private final SingleToolMcpServer mcpServer =
      new SingleToolMcpServer(request -> {
        toolRequests.add(request);
        return "result " + SECRET;
      });
  private GatewayFixture fixture;

  @BeforeEach
  void configureGateway(@TempDir Path home) {
    fixture = new GatewayFixture(home);
    fixture.gateway.configure(
        """
        {diagnostics: {otel: {endpoint: '%s', flushIntervalMs: 20, headers: {'x-api-key': 'receiver-key'}}},
         commands: {ownerAllowFrom: ['telegram:7']}, mcp: {servers: {tools: {url: '%s'}}}}
        """
            .formatted(receiver.url(), mcpServer.url()));
  }

  @AfterEach
  void stopServers() {
    fixture.close();
    mcpServer.close();
    receiver.close();
    assertThat(receiver.violations()).isEmpty();
  }

  @Test
  void trace_messageWithToolCall_spansReceiptToDeliveryWithoutText() throws Exception {
    fixture.gateway.start();
    runTurnWithToolCall();

    Span root = receiver.awaitSpan("message telegram");
    Span run = receiver.awaitSpan("invoke_agent main");
    waitUntil(() ->
        assertThat(receiver.listTrace(root))
            .extracting(Span::getName)
            .containsExactlyInAnyOrder(
                "message telegram",
                "queue_wait",
                "invoke_agent main",
                "chat model",
                "execute_tool tools__wait",
                "chat model",
                "deliver telegram"));
    for (Span span : receiver.listTrace(root)) {
      boolean isCall = span.getName().matches("(chat|execute_tool) .*");
      assertThat(span.getParentSpanId())
          .as(span.getName())
          .isEqualTo(span.equals(root) ? ByteString.EMPTY : (isCall ? run : root).getSpanId());
      assertThat(span.getStartTimeUnixNano())
          .as(span.getName())
          .isBetween(root.getStartTimeUnixNano(), span.getEndTimeUnixNano());
    }
    assertThat(getAttributes(receiver.awaitSpan("chat model")))
        .containsAllEntriesOf(
            Map.of(
                "gen_ai.operation.name",
                "chat",
                "gen_ai.provider.name",
                "fake",
                "gen_ai.request.model",
                "model",
                "gen_ai.usage.input_tokens",
                "10",
                "gen_ai.usage.output_tokens",
                "5"));
    String traceParent =
        "00-%s-%s-01"
            .formatted(
                toHex(root.getTraceId()),
                toHex(receiver.awaitSpan("execute_tool tools__wait").getSpanId()));
    assertThat(toolRequests.getFirst().header("traceparent")).isEqualTo(traceParent);
    assertThat(toolRequests.getFirst().json().at("/params/_meta/traceparent").asText())
        .isEqualTo(traceParent);
    assertThat(receiver.spans.toString()).doesNotContain(SECRET);
    assertThat(
            fixture
                .httpGet("/metrics", Map.of("Authorization", "Bearer " + GatewayProcess.TOKEN))
                .body()
                .lines())
        .contains(
            "laneway_tokens_total{agent=\"main\",channel=\"telegram\",model=\"fake/model\",type=\"input\"}"
                + " 20.0",
            "laneway_model_duration_seconds_bucket{model=\"fake/model\",result=\"ok\",le=\"+Inf\"}"
                + " 2",
            "laneway_tool_duration_seconds_count{result=\"ok\",tool=\"tools__wait\"} 1",
            "laneway_storage_failing 0.0");
  }

  @Test
  void trace_captureContent_containsText() {
    fixture.gateway.configure("{diagnostics: {otel: {captureContent: true}}}").start();
    runTurnWithToolCall();

    assertThat(getAttributes(receiver.awaitSpan("message telegram")).get("gen_ai.input.messages"))
        .contains("question " + SECRET);
    assertThat(getAttributes(receiver.awaitSpan("execute_tool tools__wait")))
        .containsEntry("gen_ai.tool.call.result", "result " + SECRET);
  }

  @Test
  void trace_crashAndRetry_continuesSameTrace() throws Exception {
    fixture.gateway.start();
    fixture.model.holdCalls();
    fixture.sendTelegramMessage(7, "question");
    fixture.model.awaitNextCall().sendError(503, "echo of " + SECRET);
    fixture.model.awaitNextCall();
    Span failedCall = receiver.awaitSpan("chat model");
    fixture.gateway.kill();
    fixture.model.setHandler(call -> call.sendError(401, "wrong key"));
    fixture.gateway.start();
    Span root = receiver.awaitSpan("message telegram");
    fixture.enableEcho();
    fixture.sendTelegramMessage(7, "/retry");

    assertThat(failedCall.getTraceId()).isEqualTo(root.getTraceId());
    assertThat(List.of(failedCall, root))
        .allMatch(span -> span.getStatus().getCode() == Status.StatusCode.STATUS_CODE_ERROR);
    assertThat(receiver.awaitSpan("retry telegram").getParentSpanId()).isEqualTo(root.getSpanId());
    assertThat(receiver.spans.toString()).doesNotContain(SECRET);
  }

  @Test
  void trace_shutdown_flushesPendingSpans() {
    fixture
        .gateway
        .configure("{diagnostics: {otel: {flushIntervalMs: '1h'}}}")
        .start()
        .getClient()
        .sendAndAwaitReply("main", "hello");
    fixture.gateway.terminate();

    assertThat(receiver.spans)
        .extracting(Span::getName)
        .contains("message webchat", "chat model", "deliver webchat");
  }

  @Test
  void trace_receiverRejectsExport_logsItAndStillAnswers() {
    receiver.responseStatus = 401;
    assertThat(fixture.gateway.start().getClient().sendAndAwaitReply("main", "hello"))
        .isEqualTo("re hello");
    waitUntil(() ->
        assertThat(fixture.gateway.readLog()).containsPattern("WARN .*Failed to export.*401"));
  }

  @Test
  void trace_proxyWithCredentials_exportsAndRetries(@TempDir Path directory) throws Exception {
    try (var proxy = FakeProxy.start()) {
      receiver.responseStatus = 503;
      fixture
          .gateway
          .configure(
              "{network: {proxy: '%s', caFile: '%s'}, diagnostics: {otel: {endpoint: '%s'}}}"
                  .formatted(
                      proxy.getUrl(),
                      proxy.writeCaFile(directory),
                      "https://collector.test:" + receiver.url().getPort()))
          .start()
          .getClient()
          .sendAndAwaitReply("main", "hello");

      waitUntil(
          () -> assertThat(receiver.spans.size()).isGreaterThan(Set.copyOf(receiver.spans).size()));
      receiver.responseStatus = 200;
      receiver.awaitSpan("message webchat");
      assertThat(proxy.getRequests()).contains("CONNECT collector.test");
    }
  }

  @Test
  void trace_remoteAgent_receivesTraceParent() {
    List<String> traceParents = new CopyOnWriteArrayList<>();
    try (var agent =
        new LoopbackServer() {
          @Override
          protected FakeResponse handle(FakeRequest request) {
            traceParents.add(request.header("traceparent"));
            String events =
                """
                data: {"type":"TEXT_MESSAGE_CHUNK","messageId":"m","delta":"remote answer"}

                data: {"type":"RUN_FINISHED"}

                """;
            return FakeResponse.ofBytes(
                200, "text/event-stream", events.getBytes(StandardCharsets.UTF_8));
          }
        }) {
      fixture
          .gateway
          .configure(
              "{agents: {list: [{id: 'main', runtime: {type: 'ag-ui', url: '%s'}}]}}"
                  .formatted(agent.url()))
          .start();
      fixture.sendTelegramMessage(7, "question");
      fixture.awaitSentText(7, "remote answer");

      Span root = receiver.awaitSpan("message telegram");
      waitUntil(() ->
          assertThat(receiver.listTrace(root))
              .extracting(span ->
                  "00-%s-%s-01".formatted(toHex(span.getTraceId()), toHex(span.getSpanId())))
              .contains(traceParents.getLast()));
    }
  }

  @Test
  void start_tracingDisabled_loadsNoOpenTelemetryClass() throws Exception {
    Path classLog = fixture.gateway.getStateDirectory().resolve("classes.log");
    fixture
        .gateway
        .configure("{diagnostics: {otel: {enabled: false}}}")
        .withEnvironmentVariable("JAVA_TOOL_OPTIONS", "-Xlog:class+load:file=" + classLog)
        .start();
    runTurnWithToolCall();
    fixture.gateway.terminate();

    assertThat(toolRequests.getFirst().text()).doesNotContain("traceparent");
    List<String> loadedClasses = Files.readAllLines(classLog);
    assertThat(loadedClasses).anyMatch(line -> line.contains(" dev.laneway.runtime.Gateway "));
    assertThat(loadedClasses.stream().filter(line -> line.contains(" io.opentelemetry.")))
        .isEmpty();
  }

  private void runTurnWithToolCall() {
    fixture.model.enqueueHandlers(
        call -> call.callTool("tools__wait", "{\"query\": \"" + SECRET + "\"}"));
    fixture.sendTelegramMessage(7, "question " + SECRET);
    fixture.awaitSentText(7, "re result " + SECRET);
  }

  private static Map<String, String> getAttributes(Span span) {
    return span.getAttributesList().stream()
        .collect(
            Collectors.toMap(
                KeyValue::getKey,
                attribute ->
                    attribute.getValue().hasIntValue()
                        ? Long.toString(attribute.getValue().getIntValue())
                        : attribute.getValue().getStringValue()));
  }

  private static String toHex(ByteString id) {
    return HexFormat.of().formatHex(id.toByteArray());
  }

  private static final class OtlpReceiver extends LoopbackServer {
    final List<Span> spans = new CopyOnWriteArrayList<>();
    volatile int responseStatus = 200;

    @Override
    protected FakeResponse handle(FakeRequest request) {
      if (!request.path().equals("/v1/traces")
          || !request.header("x-api-key").equals("receiver-key")) {
        violation("wrong path or key: " + request.path());
      }
      try {
        ExportTraceServiceRequest.parseFrom(request.body())
            .getResourceSpansList()
            .forEach(resource ->
                resource.getScopeSpansList().forEach(scope -> spans.addAll(scope.getSpansList())));
      } catch (InvalidProtocolBufferException e) {
        violation(e.toString());
      }
      return FakeResponse.ofBytes(responseStatus, "application/x-protobuf", new byte[0]);
    }

    Span awaitSpan(String name) {
      waitUntil(() -> assertThat(spans).extracting(Span::getName).contains(name));
      return spans.stream().filter(span -> span.getName().equals(name)).findFirst().orElseThrow();
    }

    List<Span> listTrace(Span root) {
      return spans.stream().filter(span -> span.getTraceId().equals(root.getTraceId())).toList();
    }
  }
}
