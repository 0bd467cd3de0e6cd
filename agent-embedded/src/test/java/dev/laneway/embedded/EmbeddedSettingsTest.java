package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.embedded.config.EmbeddedSettings;
import dev.laneway.embedded.config.ModelsConfig;
import dev.laneway.embedded.config.ProviderConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.config.Secret;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class EmbeddedSettingsTest extends EmbeddedAgentFixture {
  private EmbeddedRuntimeFactory createFactoryWithBuiltIns(
      Map<String, ProviderConfig> providers, Map<String, String> environment) {
    return new EmbeddedRuntimeFactory(
        new ModelsConfig(ModelsConfig.Mode.MERGE, providers), environment, time);
  }

  @ParameterizedTest
  @CsvSource({
    "openai/gpt, OPENAI_API_KEY",
    "anthropic/claude, ANTHROPIC_API_KEY",
    "gpt, provider/name",
    "openai/, provider/name",
    "opnai/gpt, models.providers.opnai.baseUrl"
  })
  void createRuntime_invalidModel_throwsWithRemediation(String model, String expectedMessage) {
    assertThatThrownBy(() ->
            createFactoryWithBuiltIns(Map.of(), Map.of()).createRuntime(createSettings(model)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(expectedMessage);
  }

  @Test
  void createRuntime_builtInProvider_needsOnlyKeyVariable() {
    assertThat(
            createFactoryWithBuiltIns(Map.of(), Map.of("OPENAI_API_KEY", API_KEY))
                .createRuntime(createSettings("OpenAI/gpt", "ollama/qwen:8b"))
                .getModels())
        .containsExactly("openai/gpt", "ollama/qwen:8b");
  }

  @Test
  void run_builtInProviderWithCustomUrl_keepsApiAndKeyVariable() throws Exception {
    var customUrlConfig =
        new ProviderConfig(
            URI.create(server.getBaseUrl().replace("v1", "")),
            null,
            null,
            Map.of("x-team", new Secret("blue")),
            null,
            List.of());
    setHandlers(call -> call.sendAnswer("ok"));
    try (var factory =
        createFactoryWithBuiltIns(
            Map.of("anthropic", customUrlConfig), Map.of("ANTHROPIC_API_KEY", API_KEY + "\n"))) {
      factory.createRuntime(createSettings("anthropic/claude")).run(session.submitPrompt("A"));
    }

    assertThat(calls.getFirst().getHeaders())
        .containsEntry("x-api-key", API_KEY)
        .containsEntry("x-team", "blue");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Bearer %s\n", "session=%s; theme=dark", "Token key=\"%s\", v=2"})
  void run_errorEchoesHeaderCredential_redactsDetail(String header) {
    var proxyConfig =
        new ProviderConfig(
            URI.create(server.getBaseUrl()),
            null,
            null,
            Map.of("Authorization", new Secret(header.replace("%s", API_KEY))),
            null,
            List.of());
    setHandlers(call -> call.sendError(401, "Incorrect key " + API_KEY));
    try (var factory = createFactoryWithBuiltIns(Map.of("proxy", proxyConfig), Map.of())) {
      assertThatThrownBy(() ->
              factory.createRuntime(createSettings("proxy/fake")).run(session.submitPrompt("A")))
          .isInstanceOfSatisfying(
              AgentException.class,
              failure ->
                  assertThat(failure.getDetail())
                      .contains("Incorrect key ***")
                      .doesNotContain(API_KEY));
    }
  }

  @Test
  void diagnose_unreachableServer_reportsError() {
    AgentRuntime agent = createAgent(Api.OPENAI_COMPLETIONS);
    server.close();

    assertThat(agent.diagnose())
        .singleElement()
        .extracting(Finding::message)
        .isEqualTo("test/fake: the model's server could not be reached");
  }

  @Test
  void run_modifiedPromptFile_reloadsPrompt(@TempDir Path tempDirectory) throws Exception {
    Path file = tempDirectory.resolve("prompt.md");
    EmbeddedRuntimeFactory factory =
        createFactory(Map.of("test", createProviderConfig(server, Api.OPENAI_COMPLETIONS, null)));
    var settings = new EmbeddedSettings(List.of("test/fake"), null, file);
    assertThatThrownBy(() -> factory.createRuntime(settings))
        .hasMessageContaining("prompt.md cannot be read: it does not exist");

    Files.writeString(file, "\uFEFFOne\r\ntwo\r\n");
    AgentRuntime agent = factory.createRuntime(settings);
    setHandlers(call -> call.sendAnswer("ok"));
    agent.run(session.submitPrompt("A"));
    Files.setLastModifiedTime(Files.writeString(file, "Three"), FileTime.fromMillis(0));
    agent.run(session.submitPrompt("B"));
    Files.delete(file);
    agent.run(session.submitPrompt("C"));

    assertThat(calls)
        .extracting(call -> call.getSystemPrompt())
        .containsExactlyElementsOf(
            Stream.of("One\ntwo", "Three", "Three")
                .map(prompt -> prompt + "\n\n" + SystemPrompt.INPUT_RULES)
                .toList());
  }

  @Test
  void run_workspaceFiles_followPromptAndChangeOnlyWithTheirContent(@TempDir Path workspace)
      throws Exception {
    Path agentsFile = workspace.resolve("AGENTS.md");
    Path soulFile = workspace.resolve("SOUL.md");
    EmbeddedRuntimeFactory factory =
        createFactory(Map.of("test", createProviderConfig(server, Api.OPENAI_COMPLETIONS, null)));
    var settings =
        new EmbeddedSettings(
            List.of("test/fake"), "Base.", null, null, List.of(agentsFile, soulFile));
    Files.writeString(soulFile, "Be kind.", StandardCharsets.UTF_16LE);
    assertThatThrownBy(() -> factory.createRuntime(settings))
        .hasMessageContaining("SOUL.md cannot be read: it is not UTF-8");

    Files.writeString(soulFile, "\uFEFFBe\r\nkind.\r\n");
    AgentRuntime agent = factory.createRuntime(settings);
    setHandlers(call -> call.sendAnswer("ok"));
    agent.run(session.submitPrompt("A"));
    Files.setLastModifiedTime(Files.writeString(soulFile, "Be\nkind."), FileTime.fromMillis(0));
    agent.run(session.submitPrompt("B"));
    Files.delete(soulFile);
    Files.writeString(agentsFile, "Rules.");
    agent.run(session.submitPrompt("C"));

    String format =
        "Base.\n\n<instructions source=\"%s\">\n%s\n</instructions>\n\n" + SystemPrompt.INPUT_RULES;
    assertThat(calls)
        .extracting(call -> call.getSystemPrompt())
        .containsExactly(
            format.formatted("SOUL.md", "Be\nkind."),
            format.formatted("SOUL.md", "Be\nkind."),
            format.formatted("AGENTS.md", "Rules."));
  }
}
