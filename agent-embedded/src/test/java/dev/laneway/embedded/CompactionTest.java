package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.RunType;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class CompactionTest extends EmbeddedAgentFixture {
  private static final int WINDOW_CHARS = 12_000;

  private final AgentRuntime smallWindowAgent =
      createAgent(Api.OPENAI_COMPLETIONS, new ModelConfig("fake", null, List.of(), 4000, 500));
  private final AtomicInteger overflowCount = new AtomicInteger();

  private static boolean isSummaryRequest(ModelCall call) {
    return call.getSystemPrompt().startsWith("Summarise");
  }

  /**
   * Rejects requests longer than {@code WINDOW_CHARS}, answers summary requests, and passes the
   * rest to {@code handler}.
   */
  private void enforceContextWindow(FakeModel.CallHandler handler) {
    setHandlers(call -> {
      if (formatMessages(call).toString().length() > WINDOW_CHARS) {
        overflowCount.incrementAndGet();
        call.sendError(400, "This model's maximum context length is 4000 tokens");
      } else if (isSummaryRequest(call)) {
        call.sendAnswer("THE GIST");
      } else {
        handler.handleCall(call);
      }
    });
  }

  @Test
  void run_longHistoryWithTools_neverOverflowsContext() throws Exception {
    var random = new Random(2);
    session.tools.add(createTool("read", "{}", _ -> "r".repeat(random.nextInt(4000))));
    enforceContextWindow(call -> {
      if (random.nextBoolean()) {
        call.callTools(
            new ModelCall.ToolUse("a", "read", "{}"), new ModelCall.ToolUse("b", "read", "{}"));
      } else {
        call.sendAnswer("ok");
      }
    });
    for (int turn = 0; turn < 40; turn++) {
      smallWindowAgent.run(session.submitPrompt("turn " + turn + " " + "x".repeat(300)));
    }

    assertThat(overflowCount).hasValue(0);
    assertThat(calls.getLast().getMessages().getFirst().text()).contains("THE GIST");
    assertThat(session.events).doesNotContain("delta THE GIST");
    assertThat(session.usage.sumTokens()).isEqualTo(15L * calls.size());
  }

  @Test
  void run_contextOverflowError_compactsHistory() throws Exception {
    AgentRuntime defaultWindowAgent = createAgent(Api.OPENAI_COMPLETIONS);
    enforceContextWindow(call -> call.sendAnswer("ok"));
    for (int turn = 0; turn < 14; turn++) {
      defaultWindowAgent.run(session.submitPrompt("turn " + turn + " " + "x".repeat(1000)));
    }

    assertThat(overflowCount).hasValue(1);
    assertThat(formatMessages(calls.getLast()).toString())
        .contains("THE GIST", "turn 13")
        .doesNotContain("turn 0");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void run_oversizedMessage_truncatesAndNotifies(boolean windowConfigured) throws Exception {
    AgentRuntime agent = windowConfigured ? smallWindowAgent : createAgent(Api.OPENAI_COMPLETIONS);
    enforceContextWindow(call -> call.sendAnswer("ok"));
    agent.run(session.submitPrompt("first " + "x".repeat(1_000_000) + " last"));
    assertThat(calls.getLast().getLastText())
        .startsWith("first")
        .contains("characters left out")
        .endsWith("last");
    assertThat(session.notices).singleElement().asString().contains("too long");

    agent.run(session.submitPrompt("next"));
    assertThat(formatMessages(calls.getLast()).toString()).contains("THE GIST", "next");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void compact_incompleteSummary_shortensOnlyInMemory(boolean isRejected) throws Exception {
    setHandlers(call -> {
      if (isSummaryRequest(call) && isRejected) {
        call.sendError(400, "no");
      } else if (isSummaryRequest(call)) {
        call.streamText("They spoke of").finishAtTokenLimit();
      } else {
        call.sendAnswer("ok");
      }
    });
    smallWindowAgent.run(session.submitPrompt("first " + "x".repeat(6000)));
    smallWindowAgent.run(session.submitPrompt("second " + "y".repeat(6000)));

    assertThat(calls.getLast().getMessages().getFirst().text())
        .contains("omitted", "second")
        .doesNotContain("first", "They spoke");
    assertThat(session.entries).noneMatch(Entry.Compaction.class::isInstance);
  }

  @Test
  void compact_command_summarizesEntireHistoryOnce() throws Exception {
    enforceContextWindow(call -> call.sendAnswer("ok"));
    smallWindowAgent.run(session.submitPrompt("my name is Ada"));
    session.task = RunType.COMPACT;
    smallWindowAgent.run(session.submitPrompt("keep names"));
    assertThat(calls.getLast().getSystemPrompt()).endsWith("keep names");
    assertThat(calls.getLast().getLastText()).contains("my name is Ada");
    assertThat(session.readHistory())
        .extracting(HistoryItem::entry)
        .containsExactly(new Entry.Compaction("THE GIST"));

    smallWindowAgent.run(session.submitPrompt(""));
    assertThat(session.answer).isEqualTo("There is nothing to compact.");
  }
}
