package dev.laneway.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.GroupConfig;
import dev.laneway.pipeline.api.settings.GroupConfigNode;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.runtime.config.ChannelAccount;
import dev.laneway.runtime.config.NetworkConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ChannelManagerTest {
  private final RecordingPlugin plugin = new RecordingPlugin();
  private GraphFixture graph;
  private AccountManager accounts;
  private ChannelManager channels;

  @BeforeEach
  void setUp(@TempDir Path home) {
    graph = new GraphFixture(home, "{}");
    accounts = mock(AccountManager.class, delegatesTo(graph.get(AccountManager.class)));
    channels = new ChannelManager(accounts, graph.get(Endpoints.class));
  }

  @AfterEach
  void tearDown() {
    graph.close();
  }

  @Test
  void reconcileAccounts_pluginThrows_failsOnlyItsAccount() {
    channels
        .reconcileAccounts(
            List.of(
                createAccount("a", RecordingPlugin.FAIL_ON_CREATE),
                createAccount("b", RecordingPlugin.FAIL_ON_START),
                createAccount("c", "valid")),
            NetworkSettings.DEFAULT)
        .run();

    assertThat(accounts.listStatuses())
        .map(status -> status.account().name() + " " + status.state())
        .containsExactly("a FAILING", "b FAILING", "c ALIVE");
  }

  @Test
  void reconcileAccounts_changedKeys_reconnectsOnlyForPluginKeys() {
    var groups =
        Map.of(
            "1",
            new GroupConfigNode(
                new GroupConfig(false, null, List.of(), List.of(), List.of(), null, null, null),
                Map.of()));
    var withGroups =
        new ChannelAccount<>(
            plugin,
            "a",
            AccountConfig.DEFAULTS,
            groups,
            new RecordingPlugin.Settings("one"),
            NetworkConfig.AccountOverride.EMPTY);

    channels.reconcileAccounts(List.of(createAccount("a", "one")), NetworkSettings.DEFAULT).run();
    Runnable update = mock(Runnable.class);
    when(accounts.prepareConfiguration(withGroups.toAccountId(), AccountConfig.DEFAULTS, groups))
        .thenReturn(update);
    channels.prepareAccountSettings(List.of(withGroups)).run();
    channels.reconcileAccounts(List.of(withGroups), NetworkSettings.DEFAULT).run();
    verify(update).run();
    channels.reconcileAccounts(List.of(createAccount("a", "two")), NetworkSettings.DEFAULT).run();
    channels.reconcileAccounts(List.of(), NetworkSettings.DEFAULT).run();

    assertThat(plugin.events).containsExactly("start one", "close one", "start two", "close two");
    assertThat(accounts.listStatuses()).isEmpty();
  }

  private ChannelAccount<RecordingPlugin.Settings> createAccount(String name, String token) {
    return new ChannelAccount<>(
        plugin,
        name,
        AccountConfig.DEFAULTS,
        Map.of(),
        new RecordingPlugin.Settings(token),
        NetworkConfig.AccountOverride.EMPTY);
  }
}
