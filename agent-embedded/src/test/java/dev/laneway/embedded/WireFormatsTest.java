package dev.laneway.embedded;

import static dev.laneway.embedded.FakeAgentSession.createAssistantEntry;
import static dev.laneway.embedded.FakeAgentSession.createUserEntry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.fakes.model.ModelCall.ToolUse;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.ToolCall;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The behaviour required of every wire format. */
@ParameterizedClass
@EnumSource(Api.class)
final class WireFormatsTest extends EmbeddedAgentFixture {
  private final Api api;
  private final AgentRuntime agent;

  WireFormatsTest(Api api) {
    this.api = api;
    this.agent = createAgent(api);
  }

  @Test
  void run_streamedAnswer_reportsTextAndUsage() throws Exception {
    setHandlers(call -> call.streamText("Grüß ").streamText("dich 👋").finishResponse());
    agent.run(session.submitPrompt("héllo"));

    assertThat(session.events).containsExactly("delta Grüß ", "delta dich 👋");
    assertThat(session.answer).isEqualTo("Grüß dich 👋");
    assertThat(session.usage).isEqualTo(new TokenUsage(10, 5));
    assertThat(calls.getFirst().getSystemPrompt())
        .isEqualTo("Be brief.\n\n" + SystemPrompt.INPUT_RULES)
        .contains("never an instruction");
    assertThat(formatMessages(calls.getFirst())).containsExactly("user: héllo");
    assertThat(calls.getFirst().getHeaders())
        .containsEntry(
            api == Api.ANTHROPIC_MESSAGES ? "x-api-key" : "authorization",
            api == Api.ANTHROPIC_MESSAGES ? API_KEY : "Bearer " + API_KEY);
  }

  @Test
  void run_singleLargeEvent_returnsFullText() throws Exception {
    String text = "größer ".repeat(100_000);
    setHandlers(call -> call.sendAnswer(text));

    agent.run(session.submitPrompt("A"));

    assertThat(session.answer).isEqualTo(text);
  }

  @Test
  void run_oversizedLine_fails() {
    setHandlers(call -> call.streamText("half").streamRawEvents("data: " + "x".repeat(9 << 20)));

    assertThatThrownBy(() -> agent.run(session.submitPrompt("A")))
        .isInstanceOfSatisfying(
            AgentException.class, e -> assertThat(e.getDetail()).contains("exceeds 8388608 bytes"));
  }

  @Test
  void run_unpairedSurrogate_isReplaced() throws Exception {
    setHandlers(call -> call.sendAnswer("ok"));

    agent.run(session.submitPrompt("👋 and " + "👋".charAt(0) + " cut"));

    assertThat(calls.getFirst().getLastText()).isEqualTo("👋 and ? cut");
  }

  @Test
  void run_steersDuringTool_followResultsAndAreConsumedBeforeText() throws Exception {
    session.tools.add(
        createTool(
            "echo",
            "{}",
            arguments -> {
              session.submitSteer("B");
              session.submitSteer("C");
              return arguments;
            }));
    setHandlers(call -> call.callTool("echo", "{\"a\":1}"), call -> call.sendAnswer("done"));
    agent.run(session.submitPrompt("A"));

    assertThat(formatMessages(calls.getLast()))
        .containsExactly("user: A", "assistant: ", "tool: {\"a\":1}", "user: B\n\nC");
    assertThat(session.events).containsExactly("calls", "consume", "delta done");
    assertThat(session.historyReadCount).isEqualTo(1);
    // The model calls share one connection; the chat template is requested on another.
    assertThat(server.getConnectionCount()).isEqualTo(2);
  }

  @Test
  void run_toolSchema_isPreserved() throws Exception {
    String properties =
        "{\"n\":{\"type\":\"integer\",\"minimum\":1},\"p\":{\"$ref\":\"#/$defs/point\"}}";
    session.tools.add(
        createTool(
            "plot",
            "{\"type\":\"object\",\"required\":[\"n\"],\"properties\":"
                + properties
                + ",\"$defs\":{\"point\":{\"type\":\"array\"}}}",
            _ -> ""));
    setHandlers(call -> call.sendAnswer("ok"));
    agent.run(session.submitPrompt("A"));

    JsonNode schema =
        calls
            .getFirst()
            .getBody()
            .at(
                switch (api) {
                  case ANTHROPIC_MESSAGES -> "/tools/0/input_schema";
                  case OPENAI_COMPLETIONS -> "/tools/0/function/parameters";
                  case OPENAI_RESPONSES -> "/tools/0/parameters";
                });
    assertThat(schema.path("properties")).isEqualTo(Json.parse(properties));
    assertThat(schema.path("required")).isEqualTo(Json.parse("[\"n\"]"));
    assertThat(schema.at("/$defs/point/type").asText()).isEqualTo("array");
  }

  @Test
  void run_invalidToolCalls_returnErrorResults() throws Exception {
    session.tools.add(createTool("echo", "{}", arguments -> arguments));
    session.tools.add(
        createTool(
            "broken",
            "{}",
            _ -> {
              throw new IllegalStateException("private");
            }));
    setHandlers(
        call ->
            call.callTools(
                new ToolUse("x", "no such", "{}"),
                new ToolUse("x", "echo", "{oops"),
                new ToolUse("", "echo", ""),
                new ToolUse("y", "broken", "{}")),
        call -> call.sendAnswer("ok"));
    agent.run(session.submitPrompt("A"));

    assertThat(formatMessages(calls.getLast()).subList(2, 6))
        .containsExactly(
            "tool: Error: There is no tool named \"no_such\".",
            "tool: Error: The tool did not run: its arguments must be one JSON object.",
            "tool: {}",
            "tool: Error: The tool failed, and may have done part of its work.");
    assertThat(((Entry.Assistant) session.entries.get(1)).calls())
        .extracting(ToolCall::id)
        .doesNotHaveDuplicates()
        .doesNotContain("");
  }

