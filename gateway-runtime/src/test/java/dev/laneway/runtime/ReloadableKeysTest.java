package dev.laneway.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.clearInvocations;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.mockingDetails;
import static org.mockito.Mockito.when;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.inject.Key;
import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.config.binding.ConfigType;
import dev.laneway.config.binding.ValueType;
import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.StateDirectory;
import dev.laneway.runtime.snapshot.LiveConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Changes each key of the configuration schema by a reload, and checks that the settings that the
 * components read have changed. The keys come from the schema, so a new key is tested
 * automatically.
 */
final class ReloadableKeysTest {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
          .build();
  private static final String MAP_KEY = "x";
  private static final String LIST_INDEX = "0";
  private static final Set<String> RESTART_SECTIONS = Set.of("gateway", "storage", "plugins");

  private static final String PI_RUNTIME =
      "{type: 'pi', model: 'a', baseUrl: 'http://127.0.0.1:1/v1', command: ['/nonexistent/agent']}";

  private static final String BASE_CONFIG =
      """
      {models: {providers: {x: {baseUrl: 'http://127.0.0.1:1/v1', models: [{id: 'a'}, {id: 'b'}]}}},
       agents: {defaults: {model: {primary: 'x/b'}}}}
      """;

  /**
   * The fragments that make a key valid and effective, by a regex that matches the key's prefix.
   */
  private static final List<Map.Entry<String, String>> PREREQUISITES =
      List.of(
          Map.entry("agents.list", "{agents: {list: [{id: 'a'}, {id: 'c'}]}}"),
          Map.entry("hooks", "{hooks: {token: 'c'}}"),
          Map.entry("diagnostics", "{diagnostics: {stuckSessionWarnMs: '1s'}}"),
          Map.entry(
              "agents.list.0.model", "{agents: {list: [{id: 'a', model: {primary: 'x/a'}}]}}"),
          Map.entry(
              "agents.list.0.runtime",
              "{agents: {list: [{id: 'a', runtime: {type: 'codex', model: 'a', command:"
                  + " ['/nonexistent/agent']}}]}}"),
          Map.entry(
              "agents.defaults.runtime",
              "{agents: {defaults: {model: null, runtime: {type: 'codex', model: 'a', command:"
                  + " ['/nonexistent/agent']}}}}"),
          Map.entry(
              "agents.list.0.runtime.(api|maxTokens|input)",
              "{agents: {list: [{id: 'a', runtime: " + PI_RUNTIME + "}]}}"),
          Map.entry(
              "agents.defaults.runtime.(api|maxTokens|input)",
              "{agents: {defaults: {runtime: " + PI_RUNTIME + "}}}"),
          Map.entry(
              "agents.list.0.runtime.authMethod",
              "{agents: {list: [{id: 'a', runtime: {type: 'acp', command:"
                  + " ['/nonexistent/agent']}}]}}"),
          Map.entry(
              "agents.defaults.runtime.authMethod",
              "{agents: {defaults: {runtime: {type: 'acp', model: null}}}}"),
          Map.entry(
              "agents.(defaults|list.0).workspace", "{agents: {defaults: {sendFiles: 'owners'}}}"),
          Map.entry(
              "agents.(defaults|list.0).workspaceFiles", "{agents: {defaults: {workspace: 'w'}}}"),
          Map.entry(
              "agents.defaults.heartbeat",
              "{agents: {defaults: {heartbeat: {target: 'a', to: 'a', activeHours: {start: '01:00',"
                  + " end: '23:00'}}}}}"),
          Map.entry(
              "bindings",
              "{agents: {list: [{id: 'a'}, {id: 'b'}]}, bindings: [{agentId: 'a', match: {channel:"
                  + " 'recording', peer: {kind: 'direct', id: '1'}}}]}"),
          Map.entry("channels|network", "{channels: {recording: {allowFrom: ['*']}}}"),
          Map.entry(
              "mcp", "{mcp: {servers: {x: {enabled: false, command: '/nonexistent/mcp-server'}}}}"),
          Map.entry(
              "mcp.servers.x.(url|headers)",
              "{mcp: {servers: {x: {command: null, url: 'http://127.0.0.1:1/mcp'}}}}"),
          Map.entry("tools.media.models", "{tools: {media: {models: [{command: 'a'}]}}}"),
          Map.entry("tools.media.models.0.provider", "{tools: {media: {models: [{model: 'a'}]}}}"),
          Map.entry(
              "tools.media.audio.models", "{tools: {media: {audio: {models: [{command: 'a'}]}}}}"),
          Map.entry(
              "tools.media.audio.models.0.provider",
              "{tools: {media: {audio: {models: [{model: 'a'}]}}}}"),
          Map.entry(
              "secrets",
              "{env: {value: 'from-env'}, secrets: {providers: {x: {source: 'file', path: 'a'}}},"
                  + " models: {providers: {x: {apiKey: {source: 'file', provider: 'x', id:"
                  + " 'value'}}}}}"));

