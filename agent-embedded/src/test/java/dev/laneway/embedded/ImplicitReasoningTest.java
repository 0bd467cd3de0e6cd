package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.fakes.model.FakeModel.CallHandler;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.support.TruncationNotices;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class ImplicitReasoningTest extends EmbeddedAgentFixture {
  private final AtomicInteger probeCount = new AtomicInteger();

  @BeforeEach
  void removeChatTemplate() {
    server.serveMetadata("GET /props", () -> "{}");
  }

  private List<String> listDeltas() {
    return session.events.stream().filter(event -> event.startsWith("delta ")).toList();
  }

  /** Passes probes to {@code probeHandler}, and other calls to {@code handlers} in order. */
  private void routeCalls(CallHandler probeHandler, CallHandler... handlers) {
    var callIndex = new AtomicInteger();
    server.setHandler(call -> {
      if (call.getLastText().equals("Reply with the word OK.")) {
        probeCount.incrementAndGet();
        probeHandler.handleCall(call);
      } else {
        handlers[Math.min(callIndex.getAndIncrement(), handlers.length - 1)].handleCall(call);
      }
    });
  }

  /** Ends the response only after its first fragment has been streamed to the session. */
  private void answerInTwoFragments(ModelCall call) throws InterruptedException {
    session.deltaPermits.drainPermits();
    call.streamText("A");
    session.deltaPermits.acquire();
    call.sendAnswer("B");
  }

  @ParameterizedTest
  @EnumSource(Api.class)
  void run_unknownModelWithImplicitReasoning_withholdsReasoningOfFirstReply(Api api)
      throws Exception {
    var probeAnswered = new Semaphore(0);
    routeCalls(
        probe -> {
          probe.sendAnswer("plan</think>OK");
          probeAnswered.release();
        },
        call -> {
          call.streamText("plan ");
          probeAnswered.acquire();
          call.streamText("```more ").sendAnswer("</think>\nA");
        });
    createAgent(api).run(session.submitPrompt("Q"));
    assertThat(listDeltas()).containsExactly("delta A");
  }

  @ParameterizedTest
  @ValueSource(strings = {"OK", "<think>plan</think>OK"})
  void run_unknownOrdinaryModel_streamsFirstReplyAfterOneProbe(String probeAnswer)
      throws Exception {
    routeCalls(probe -> probe.sendAnswer(probeAnswer), this::answerInTwoFragments);
    AgentRuntime agent = createAgent(Api.OPENAI_COMPLETIONS);
    agent.run(session.submitPrompt("Q"));
    agent.run(session.submitPrompt("R"));
    assertThat(listDeltas()).containsExactly("delta A", "delta B", "delta A", "delta B");
    assertThat(probeCount).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"llamacpp", "ollama"})
  void run_templateWithoutReasoning_streamsWithoutProbe(String provider) throws Exception {
    if (provider.equals("ollama")) {
      server.serveMetadata("POST /api/show", () -> toJson("{'template':'{{ .Prompt }}'}"));
    } else {
      server.serveMetadata("GET /props", () -> toJson("{'chat_template':'{{ messages }}'}"));
    }
    routeCalls(_ -> {}, this::answerInTwoFragments);
    createBuiltInAgent(provider, createModelConfig("deepseek-r1", Map.of()))
        .run(session.submitPrompt("Q"));
    assertThat(listDeltas()).containsExactly("delta A", "delta B");
    assertThat(probeCount).hasValue(0);
  }

  @Test
  void run_reasoningTemplateAndUnansweredProbe_withholdsReasoning() throws Exception {
    server.serveMetadata("GET /props", () -> toJson("{'chat_template':'assistant<think>'}"));
    routeCalls(_ -> {}, call -> call.streamText("plan").sendAnswer("</think>A"));
    createAgent(Api.OPENAI_COMPLETIONS).run(session.submitPrompt("Q"));
    assertThat(listDeltas()).containsExactly("delta A");
  }

  @Test
  void run_ordinaryModelMentionsMarker_keepsWholeAnswer() throws Exception {
    routeCalls(probe -> probe.sendAnswer("OK"), call -> call.sendAnswer("End with `</think>`."));
    createAgent(Api.OPENAI_COMPLETIONS).run(session.submitPrompt("Q"));
    assertThat(listDeltas()).containsExactly("delta End with `</think>`.");
  }

  @Test
  void run_ordinaryModelEmitsStrayMarker_resumesStreaming() throws Exception {
    routeCalls(
        probe -> probe.sendAnswer("OK"),
        call -> call.sendAnswer("stray</think>X"),
        call -> call.sendAnswer("Y"),
        this::answerInTwoFragments);
    AgentRuntime agent = createAgent(Api.OPENAI_COMPLETIONS);
    for (String prompt : List.of("Q", "R", "S")) {
      agent.run(session.submitPrompt(prompt));
    }
    assertThat(listDeltas()).containsExactly("delta X", "delta Y", "delta A", "delta B");
  }

  @Test
  void run_completedProbe_recordsItsUsage() throws Exception {
    routeCalls(
        probe ->
            probe
                .streamRawEvents(
                    toJson(
                        "data:"
                            + " {'choices':[],'usage':{'prompt_tokens':70000,'completion_tokens':1}}\n\n"))
                .sendAnswer("OK"),
        this::answerInTwoFragments);
    createAgent(Api.OPENAI_COMPLETIONS).run(session.submitPrompt("Q"));
    assertThat(session.usage.inputTokens()).isBetween(70_001L, 71_000L);
  }

  @Test
  void run_firstReplyTruncatedInReasoning_showsOnlyNotice() throws Exception {
    routeCalls(
        probe -> probe.sendAnswer("plan</think>OK"),
        call -> call.streamText("private plan").finishAtTokenLimit());
    createAgent(Api.OPENAI_COMPLETIONS).run(session.submitPrompt("Q"));
    assertThat(listDeltas()).containsExactly("delta " + TruncationNotices.TOKEN_LIMIT);
  }

  @Test
  void run_truncatedReplyAndFailedProbe_showsOnlyNotice() throws Exception {
    routeCalls(
        probe -> probe.sendError(500, "busy"),
        call -> call.streamText("private plan").finishAtTokenLimit());
    createAgent(Api.OPENAI_COMPLETIONS).run(session.submitPrompt("Q"));
    assertThat(listDeltas()).containsExactly("delta " + TruncationNotices.TOKEN_LIMIT);
  }

  @Test
  void run_toolCallInsideImplicitReasoning_withholdsReasoning() throws Exception {
    routeCalls(
        _ -> {},
        call -> call.sendAnswer("plan</think>A"),
        call -> call.streamText("plan").callTool("lookup", "{}"),
        call -> call.sendAnswer("plan</think>B"));
    AgentRuntime agent = createAgent(Api.OPENAI_COMPLETIONS);
    agent.run(session.submitPrompt("Q"));
    agent.run(session.submitPrompt("R"));
    assertThat(listDeltas()).containsExactly("delta A", "delta B");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'model':'other'", "'model':'fake','system_fingerprint':'new'"})
  void run_serverSwapsOrdinaryModel_withholdsReasoning(String identity) throws Exception {
    routeCalls(
        _ -> {},
        call -> call.sendAnswer("A"),
        call ->
            call.streamRawEvents(
                    toJson("data: {" + identity + ",'choices':[{'delta':{'content':'plan'}}]}\n\n"))
                .sendAnswer("</think>B"));
    AgentRuntime agent = createAgent(Api.OPENAI_COMPLETIONS);
    agent.run(session.submitPrompt("Q"));
    agent.run(session.submitPrompt("R"));
    assertThat(listDeltas()).containsExactly("delta A", "delta B");
  }

  @Test
  void run_fingerprintChangesWithEachResponse_streamsAfterOneProbe() throws Exception {
    routeCalls(
        probe -> streamRandomFingerprint(probe).sendAnswer("OK"),
        call -> streamRandomFingerprint(call).streamText("partial").finishAtTokenLimit(),
        call -> answerInTwoFragments(streamRandomFingerprint(call)));
    AgentRuntime agent = createAgent(Api.OPENAI_COMPLETIONS);
    agent.run(session.submitPrompt("Q"));
    assertThat(listDeltas()).startsWith("delta partial");
    agent.run(session.submitPrompt("R"));
    assertThat(listDeltas()).endsWith("delta A", "delta B");
    assertThat(probeCount).hasValue(1);
  }

  private static ModelCall streamRandomFingerprint(ModelCall call) {
    return call.streamRawEvents(
        toJson(
            "data: {'model':'fake','system_fingerprint':'"
                + UUID.randomUUID()
                + "','choices':[]}\n\n"));
  }

  @Test
  void run_separateReasoningField_streamsEachDelta() throws Exception {
    setHandlers(call ->
        call.streamRawEvents(
                toJson("data: {'choices':[{'delta':{'reasoning_content':'plan'}}]}\n\n"))
            .streamText("A")
            .sendAnswer("B"));
    createAgent(Api.OPENAI_COMPLETIONS).run(session.submitPrompt("Q"));
    assertThat(listDeltas()).containsExactly("delta A", "delta B");
  }

  @ParameterizedTest
  @ValueSource(strings = {"plan</think>A", "A"})
  void run_afterReplyWithReasoningDisabled_withholdsReasoning(String firstAnswer) throws Exception {
    routeCalls(
        _ -> {},
        call -> call.sendAnswer(firstAnswer),
        call -> call.sendAnswer("B"),
        call -> call.streamText("plan").sendAnswer("</think>C"));
    AgentRuntime agent = createAgent(Api.OPENAI_COMPLETIONS);
    for (String prompt : List.of("Q /no_think", "R", "S /think")) {
      agent.run(session.submitPrompt(prompt));
    }
    assertThat(listDeltas()).containsExactly("delta A", "delta B", "delta C");
  }
}