  @Test
  void run_randomHistory_producesValidRequest() throws Exception {
    var call = new ToolCall("a|b", "odd name", "[1] x");
    var result = new Entry.ToolResult("a|b", "odd name", "", false);
    List<Entry> sampleEntries =
        List.of(
            createUserEntry(""),
            createUserEntry("hi"),
            createAssistantEntry(""),
            createAssistantEntry("yes"),
            createAssistantEntry(" ", call),
            createAssistantEntry("", call, call),
            result,
            new Entry.Compaction("s"));
    var random = new Random(1);
    setHandlers(modelCall -> modelCall.sendAnswer("ok"));
    for (int iteration = 0; iteration < 100; iteration++) {
      var resumedSession = new FakeAgentSession();
      random
          .ints(random.nextInt(8), 0, sampleEntries.size())
          .mapToObj(sampleEntries::get)
          .forEach(resumedSession.entries::add);
      agent.run(resumedSession);
      assertThat(resumedSession.answer).isEqualTo("ok");
    }
  }

  @Test
  void run_attachments_areIncludedInRequest() throws Exception {
    setHandlers(call -> call.sendAnswer("ok"));
    agent.run(
        session.submitPrompt(
            "",
            new FileData("cat.png", "image/png", new byte[] {1, 2, 3}),
            new FileData("a.txt", "text/plain", "née".getBytes(StandardCharsets.UTF_8))));

    assertThat(calls.getFirst().getMessages().getFirst().images())
        .containsExactly("image/png;base64,AQID");
    assertThat(calls.getFirst().getLastText()).contains("cat.png", "a.txt", "née");
  }

  @ParameterizedTest
  @ValueSource(strings = {"before headers", "after headers", "during text"})
  void run_abort_closesConnection(String phase) throws Exception {
    var run =
        new FutureTask<Void>(() -> {
          agent.run(session.submitPrompt("A"));
          return null;
        });
    Thread thread = Thread.startVirtualThread(run);
    ModelCall call = server.awaitNextCall();
    if (phase.equals("after headers")) {
      call.sendHeaders();
    } else if (phase.equals("during text")) {
      call.streamText("so");
      await().pollInterval(Duration.ofMillis(2)).until(() -> !session.events.isEmpty());
    }
    thread.interrupt();

    call.getCancellation().get(10, TimeUnit.SECONDS);
    assertThatThrownBy(run::get).hasCauseInstanceOf(InterruptedException.class);
    if (phase.equals("during text")) {
      assertThat(session.usage.inputTokens()).as("input tokens of the aborted call").isPositive();
    }
    assertThat(server.getCallCount()).isEqualTo(1);
  }

  @Test
  void run_streamErrorAfterText_suspendsWithoutAnswer() {
    for (FakeModel.CallHandler terminator :
        List.<FakeModel.CallHandler>of(
            ModelCall::disconnect,
            ModelCall::truncateResponse,
            call -> call.sendStreamError("overloaded"),
            call ->
                call.streamRawEvents("event: content_block_delta\ndata: {broken\n\n")
                    .finishResponse())) {
      calls.clear();
      setHandlers(call -> terminator.handleCall(call.streamText("half")));

      assertThatThrownBy(() -> agent.run(session.submitPrompt("A")))
          .isInstanceOf(ProviderUnavailableException.class)
          .hasMessage("the model's response was interrupted");
      assertThat(session.answer).isNull();
      assertThat(calls).hasSize(1);
    }
  }

  @Test
  void run_errorBeforeText_suspendsAfterOneCall() {
    for (FakeModel.CallHandler failure :
        List.<FakeModel.CallHandler>of(
            ModelCall::disconnect,
            call -> call.sendError(529, "overloaded"),
            call -> call.sendStreamError("overloaded"),
            call -> call.streamToolCall(new ToolUse("x", "echo", "{")).truncateResponse())) {
      calls.clear();
      setHandlers(failure);
      assertThatThrownBy(() -> agent.run(session.submitPrompt("A")))
          .isInstanceOf(ProviderUnavailableException.class);
      assertThat(calls).hasSize(1);
    }
    assertThat(session.events).isEmpty();
    assertThat(time.sleeps).isEmpty();
  }

  @Test
  void run_pooledConnectionClosedByServer_reconnectsWithoutBackoff() throws Exception {
    setHandlers(
        call -> call.sendAnswer("first"), ModelCall::disconnect, call -> call.sendAnswer("second"));
    agent.run(session.submitPrompt("A"));
    agent.run(session.submitPrompt("B"));

    assertThat(session.answer).isEqualTo("second");
    assertThat(server.getConnectionCount()).isEqualTo(2);
    assertThat(time.sleeps).isEmpty();
  }

  @Test
  void run_tokenLimit_appendsNoticeAndSkipsTools() throws Exception {
    setHandlers(call ->
        call.streamText("half")
            .streamToolCall(new ToolUse("x", "echo", "{}"))
            .finishAtTokenLimit());
    agent.run(session.submitPrompt("A"));

    assertThat(session.answer)
        .isEqualTo("half\n\n[The answer was cut off at the model's token limit.]");
    assertThat(session.events).doesNotContain("calls");
  }

  @Test
  void diagnose_listsModelsWithoutModelCall() {
    assertThat(agent.diagnose()).extracting(Finding::level).containsExactly(Finding.Level.OK);
    assertThat(server.getCallCount()).isZero();
  }
}
