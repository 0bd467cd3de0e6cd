package dev.laneway.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;

import com.google.inject.Binding;
import com.google.inject.Key;
import com.google.inject.Module;
import com.google.inject.matcher.Matchers;
import com.google.inject.spi.ProvisionListener;
import dev.laneway.background.BackgroundService;
import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.runtime.plugin.PluginExtensions;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.store.SqlStore;
import dev.laneway.store.api.ClusterConnection;
import dev.laneway.store.api.Store;
import java.nio.file.Path;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class GatewayModuleTest {
  private static final String CLUSTER_CONFIG =
      "{storage: {url: 'postgresql://127.0.0.1:1/unused'}}";

  @TempDir Path home;

  @Test
  void createInjector_singleNode_hasOneInstanceOfEachComponent() {
    assertOneInstanceOfEachComponent("{}", _ -> {}, "SingleNode", "ClusterNode");
  }

  /** SQLite replaces PostgreSQL here, because the graph is built but not started. */
  @Test
  void createInjector_cluster_hasOneInstanceOfEachComponent() {
    Store store = mock(Store.class, delegatesTo(SqlStore.openSqlite(home.resolve("laneway.db"))));
    doReturn(Optional.of(mock(ClusterConnection.class))).when(store).clusterConnection();

    assertOneInstanceOfEachComponent(
        CLUSTER_CONFIG,
        binder -> binder.bind(Store.class).toInstance(store),
        "ClusterNode",
        "SingleNode");
  }

  @Test
  void getInstance_unboundClass_throws() {
    try (var graph = new GraphFixture(home, "{}")) {
      assertThatThrownBy(() -> graph.get(RecordingPlugin.class))
          .hasMessageContaining("Explicit bindings are required");
    }
  }

  @Test
  void chatCommands_allSources_haveDistinctNames() {
    try (var graph = new GraphFixture(home, "{}")) {
      assertThat(graph.injector.getInstance(new Key<Set<ChatCommandSource>>() {}))
          .flatMap(ChatCommandSource::getCommands)
          .map(command -> command.info().name())
          .contains("queue", "cron", "tasks", "why")
          .doesNotHaveDuplicates();
    }
  }

  @Test
  void createAgents_defaultModelAndExternalAgent_createsBoth() {
    String configText =
        "{agents: {defaults: {model: 'ollama/llama3.2'}, list: [{id: 'main'}, {id: 'coder',"
            + " runtime: {type: 'codex'}}]}}";
    try (var graph = new GraphFixture(home, configText)) {
      Map<String, AgentDefinition> agents =
          graph.get(LiveConfig.class).getSnapshot().agents().getDefinitions();

      assertThat(agents.get("main").runtime().getModels()).contains("ollama/llama3.2");
      assertThat(agents.get("coder").runtime().getModels()).doesNotContain("ollama/llama3.2");
    }
  }

  private void assertOneInstanceOfEachComponent(
      String configText, Module override, String expectedNodeClass, String unexpectedNodeClass) {
    var recorder = new InstanceRecorder();
    try (var graph =
        new GraphFixture(
            home, configText, override, binder -> binder.bindListener(Matchers.any(), recorder))) {
      for (Binding<?> binding : graph.injector.getBindings().values()) {
        // The second call would create another instance of an unscoped binding.
        binding.getProvider().get();
        binding.getProvider().get();
      }
    }
    List<Class<?>> componentClasses =
        recorder.instances.stream()
            .<Class<?>>map(Object::getClass)
            .filter(type -> type.getName().startsWith("dev.laneway."))
            .toList();
    assertThat(componentClasses)
        .doesNotHaveDuplicates()
        .contains(Gateway.class, BackgroundService.class)
        .map(Class::getSimpleName)
        .contains(expectedNodeClass)
        .doesNotContain(unexpectedNodeClass);
  }

  private static final class InstanceRecorder implements ProvisionListener {
    final Set<Object> instances =
        Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

    @Override
    public <T> void onProvision(ProvisionInvocation<T> invocation) {
      instances.add(invocation.provision());
    }
  }

  @Test
  void builtInCommands_matchNamesReservedFromPlugins(@TempDir Path directory) {
    try (var fixture = new GraphFixture(directory, "{}", _ -> {})) {
      assertThat(
              fixture.injector.getInstance(new Key<Set<ChatCommandSource>>() {}).stream()
                  .flatMap(source -> source.getCommands().stream())
                  .flatMap(command ->
                      Stream.concat(Stream.of(command.info().name()), command.aliases().stream())))
          .containsExactlyInAnyOrderElementsOf(PluginExtensions.BUILT_IN_COMMANDS);
    }
  }
}
