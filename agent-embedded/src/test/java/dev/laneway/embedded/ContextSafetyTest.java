package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.session.Entry;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class ContextSafetyTest extends EmbeddedAgentFixture {
  private static final FileData IMAGE = new FileData("a.png", "image/png", new byte[] {1, 2, 3});

  private void addLongHistory() {
    for (int turn = 0; turn < 20; turn++) {
      session.entries.add(
          FakeAgentSession.createUserEntry("turn " + turn + " " + "x".repeat(1000)));
      session.entries.add(FakeAgentSession.createAssistantEntry("ok"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'id':'a.gguf','owned_by':'llamacpp','meta':{'n_ctx':4096}",
        "'id':'fake','max_model_len':4096"
      })
  void run_windowInModelList_compactsBeforeOverflow(String modelFields) throws Exception {
    server.serveMetadata("GET /v1/models", () -> toJson("{'data':[{" + modelFields + "}]}"));
    addLongHistory();
    setHandlers(call -> call.sendAnswer("ok"));
    createAgent(Api.OPENAI_COMPLETIONS).run(session.submitPrompt("A"));
    assertThat(session.entries).anyMatch(Entry.Compaction.class::isInstance);
  }

  @Test
  void run_unloadedOllamaModel_loadsItAndReadsWindow() throws Exception {
    server.serveMetadata("GET /api/ps", () -> toJson("{'models':[]}"));
    server.serveMetadata(
        "POST /api/generate",
        () -> {
          server.serveMetadata(
              "GET /api/ps",
              () -> toJson("{'models':[{'name':'fake:latest','context_length':4096}]}"));
          return "{}";
        });
    addLongHistory();
    setHandlers(call -> call.sendAnswer("ok"));
    createBuiltInAgent("ollama", createModelConfig("fake", Map.of()))
        .run(session.submitPrompt("A"));
    assertThat(session.entries).anyMatch(Entry.Compaction.class::isInstance);
  }

  @Test
  void run_fallbackWithSmallWindow_shortensOnlyInMemory() throws Exception {
    addLongHistory();
    session.openBreakers.add("a/large");
    setHandlers(call -> call.sendAnswer("ok"));
    createFactory(
            Map.of(
                "a",
                createProviderConfig(
                    server,
                    Api.OPENAI_COMPLETIONS,
                    null,
                    new ModelConfig("small", null, List.of(), 2000, null))))
        .createRuntime(createSettings("a/large", "a/small"))
        .run(session.submitPrompt("A"));
    assertThat(calls)
        .singleElement()
        .extracting(call -> formatMessages(call).toString())
        .asString()
        .contains("turn 19")
        .doesNotContain("turn 0");
    assertThat(session.entries).noneMatch(Entry.Compaction.class::isInstance);
  }

  @ParameterizedTest
  @CsvSource({
    "413, too large, false",
    "500, image input is not supported, false",
    "500, crash, true"
  })
  void run_errorCausedByImage_excludesImageAndKeepsHistory(
      int status, String message, boolean isResumed) throws Exception {
    addLongHistory();
    session.resumed = isResumed;
    setHandlers(call -> call.sendError(status, message), call -> call.sendAnswer("ok"));
    createAgent(Api.OPENAI_COMPLETIONS).run(session.submitPrompt("A", IMAGE));
    assertThat(calls).hasSize(2);
    assertThat(calls.getLast().getBody().toString()).contains("turn 0").doesNotContain("AQID");
    assertThat(session.providerReports).containsOnly("test/fake success");
  }

  @Test
  void run_requestTooLargeWithoutImages_shortensOnlyInMemory() throws Exception {
    addLongHistory();
    setHandlers(call -> call.sendError(413, "tokens per minute"), call -> call.sendAnswer("ok"));
    createAgent(Api.OPENAI_COMPLETIONS).run(session.submitPrompt("A"));
    assertThat(calls.getLast().getBody().toString()).contains("turn 19").doesNotContain("turn 0");
    assertThat(session.entries).noneMatch(Entry.Compaction.class::isInstance);
  }
}