  /**
   * Two valid values for each key that restricts its type further, by a regex that matches the
   * key's suffix.
   */
  private static final Map<String, List<Object>> VALUES_BY_KEY =
      Map.of(
          "model.primary|model.fallbacks.0|subagents.model",
          List.of("x/a", "x/b"),
          "proxy",
          List.of("http://127.0.0.1:1", "http://127.0.0.1:2"),
          "caFile",
          List.of("0.pem", "1.pem"),
          "runtime.type",
          List.of("codex", "pi"),
          "timezone|userTimezone",
          List.of("UTC", "Europe/Rome"),
          "activeHours.(start|end)",
          List.of("08:00", "09:00"),
          "ownerAllowFrom.0|identityLinks.x.0",
          List.of("recording:1", "recording:2"),
          "media.*models.0.type",
          List.of(MAPPER.nullNode(), "cli"),
          "mcp.servers.x.transport",
          List.of(MAPPER.nullNode(), "stdio"));

  private record ConfigKey(String path, ValueType type) {}

  private final AccountManager accounts = mock(AccountManager.class);
  private GraphFixture graph;

  @BeforeEach
  void setUp(@TempDir Path home) throws GeneralSecurityException {
    when(accounts.connect(any(), any(), any(), any(), any(), any(), any()))
        .thenReturn(mock(Channel.class));
    when(accounts.prepareConfiguration(any(), any(), any())).thenReturn(() -> {});
    graph =
        new GraphFixture(
            home, "{}", binder -> binder.bind(AccountManager.class).toInstance(accounts));
    for (String name : List.of("a", "b")) {
      StateDirectory.writePrivateFile(
          graph.get(Installation.class).getStateDirectory().resolve(name), "content-" + name);
    }
    var trustFactory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trustFactory.init((KeyStore) null);
    X509Certificate[] authorities =
        ((X509TrustManager) trustFactory.getTrustManagers()[0]).getAcceptedIssuers();
    for (int index = 0; index < 2; index++) {
      StateDirectory.writePrivateFile(
          graph.get(Installation.class).getStateDirectory().resolve(index + ".pem"),
          "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
              .formatted(Base64.getMimeEncoder().encodeToString(authorities[index].getEncoded())));
    }
  }

  @AfterEach
  void tearDown() {
    graph.close();
  }

  @TestFactory
  Stream<DynamicTest> reload_changedKey_changesObservedSettings() {
    return streamKeys("", new ConfigLoader(graph.get(Installation.class)).describeConfig())
        .filter(key -> !RESTART_SECTIONS.contains(key.path().split("\\.", 2)[0]))
        // A secret reference has its own source, so the provider's is accepted and never read.
        .filter(key -> !key.path().equals("secrets.providers.x.source"))
        .filter(key -> !key.path().startsWith("diagnostics.otel."))
        // The first agent is the default anyway, so the flag has an effect only on a later one.
        .map(key ->
            key.path().equals("agents.list.0.default")
                ? new ConfigKey("agents.list.1.default", key.type())
                : key)
        .map(key -> dynamicTest(key.path(), () -> assertChangeIsApplied(key)));
  }

  @Test
  void reload_changedRestartSections_reportsThem() {
    graph.reloadConfig("{gateway: {port: 1}, storage: {schema: 'other'}}");

    assertThat(graph.get(LiveConfig.class).getReloadError())
        .hasValue("Restart the gateway to apply the changes to gateway and storage.");
  }

  @Test
  void reload_changedOtelSection_reportsRestart() {
    graph.reloadConfig("{diagnostics: {otel: {sampleRate: 0.5}}}");
    assertThat(graph.get(LiveConfig.class).getReloadError())
        .hasValue("Restart the gateway to apply the changes to diagnostics.otel.");
  }

