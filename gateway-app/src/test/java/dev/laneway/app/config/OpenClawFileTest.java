package dev.laneway.app.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.config.source.ConfigDiagnostic;
import dev.laneway.embedded.EmbeddedPlugin;
import dev.laneway.embedded.config.ProviderConfig;
import dev.laneway.pipeline.api.settings.AccountConfig.DmPolicy;
import dev.laneway.pipeline.api.settings.AccountConfig.Streaming;
import dev.laneway.queue.Mode;
import dev.laneway.runtime.config.ChannelAccount;
import dev.laneway.runtime.config.Config;
import dev.laneway.runtime.config.LoadedConfig;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loads a file in the format that OpenClaw's onboarding writes, including legacy keys. */
final class OpenClawFileTest {
  private static final String FILE =
      """
      {
        "$schema": "https://example.com/schema.json",
        "meta": {"lastTouchedVersion": "2026.7.1"},
        "env": {"vars": {"LOCAL_KEY": "local-key"}, "shellEnv": {"enabled": true}},
        "auth": {"profiles": {"anthropic:default": {"provider": "anthropic", "mode": "api_key"}}},
        "gateway": {"mode": "local", "bind": "loopback", "tailscale": {"mode": "off"},
                    "auth": {"mode": "token", "token": "0123456789abcdef"}},
        "models": {"mode": "merge", "providers": {"local": {
          "baseUrl": "http://127.0.0.1:11434", "api": "ollama", "apiKey": "${LOCAL_KEY}",
          "models": [{"id": "small", "input": ["text"], "cost": {"input": 0}}]}}},
        "agents": {"defaults": {"model": {"primary": "local/small"}, "compaction": {"mode": "safeguard"}},
                   "list": [{"id": "main", "default": true, "name": "Main"}]},
        "bindings": [{"agentId": "main", "match": {"channel": "slack", "peer": {"kind": "dm", "id": "U1"}}}],
        "tools": {"deny": ["browser"]},
        "messages": {"queue": {"mode": "steer-backlog", "byChannel": {"slack": "queue"}}},
        "commands": {"native": "auto"},
        "session": {"dmScope": "per-channel-peer"},
        "channels": {
          "defaults": {"groupPolicy": "allowlist"},
          "matrix": {"enabled": true, "allowFrom": ["@a:example.com"]},
          "telegram": {"tokenFile": "telegram-token", "streamMode": "block"},
          "discord": {"token": "a.b.c", "streaming": {"mode": "progress"},
                      "dm": {"policy": "allowlist", "allowFrom": [7]},
                      "guilds": {"1": {"channels": {"2": {"allow": false}}}}},
          "slack": {"botToken": "xoxb-1", "appToken": "xapp-1", "streaming": false, "dm": {"enabled": false}}
        }
      }
      """;

  private LoadedConfig loaded;

  @BeforeEach
  void loadFile(@TempDir Path directory) {
    loaded =
        new ConfigFixture(directory).writeFile("telegram-token", "1000:from-a-file\n").load(FILE);
  }

  @Test
  void load_legacyKeys_areTranslated() {
    Config config = loaded.config();

    assertThat(config.messages().queue().mode()).isEqualTo(Mode.FOLLOWUP);
    assertThat(config.messages().queue().byChannel()).containsEntry("slack", Mode.STEER);
    assertThat(
            config
                .pluginSections()
                .getSection(EmbeddedPlugin.MODELS)
                .providers()
                .get("local")
                .baseUrl())
        .hasPath("/v1");
    assertThat(findAccount("telegram").accountConfig().streaming()).isEqualTo(Streaming.BLOCK);
    assertThat(findAccount("discord").accountConfig().streaming()).isEqualTo(Streaming.PARTIAL);
    assertThat(findAccount("discord").accountConfig().dmPolicy()).isEqualTo(DmPolicy.ALLOWLIST);
    assertThat(findAccount("discord").accountConfig().allowFrom()).containsExactly("7");
    assertThat(findAccount("discord").groups().get("1").children().get("2").enabled()).isFalse();
    assertThat(findAccount("slack").accountConfig().streaming()).isEqualTo(Streaming.OFF);
    assertThat(findAccount("slack").accountConfig().dmPolicy()).isEqualTo(DmPolicy.DISABLED);
  }

  @Test
  void load_responsesApi_isNotTranslated(@TempDir Path directory) {
    Config config =
        new ConfigFixture(directory)
            .load(
                """
                {models: {providers: {azure: {baseUrl: "http://127.0.0.1:1/v1", api: "openai-responses"}}}}
                """)
            .config();

    assertThat(
            config
                .pluginSections()
                .getSection(EmbeddedPlugin.MODELS)
                .providers()
                .get("azure")
                .api())
        .isEqualTo(ProviderConfig.Api.OPENAI_RESPONSES);
  }

  @Test
  void load_unsupportedKeys_areWarnings() {
    assertThat(loaded.warnings())
        .extracting(ConfigDiagnostic::key)
        .containsExactly(
            "meta",
            "env.shellEnv",
            "auth",
            "gateway.tailscale",
            "agents.defaults.compaction",
            "agents.list[0].name",
            "commands.native",
            "channels.defaults",
            "channels.matrix");
  }

  @Test
  void load_absentKeys_reportsDifferingDefaults() {
    assertThat(loaded.differences())
        .anyMatch(line -> line.startsWith("commands.ownerAllowFrom is not set"))
        .noneMatch(line -> line.startsWith("session.dmScope"));
  }

  private ChannelAccount<?> findAccount(String name) {
    return loaded.config().channels().stream()
        .filter(account -> account.getDisplayName().equals(name))
        .findFirst()
        .orElseThrow();
  }
}
