package dev.laneway.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.fakes.process.ScriptedProcess;
import dev.laneway.plugin.agent.TokenUsage;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class PiTest extends ExternalAgentFixture {
  private static final String SUCCESS_FIELDS = "'type':'response','success':true";
  private static final String USER_ECHO_EVENT =
      "{'type':'message_start','message':{'role':'user'}}";
  private static final String SETTLED_EVENT = "{'type':'agent_settled'}";

  private ScriptedProcess.Instance pi;
  private FakeExternalSession session;
  private FakeExternalSession.Run run;

  @BeforeEach
  void startTurn() throws IOException {
    try (var scriptedProcess = new ScriptedProcess()) {
      session =
          new FakeExternalSession(
              createRuntime(ExternalAgentConfig.Type.PI, scriptedProcess.getCommand()), "chat");
      run = session.submitPrompt("A");
      pi = scriptedProcess.awaitStart();
    }
    assertThat(pi.getArguments()).contains("--no-tools", "--no-extensions");
    pi.expectAndRespond("get_state", SUCCESS_FIELDS);
    pi.expectAndRespond("set_steering_mode", SUCCESS_FIELDS);
    var prompt = pi.expectMessage("prompt");
    pi.writeLines(USER_ECHO_EVENT);
    pi.sendResponse(prompt, SUCCESS_FIELDS);
  }

  private static String encodeAssistantMessage(String text, String stopReason) {
    return "{'type':'message_end','message':{'role':'assistant','stopReason':'%s','content':[{'type':'text','text':'%s'}]}}"
        .formatted(stopReason, text);
  }

  @Test
  void run_newSession_savesSessionIdInStoredFormat() {
    assertThat(session.state).startsWith("pi:");
    assertThat(pi.getArguments()).contains("--session-id " + session.state.substring(3) + " ");
  }

  @Test
  void steer_multipleMessages_areConsumedTogether() throws Exception {
    for (String text : List.of("B", "C")) {
      run.submitSteer(text);
      pi.expectAndRespond("steer", SUCCESS_FIELDS);
    }
    pi.writeLines(
        encodeAssistantMessage("one", "stop"),
        USER_ECHO_EVENT,
        USER_ECHO_EVENT,
        encodeAssistantMessage("two", "stop"),
        SETTLED_EVENT);
    assertThat(run.awaitSuccess())
        .containsExactly("answer one", "consume B", "consume C", "answer two");
  }

  @Test
  void steer_undelivered_clearsPiQueueAndRequeues() throws Exception {
    run.submitSteer("B");
    pi.expectAndRespond("steer", SUCCESS_FIELDS);
    pi.writeLines(encodeAssistantMessage("one", "stop"), SETTLED_EVENT);
    pi.expectAndRespond("clear_queue", SUCCESS_FIELDS);
    assertThat(run.awaitSuccess()).containsExactly("requeue B", "answer one");
  }

  @Test
  void run_retriedModelCall_discardsFailedText() throws Exception {
    pi.writeLines(
        "{'type':'message_update','assistantMessageEvent':{'type':'text_delta','delta':'hal'}}",
        encodeAssistantMessage("hal", "error"),
        "{'type':'agent_end','willRetry':true}",
        encodeAssistantMessage("whole", "stop"),
        SETTLED_EVENT);
    assertThat(run.awaitSuccess()).containsExactly("answer whole");
  }

  @Test
  void run_tokenLimit_appendsNotice() throws Exception {
    pi.writeLines(encodeAssistantMessage("half", "length"), SETTLED_EVENT);

    assertThat(run.awaitSuccess())
        .containsExactly("answer half\n\n[The answer was cut off at the model's token limit.]");
  }

  @Test
  void run_failedTurn_recordsUsage() throws Exception {
    pi.writeLines(
        "{'type':'message_end','message':{'role':'assistant','stopReason':'error','usage':{'input':7,'output':2}}}",
        SETTLED_EVENT);
    assertThatThrownBy(run::awaitSuccess).hasMessage("Pi: error");
    assertThat(run.usage).isEqualTo(new TokenUsage(7, 2));
  }
}
