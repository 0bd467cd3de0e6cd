package dev.laneway.app.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.config.binding.EffectiveValue;
import dev.laneway.config.source.SourceLocation;
import dev.laneway.embedded.EmbeddedPlugin;
import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.pipeline.api.settings.LimitsConfig;
import dev.laneway.pipeline.api.settings.MessagesConfig;
import dev.laneway.pipeline.api.settings.SessionConfig;
import dev.laneway.plugin.config.Secret;
import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Mode;
import dev.laneway.queue.QueueOptions;
import dev.laneway.runtime.config.AgentsConfig;
import dev.laneway.runtime.config.Config;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.LoadedConfig;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class ConfigLoaderTest {
  @TempDir Path directory;
  private ConfigFixture files;

  @BeforeEach
  void createFiles() {
    files = new ConfigFixture(directory);
  }

  @Test
  void load_noFile_returnsDefaults() {
    Config config = new ConfigLoader(files.createInstallation()).load().config();

    assertThat(config.messages()).isEqualTo(MessagesConfig.DEFAULTS);
    assertThat(config.session()).isEqualTo(SessionConfig.DEFAULTS);
    assertThat(config.commands()).isEqualTo(CommandsConfig.DEFAULTS);
    assertThat(config.limits()).isEqualTo(LimitsConfig.DEFAULTS);
    assertThat(config.toQueueOptions().watchdog()).isEqualTo(QueueOptions.DEFAULTS.watchdog());
    assertThat(config.toQueueOptions().laneCaps())
        .containsAllEntriesOf(QueueOptions.DEFAULTS.laneCaps());
    assertThat(config.agents().resolveAgentsById()).containsOnlyKeys("main");
  }

  @Test
  void load_missingExplicitFile_throws() {
    var loader =
        new ConfigLoader(
            files.setVariable("LANEWAY_CONFIG_PATH", "typo.json5").createInstallation());

    assertThatThrownBy(loader::load).hasMessageEndingWith("typo.json5: the file does not exist");
  }

  @Test
  void load_invalidValues_reportsEachWithKeyAndLine() {
    String error =
        files.loadErrorMessage(
            """
            {
              messages: {queue: {
                mode: "colect",
                debounceMs: "soon",
              }},
              agents: {defaults: {maxConcurrent: 0}},
              limits: 3,
            }
            """);

    assertThat(error.lines())
        .containsExactly(
            "config.json5:3: messages.queue.mode: expected one of steer, followup, collect,"
                + " interrupt, not \"colect\"",
            "config.json5:4: messages.queue.debounceMs: expected a duration such as \"2s\", or"
                + " milliseconds, not \"soon\"",
            "config.json5:6: agents.defaults.maxConcurrent: expected an integer from 1, not"
                + " \"0\"",
            "config.json5:7: limits: expected an object: { ... }");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {limits: {attachments: 1.5}}                | expected an integer
          {limits: {attachments: 99999999999}}        | expected an integer
          {limits: {attachments: '1,000'}}            | expected an integer
          {limits: {attachments: 1, attachments: 2}}  | attachments: is already set on line 1
          {limits: {}                                 | config.json5:1: not JSON5
          /* nothing */                               | the file is empty
          {agents: {defaults: {model: 'a/b', runtime: 'pi'}}} | set model or runtime, not both
          {} {}                                       | unexpected content after
          gateway: {port: 7}                          | must contain one object
          {my été: 1}                                 | enclose strings in straight quotes
          []                                          | must contain one object
          {agents: {list: [{id: 'a'}, {id: 'A'}]}}    | two agents have the id a
          {agents: {list: [{}]}}                      | agents.list[0].id: is missing
          {bindings: [{agentId: 'x', match: {channel: 'slack'}}]} | config.json5:1: bindings[0].agentId: expected one of main
          {agents: {defaults: {model: '${MODEL}'}}}   | the variable MODEL is not set
          {$include: '../other.json5'}                | is outside
          {$include: 'config.json5'}                  | does a file include itself?
          {$include: 'missing.json5'}                 | missing.json5 does not exist
          {env: {A: {source: 'exec', id: 'x'}}}       | env.A: expected text, {source
          """)
  void load_invalidFile_reportsCause(String text, String message) {
    assertThat(files.loadErrorMessage(text)).contains(message);
  }

  @Test
  void load_unquotedSecret_omitsItFromError() {
    assertThat(files.loadErrorMessage("{env: {KEY: sk_live_0123456789}}"))
        .contains("unquoted text")
        .doesNotContain("sk_live");
  }

  @Test
  void load_bomCrlfAndLenientValues_equalsCanonicalFile() {
    Config canonical =
        files.loadConfig(
            """
            {"messages": {"queue": {"mode": "collect", "debounceMs": 2000, "cap": 5}},
             "session": {"dmScope": "per-peer"}, "diagnostics": {"enabled": false},
             "commands": {"ownerAllowFrom": ["slack:U1"]},
             "agents": {"defaults": {"timeoutSeconds": 120, "model": {"primary": "a/b"}}}}
            """);

    Config lenient =
        files.loadConfig(
            """
            \uFEFF// mine
            {messages: {queue: {mode: 'Collect', debounceMs: '2s', cap: ' 5', drop: null,},},
             session: {dmScope: 'Per_Peer'}, diagnostics: {enabled: 'False'},
             commands: {ownerAllowFrom: 'slack:U1'},
             agents: {defaults: {timeoutSeconds: '2m', model: 'a/b'}}}
            """
                .replace("\n", "\r\n"));

    assertThat(lenient).usingRecursiveComparison().isEqualTo(canonical);
    assertThat(canonical.agents().defaults().agent().timeoutSeconds()).hasMinutes(2);
  }

  @Test
  void load_variables_preferProcessThenDotEnvThenEnvSection() {
    files
        .setVariable("A", "process")
        .writeFile(".env", "\uFEFF# mine\r\nA=no\r\nexport B = \"dot env\" # b\r\n");

    Config config =
        files.loadConfig(
            "{env: {vars: {B: 'no', C: 'file'}}, agents: {defaults: {systemPrompt: '${A}, ${B},"
                + " ${C}, $${A}'}}}");

    assertThat(config.agents().defaults().agent().systemPrompt())
        .isEqualTo("process, dot env, file, ${A}");
  }

  @Test
  void load_emptyDotEnvValueWithComment_isUnset() {
    files.writeFile(".env", "TELEGRAM_BOT_TOKEN=   # from BotFather\nA=#1\nB= b # c\n");

    assertThat(files.loadAccounts("telegram", "{}")).isEmpty();
    assertThat(files.createInstallation().loadEnvironment().expand("${A} ${B}")).isEqualTo("#1 b");
  }

  @Test
  void load_includes_mergeInOrderBelowSiblingKeys() {
    files.writeFile("a.json5", "{queue: {mode: 'collect', cap: 1, drop: 'old'}}");
    files.writeFile("parts/b.json5", "{queue: {\ncap: 2}}");

    LoadedConfig loaded =
        files.load("{messages: {$include: ['a.json5', 'parts/b.json5'], queue: {drop: 'new'}}}");

    var queue = loaded.config().messages().queue();
    assertThat(List.of(queue.mode(), queue.cap(), queue.drop()))
        .containsExactly(Mode.COLLECT, 2, DropPolicy.NEW);
    assertThat(loaded.effectiveValues())
        .contains(
            new EffectiveValue(
                "messages.queue.cap",
                "2",
                new SourceLocation(directory.resolve("parts/b.json5").toString(), 2)));
  }

  @Test
  void load_secretReferences_resolvesAndRedacts() {
    files.setVariable("ONE", "secret-number-1").writeFile("two", "secret-number-2\r\n");
    files.writeFile("all.json", "{\"keys\": {\"a/b\": \"secret-number-3\"}}");

    LoadedConfig loaded =
        files.load(
            """
            {secrets: {providers: {vault: {source: 'file', path: 'all.json'}}},
             agents: {defaults: {systemPrompt: 'say ${ONE}'}},
             models: {providers: {p: {headers: {
               one: {source: 'env', provider: 'default', id: 'ONE'},
               two: {source: 'file', id: 'two'},
               three: {source: 'file', provider: 'vault', id: '/keys/a~1b'}}}}}}
            """);

    assertThat(
            loaded
                .config()
                .pluginSections()
                .getSection(EmbeddedPlugin.MODELS)
                .providers()
                .get("p")
                .headers()
                .values())
        .extracting(Secret::value)
        .containsExactly("secret-number-1", "secret-number-2", "secret-number-3");
    assertThat(loaded.toString().replace(loaded.config().agents().toString(), ""))
        .doesNotContain("secret-number");
  }

  @Test
  void withOverride_takesPrecedenceOverFile() {
    files.writeFile(
        "config.json5", "{agents: {defaults: {model: {primary: 'a/b', fallbacks: ['c/d']}}}}");

    var loader =
        new ConfigLoader(files.createInstallation())
            .withOverride("--model", "agents.defaults.model", "e/f");

    assertThat(loader.load().config().agents().resolveAgentsById().get("main").listModels())
        .containsExactly("e/f");
  }

  @Test
  void load_listedAgents_inheritDefaults() {
    AgentsConfig agents =
        files
            .loadConfig(
                """
                {agents: {defaults: {model: 'a/b', systemPrompt: 'be brief'},
                          list: [{id: 'one', model: 'c/d'}, {id: 'Two', default: true, systemPromptFile: 'p.md'}]}}
                """)
            .agents();

    assertThat(agents.getDefaultAgentId()).isEqualTo("two");
    assertThat(agents.resolveAgentsById().get("one").listModels()).containsExactly("c/d");
    assertThat(agents.resolveAgentsById().get("one").systemPrompt()).isEqualTo("be brief");
    assertThat(agents.resolveAgentsById().get("two").listModels()).containsExactly("a/b");
    assertThat(agents.resolveAgentsById().get("two").systemPromptFile())
        .isEqualTo(directory.resolve("p.md"));
  }

  @Test
  void load_unknownKey_warnsWithSuggestion() {
    assertThat(
            files.load("{messages: {queue: {debounceMS: 1}}, skills: {a: '${UNSET}'}}").warnings())
        .extracting(warning -> warning.key() + ": " + warning.message())
        .containsExactlyInAnyOrder(
            "messages.queue.debounceMS: unknown key, ignored; did you mean debounceMs?",
            "skills: lost feature: skills; put their instructions in AGENTS.md, and their tools in"
                + " mcp.servers");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{channels: {slack: {dmPolcy: 'disabled'}}}",
        "{channels: {slack: {enable: false}}}",
        "{channels: {slak: {dmPolicy: 'disabled'}}}",
        "{channel: {slack: {dmPolicy: 'disabled'}}}",
        "{channels: {slack: {channels: {C1: {user: ['U1']}}}}}",
        "{channels: {slack: {channels: {C1: {groupAllowFrom: ['U1']}}}}}",
        "{channels: {slack: {users: ['U1']}}}",
        "{channels: {slack: {accounts: {b: {botToken: 'x', appToken: 'y', dmpolicy:"
            + " 'disabled'}}}}}",
        "{commands: {allowFrom: {'*': ['U1']}}}",
        "{bindings: [{agentId: 'main', match: {channel: 'slack', teamId: 'T1'}}]}",
        "{tools: {denny: ['cron']}}",
        "{tool: {deny: ['cron']}}",
        "{tools: {byProvider: {openai: {profile: 'minimal'}}}}",
        "{tools: {subagents: {tools: {deny: ['*']}}}}",
        "{agents: {defaults: {tools: {profile: 'minimal'}}}}",
        "{channels: {slack: {channels: {C1: {toolsBySender: {U1: {deny: ['cron']}}}}}}}",
        "{mcp: {servers: {files: {command: 'x', toolFilter: {exlude: ['rm']}}}}}",
        "{mcp: {servers: {files: {command: 'x', toolsFilter: {exclude: ['rm']}}}}}",
      })
  void load_unknownAccessKey_throws(String text) {
    files.setVariable("SLACK_BOT_TOKEN", "xoxb-1").setVariable("SLACK_APP_TOKEN", "xapp-1");

    assertThat(files.loadErrorMessage(text)).contains("could widen access");
  }

  @Test
  void load_webChatBinding_throws() {
    assertThat(
            files.loadErrorMessage(
                "{agents: {list: [{id: 'a'}, {id: 'b'}]}, bindings: [{agentId: 'b', match:"
                    + " {channel: 'webchat'}}]}"))
        .contains("web chat does not support bindings");
  }

  @Test
  void load_hexadecimal_isParsedOutsideStringsAndComments() {
    Config config =
        files.loadConfig(
            """
            // It's 0x10.
            {gateway: {port: 0x4A38, /* " */ auth: {token: 'é \\' 0xFF $1'}}}
            """);
    assertThat(config.gateway().port()).isEqualTo(19000);
    assertThat(config.gateway().auth().token().value()).isEqualTo("é ' 0xFF $1");
  }

  @Test
  void load_lineContinuationNoBreakSpaceAndExponent_areParsed() {
    String text =
        "{\u00a0gateway: {auth: {token: 'a\\\r\nb\u00a0c'}},\nmessages: {queue: {debounceMs: %s}}}";
    assertThat(files.loadConfig(text.formatted("1e3")))
        .satisfies(
            config -> assertThat(config.gateway().auth().token().value()).isEqualTo("ab\u00a0c"))
        .extracting(Config::messages)
        .isEqualTo(files.loadConfig(text.formatted("1000")).messages());
    assertThat(files.loadErrorMessage(text.formatted("'soon'"))).startsWith("config.json5:3:");
  }

  @Test
  void load_json5Escapes_areDecoded() {
    Config config =
        files.loadConfig("{agents: {defaults: {systemPrompt: 'caf\\xE9\\v\\0 \\\\x41'}}}");
    assertThat(config.agents().defaults().agent().systemPrompt()).isEqualTo("café\13\0 \\x41");
  }

  @Test
  void load_latin1Comment_isIgnored() throws IOException {
    Files.writeString(
        directory.resolve("config.json5"),
        "{gateway: {port: 7}} // café",
        StandardCharsets.ISO_8859_1);
    assertThat(new ConfigLoader(files.createInstallation()).load().config().gateway().port())
        .isEqualTo(7);
  }
}