  private void assertChangeIsApplied(ConfigKey key) throws IOException {
    List<Object> values = chooseValues(key);
    String firstConfig = buildConfig(key, values.getFirst());
    reloadAndObserve(firstConfig);
    List<Object> expectedUnchanged = reloadAndObserve(firstConfig);

    assertThat(reloadAndObserve(firstConfig))
        .as("%s unchanged", key.path())
        .isEqualTo(expectedUnchanged);
    assertThat(reloadAndObserve(buildConfig(key, values.getLast())))
        .as("%s changed", key.path())
        .isNotEqualTo(expectedUnchanged);
  }

  /**
   * Returns the settings as the pipeline, the background tasks, logging, retention, media and the
   * accounts receive them.
   */
  private List<Object> reloadAndObserve(String configText) {
    clearInvocations(accounts);
    graph.reloadConfig(configText);
    assertThat(graph.get(LiveConfig.class).getReloadError()).as(configText).isEmpty();
    return List.of(
        graph.injector.getInstance(new Key<Supplier<PipelineSettings>>() {}).get(),
        graph.injector.getInstance(new Key<Supplier<BackgroundSettings>>() {}).get(),
        graph.appliedLogging.get(),
        graph.get(LiveConfig.class).get().retention(),
        graph.get(LiveConfig.class).get().hooks(),
        graph.get(LiveConfig.class).get().diagnostics().alerts(),
        graph.get(LiveConfig.class).get().tools().media(),
        mockingDetails(accounts).getInvocations().stream()
            .map(call -> List.of(call.getArguments()))
            .toList());
  }

  private static Stream<ConfigKey> streamKeys(String path, ConfigType type) {
    return switch (type) {
      case ConfigType.ScalarType(ValueType valueType) ->
          Stream.of(new ConfigKey(path.substring(1), valueType));
      case ConfigType.ListType list -> streamKeys(path + "." + LIST_INDEX, list.elementType());
      case ConfigType.MapType map -> streamKeys(path + "." + MAP_KEY, map.valueType());
      case ConfigType.CustomType custom -> streamKeys(path, custom.description().get());
      case ConfigType.SectionType section ->
          section.flattenProperties().stream()
              .flatMap(property -> streamKeys(path + "." + property.name(), property.type()));
    };
  }

  private static List<Object> chooseValues(ConfigKey key) {
    return VALUES_BY_KEY.entrySet().stream()
        .filter(entry -> key.path().matches(".*(" + entry.getKey() + ")"))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElseGet(() ->
            switch (key.type()) {
              case ValueType.EnumType enumType -> List.copyOf(enumType.listNames());
              case ValueType.DurationType _ ->
                  key.path().startsWith("retention")
                      ? List.of("10d", "11d")
                      : List.of("10s", "11s");
              case ValueType.NumberType number ->
                  List.of(Math.max(1, number.min()), Math.max(1, number.min()) + 1);
              case ValueType.Simple.BOOLEAN -> List.of(true, false);
              case ValueType.Simple.URL -> List.of("http://127.0.0.1:1/a", "http://127.0.0.1:1/b");
              case ValueType.Simple _ -> List.of("a", "b");
            });
  }

  private static String buildConfig(ConfigKey key, Object value) throws IOException {
    var root = (ObjectNode) MAPPER.readTree(BASE_CONFIG);
    for (var prerequisite : PREREQUISITES) {
      if (key.path().matches(prerequisite.getKey() + ".*")) {
        mergeInto(root, MAPPER.readTree(prerequisite.getValue()));
      }
    }
    JsonPointer pointer = JsonPointer.compile("/" + key.path().replace('.', '/'));
    if (pointer.last().mayMatchElement()) {
      root.withArray(pointer.head()).removeAll().addPOJO(value);
    } else {
      root.withObject(pointer.head()).putPOJO(pointer.last().getMatchingProperty(), value);
    }
    return MAPPER.writeValueAsString(root);
  }

  /** Merges objects recursively. A null in {@code patch} removes the property. */
  private static void mergeInto(ObjectNode target, JsonNode patch) {
    patch.forEachEntry((name, value) -> {
      if (value.isNull()) {
        target.remove(name);
      } else if (value.isObject()) {
        mergeInto(target.withObjectProperty(name), value);
      } else {
        target.set(name, value);
      }
    });
  }
}
