package dev.laneway.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.atLeastOnce;
import static org.mockito.Mockito.clearInvocations;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.reset;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.QueueInspector;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.queue.LaneStatus;
import dev.laneway.runtime.config.ChannelAccount;
import dev.laneway.runtime.snapshot.ConfigSnapshot;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.store.SqlStore;
import dev.laneway.store.api.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ConfigReloaderTest {
  private static final String CONFIG_TEMPLATE =
      "{agents: {defaults: {maxConcurrent: %d}, list: [{id: '%s'}]}, channels: {recording:"
          + " {allowFrom: ['%s']}}}";

  @TempDir Path home;

  @Test
  void pollOnce_storeFails_keepsPreviousSnapshotAndRetries() {
    Store store = mock(Store.class, delegatesTo(SqlStore.openSqlite(home.resolve("laneway.db"))));
    AccountManager accounts = mock(AccountManager.class);
    when(accounts.connect(any(), any(), any(), any(), any(), any(), any()))
        .thenReturn(mock(Channel.class));
    when(accounts.prepareConfiguration(any(), any(), any())).thenReturn(() -> {});
    try (var graph =
        new GraphFixture(
            home,
            "{}",
            binder -> {
              binder.bind(Store.class).toInstance(store);
              binder.bind(AccountManager.class).toInstance(accounts);
            })) {
      graph.reloadConfig(CONFIG_TEMPLATE.formatted(2, "old", "ann"));
      LiveConfig config = graph.get(LiveConfig.class);
      ConfigSnapshot previous = config.getSnapshot();
      clearInvocations(accounts);
      doThrow(new IllegalStateException("injected store failure")).when(store).begin();

      graph.reloadConfig(CONFIG_TEMPLATE.formatted(3, "new", "bob"));

      assertThat(config.getSnapshot()).isSameAs(previous);
      assertThat(config.getReloadError().orElseThrow()).contains("reload failed");
      verify(accounts, never()).configure(any(), any(), any());

      reset(store);
      graph.get(ConfigReloader.class).pollOnce();

      assertThat(config.getReloadError()).isEmpty();
      assertThat(config.getSnapshot().pipelineSettings().agents()).containsOnlyKeys("new");
      ChannelAccount<?> account = config.get().channels().getFirst();
      assertThat(account.accountConfig().allowFrom()).containsExactly("bob");
      verify(accounts, atLeastOnce())
          .prepareConfiguration(account.toAccountId(), account.accountConfig(), account.groups());
      QueueInspector queues = graph.get(QueueInspector.class);
      assertThat(graph.get(TransactionLoop.class).call(_ -> queues.listLanes()).join())
          .filteredOn(lane -> lane.name().equals("main"))
          .map(LaneStatus::cap)
          .containsExactly(3);
    }
  }

  @Test
  void pollOnce_unwatchedPromptFileAppears_retriesAndApplies() throws IOException {
    Path promptFile = home.resolve("prompt.md");
    try (var graph = new GraphFixture(home, "{}")) {
      LiveConfig config = graph.get(LiveConfig.class);
      graph.reloadConfig(
          "{agents: {defaults: {model: 'ollama/model', systemPromptFile: '%s'}}}"
              .formatted(promptFile));
      assertThat(config.getReloadError().orElseThrow()).contains("systemPromptFile");

      Files.writeString(promptFile, "Be brief.");
      graph.get(ConfigReloader.class).pollOnce();

      assertThat(config.getReloadError()).isEmpty();
      assertThat(config.get().agents().defaults().agent().systemPromptFile()).isEqualTo(promptFile);
    }
  }
}
