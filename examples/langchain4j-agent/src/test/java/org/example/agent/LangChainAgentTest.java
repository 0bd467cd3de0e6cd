package org.example.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.bot.Laneway;
import dev.laneway.bot.TestChannel;
import dev.laneway.bot.TestChat;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.session.Outcome;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class LangChainAgentTest {
  private final TestChannel channel = new TestChannel();
  private final TestChat chat = channel.getDirectChat("ada");
  @AutoClose private final FakeModel server = FakeModel.start();
  private Laneway.Builder builder;

  @BeforeEach
  void createBuilder(@TempDir Path directory) {
    server.allowRepeatedRoles();
    server.holdCalls();
    var model =
        OpenAiStreamingChatModel.builder()
            .baseUrl(server.getBaseUrl())
            .modelName("fake")
            .apiKey("unused")
            .build();
    builder =
        Laneway.builder()
            .environment(Map.of())
            .stateDirectory(directory)
            .channel(channel)
            .tool(
                Tool.of(
                    "get_weather",
                    "Returns the weather.",
                    "{\"type\": \"object\"}",
                    (_, _) -> Tool.Output.of("sunny")))
            .agent(new LangChainAgent(model));
  }

  @Test
  void message_duringModelCall_steersSameRun() throws InterruptedException {
    try (var _ = builder.start()) {
      chat.sendMessage("How is the weather?");
      ModelCall firstCall = server.awaitNextCall();
      assertThat(firstCall.getToolNames()).contains("get_weather");
      String steer = chat.sendMessage("Answer in Italian");
      firstCall.callTool("get_weather", "{}");

      ModelCall secondCall = server.awaitNextCall();
      assertThat(secondCall.getBody().path("messages").toString())
          .containsSubsequence("How is the weather?", "sunny", "Answer in Italian");
      secondCall.sendAnswer("Sereno");

      assertThat(chat.awaitReply()).isEqualTo("Sereno");
      assertThat(chat.awaitOutcome(steer).reason()).isEqualTo("it was steered into a run");
    }
  }

  @Test
  void stop_duringStream_cancelsMessage() throws InterruptedException {
    try (var _ = builder.start()) {
      String messageId = chat.sendMessage("Tell a story");
      server.awaitNextCall().streamText("Once upon a time");
      assertThat(chat.awaitPreview(messageId)).startsWith("Once");

      chat.sendMessage("/stop");

      assertThat(chat.awaitOutcome(messageId).outcome()).isEqualTo(Outcome.CANCELLED);
    }
  }
}
