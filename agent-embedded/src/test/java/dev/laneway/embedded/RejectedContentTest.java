package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRuntime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Verifies that a rejected history entry does not fail the session's subsequent turns. */
final class RejectedContentTest extends EmbeddedAgentFixture {
  private static final FileData INVALID_IMAGE =
      new FileData("bad.png", "image/png", new byte[] {0, 0, 0});
  private static final FileData VALID_IMAGE =
      new FileData("good.png", "image/png", new byte[] {1, 2, 3});

  private final AgentRuntime agent = createAgent(Api.OPENAI_COMPLETIONS);

  private void rejectRequestsContaining(int status, String content) {
    setHandlers(call -> {
      if (call.getBody().toString().contains(content)) {
        call.sendError(status, "no");
      } else {
        call.sendAnswer("ok");
      }
    });
  }

  private static List<String> listImages(ModelCall call) {
    return call.getMessages().stream().flatMap(message -> message.images().stream()).toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 413})
  void run_rejectedImage_excludesOnlyThatImage(int status) throws Exception {
    rejectRequestsContaining(status, "base64,AAAA");
    agent.run(session.submitPrompt("look", INVALID_IMAGE));
    assertThat(calls.getLast().getLastText()).contains("bad.png, an image that you cannot see");
    assertThat(session.notices).singleElement().asString().contains("refused an image");

    agent.run(session.submitPrompt("and this", VALID_IMAGE));
    assertThat(calls).hasSize(3);
    assertThat(listImages(calls.getLast())).containsExactly("image/png;base64,AQID");
  }

  /** Databases contain runtime states in this format, so it must remain readable. */
  @Test
  void run_storedRuntimeState_excludesListedImagesAndEntries() throws Exception {
    setHandlers(call -> call.sendAnswer("ok"));
    session.submitPrompt("one", VALID_IMAGE).submitPrompt("two").submitPrompt("three");
    session.saveState("omit 1 2 3");
    agent.run(session.submitPrompt("four"));

    assertThat(listImages(calls.getFirst())).isEmpty();
    assertThat(calls.getFirst().getLastText())
        .contains("one", "four")
        .doesNotContain("two", "three");
  }

  @Test
  void run_rejectedContent_savesRuntimeStateInStoredFormat() throws Exception {
    rejectRequestsContaining(400, "forbidden");
    session.submitPrompt("forbidden").submitPrompt("also forbidden");
    agent.run(session.submitPrompt("next"));

    assertThat(session.loadState()).hasValue("omit 2 1 2");
  }

  @Test
  void run_textOnlyModel_replacesImageWithPlaceholder() throws Exception {
    setHandlers(call -> call.sendAnswer("ok"));
    createAgent(
            Api.OPENAI_COMPLETIONS,
            new ModelConfig("fake", null, List.of(ModelConfig.Input.TEXT), null, null))
        .run(session.submitPrompt("look", VALID_IMAGE));

    assertThat(listImages(calls.getFirst())).isEmpty();
    assertThat(calls.getFirst().getLastText()).contains("good.png, an image that you cannot see");
  }

  @Test
  void run_rejectedText_failsOnlyItsTurn() throws Exception {
    rejectRequestsContaining(400, "forbidden");
    agent.run(session.submitPrompt("fine"));
    assertThatThrownBy(() -> agent.run(session.submitPrompt("forbidden")))
        .isInstanceOf(AgentException.class);
    agent.run(session.submitPrompt("next"));
    calls.clear();
    agent.run(session.submitPrompt("last"));

    assertThat(calls).hasSize(1);
    assertThat(formatMessages(calls.getFirst()))
        .containsExactly(
            "user: fine",
            "assistant: ok",
            "user: [Left out, because the model's server refused it]\n\nnext",
            "assistant: ok",
            "user: last");
  }

  @Test
  void run_exclusionsAlsoRejected_doesNotSaveThem() throws Exception {
    setHandlers(call -> call.sendError(400, "misconfigured"));
    assertThatThrownBy(() -> agent.run(session.submitPrompt("one", VALID_IMAGE)))
        .isInstanceOf(AgentException.class);
    assertThatThrownBy(() -> agent.run(session.submitPrompt("two")))
        .isInstanceOf(AgentException.class);
    setHandlers(call -> call.sendAnswer("ok"));
    agent.run(session.submitPrompt("three"));

    assertThat(calls.getLast().getLastText()).contains("one", "two", "three");
    assertThat(listImages(calls.getLast())).hasSize(1);
  }
}
