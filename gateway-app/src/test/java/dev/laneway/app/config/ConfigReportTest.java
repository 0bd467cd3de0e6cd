package dev.laneway.app.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.config.source.ConfigDiagnostic;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.agent.AgentFactory;
import dev.laneway.runtime.config.ConfigFinding;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.ConfigReport;
import dev.laneway.runtime.installation.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One run of {@code config check} reports everything about an OpenClaw file. */
final class ConfigReportTest {
  @TempDir Path directory;

  private ConfigReport checkFile(String text) {
    Installation installation =
        new ConfigFixture(directory).writeFile("openclaw.json", text).createInstallation();
    return new ConfigLoader(installation)
        .check(
            directory.resolve("openclaw.json"),
            true,
            loaded -> new AgentFactory(installation, Time.system()).createAgents(loaded).close());
  }

  @Test
  void check_errorsOfEveryStage_reportsEachOnceBesideFindings() {
    ConfigReport report =
        checkFile(
            """
            {
              wizard: {lastRunMode: 'local'},
              models: {providers: {local: {baseUrl: 'http://127.0.0.1:1/v1', apiKey: '${UNSET_KEY}', api: 'bedrock'}}},
              agents: {
                defaults: {model: {primary: 'local/a', fallbacks: ['first-unknown/b', 'second-unknown/c']}},
                list: [{id: 'main'}, {id: 'other', model: 'third-unknown/d'}],
              },
              bindings: [{agentId: 'absent', match: {channel: 'slack'}}, {agentId: 'gone', match: {channel: 'discord'}}],
              commands: {allowFrom: {telegram: [1]}},
              mcp: {servers: {docs: {url: 'not a URL'}}},
              channels: {telegram: {botToken: '${UNSET_TOKEN}'}},
              skills: {entries: {weather: {enabled: true}}},
            }
            """);

    assertThat(report.errors())
        .extracting(ConfigDiagnostic::key)
        .containsExactlyInAnyOrder(
            "models.providers.local.apiKey",
            "models.providers.local.api",
            "agents.defaults.model",
            "agents.list[1].model",
            "bindings[0].agentId",
            "bindings[1].agentId",
            "commands.allowFrom",
            "mcp.servers.docs.url",
            "channels.telegram.botToken");
    assertThat(report.errors().toString())
        .contains("first-unknown", "second-unknown", "third-unknown");
    assertThat(report.findings())
        .extracting(finding -> finding.diagnostic().key())
        .containsExactly("skills", "wizard");
    assertThat(report.differences()).isNotEmpty();
  }

  @Test
  void check_unsupportedKeysAndFiles_separatesLostFeaturesFromIrrelevantKeys() throws IOException {
    Path workspace = Files.createDirectory(directory.resolve("workspace"));
    for (String name : List.of("AGENTS.md", "USER.md", "MEMORY.md")) {
      Files.writeString(workspace.resolve(name), "text");
    }
    ConfigReport report =
        checkFile(
            """
            {
              meta: {lastTouchedVersion: '2026.7.1'},
              browser: {enabled: false},
              talk: {provider: 'elevenlabs'},
              hooks: {internal: {enabled: true}},
              agents: {defaults: {workspace: 'workspace', workspaceFiles: ['AGENTS.md', 'USER.md']}},
              mcp: {servers: {docs: {url: 'http://127.0.0.1:1/sse'}}},
              messages: {queue: {debounceMS: 5}},
            }
            """);

    assertThat(report.errors()).isEmpty();
    assertThat(report.listDiagnostics(ConfigFinding.Kind.LOST_FEATURE))
        .extracting(ConfigDiagnostic::key)
        .containsExactly(
            "talk", "hooks.internal", "agents.defaults.workspace", "mcp.servers.docs.url");
    assertThat(report.findings().toString())
        .contains("MEMORY.md")
        .doesNotContain("AGENTS.md is", "USER.md");
    assertThat(report.listDiagnostics(ConfigFinding.Kind.IRRELEVANT_KEY))
        .extracting(ConfigDiagnostic::key)
        .containsExactly("meta", "browser");
    assertThat(report.listDiagnostics(ConfigFinding.Kind.UNKNOWN_KEY))
        .singleElement()
        .asString()
        .endsWith("did you mean debounceMs?");
  }

  @Test
  void check_defaultWorkspaceNotConfigured_reportsItsInstructions() throws IOException {
    Files.writeString(
        Files.createDirectory(directory.resolve("workspace")).resolve("SOUL.md"), "Be kind.");

    assertThat(checkFile("{}").listDiagnostics(ConfigFinding.Kind.LOST_FEATURE))
        .singleElement()
        .asString()
        .contains("agents.defaults.workspace", "SOUL.md");
  }

  @Test
  void loadConfig_workspace_selectsInstructionFilesOnlyWhenSet() {
    var agents =
        new ConfigFixture(directory)
            .loadConfig("{agents: {list: [{id: 'a', workspace: 'w'}, {id: 'b'}]}}")
            .agents()
            .resolveAgentsById();

    assertThat(agents.get("a").toAgentSettings().instructionFiles())
        .containsExactly(
            directory.resolve("w/AGENTS.md"),
            directory.resolve("w/SOUL.md"),
            directory.resolve("w/IDENTITY.md"));
    assertThat(agents.get("b").toAgentSettings().instructionFiles()).isEmpty();
  }
}
