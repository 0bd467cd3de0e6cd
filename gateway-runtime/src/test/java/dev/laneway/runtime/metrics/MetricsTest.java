package dev.laneway.runtime.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import dev.laneway.pipeline.api.AccountStatus;
import dev.laneway.pipeline.api.ProviderStatus;
import dev.laneway.pipeline.api.SendHealth;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.store.model.AccountId;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.mockito.ArgumentCaptor;

final class MetricsTest {
  private final PrometheusMeterRegistry registry = MetricsModule.provideRegistry();

  @Test
  void onRunStarted_onlyCommittedStart_isRecordedInHistogram() {
    var metrics = new PipelineMetrics(registry);
    Transaction rolledBack = mock(Transaction.class);
    Transaction committed = mock(Transaction.class);

    metrics.onRunStarted(rolledBack, "main", 20);
    metrics.onRunStarted(committed, "main", 700);
    ArgumentCaptor<Runnable> commitHook = ArgumentCaptor.captor();
    verify(committed).afterCommit(commitHook.capture());
    commitHook.getValue().run();

    assertThat(registry.scrape().lines())
        .contains(
            "laneway_lane_wait_seconds_bucket{lane=\"main\",le=\"0.5\"} 0",
            "laneway_lane_wait_seconds_bucket{lane=\"main\",le=\"1.0\"} 1",
            "laneway_lane_wait_seconds_count{lane=\"main\"} 1",
            "laneway_lane_wait_seconds_sum{lane=\"main\"} 0.7");
  }

  @Test
  void updateAccounts_standbyOrRemovedAccount_hasNoSeries() {
    var gauges =
        new StatusGauges(
            registry, mock(LiveConfig.class), mock(TransactionLoop.class), Time.system());

    gauges.updateAccounts(
        List.of(
            createStatus("removed", AccountStatus.State.ALIVE),
            createStatus("failing", AccountStatus.State.ALIVE)));
    gauges.updateAccounts(
        List.of(
            createStatus("alive", AccountStatus.State.ALIVE),
            createStatus("failing", AccountStatus.State.FAILING),
            createStatus("standby", AccountStatus.State.STANDBY)));

    assertThat(registry.scrape().lines().filter(line -> line.startsWith("laneway_channel_up")))
        .containsExactly(
            "laneway_channel_up{account=\"alive\",channel=\"telegram\"} 1.0",
            "laneway_channel_up{account=\"failing\",channel=\"telegram\"} 0.0");
  }

  @Test
  void updateHealth_failureThenRecovery_removesSeries() {
    var gauges =
        new StatusGauges(
            registry, mock(LiveConfig.class), mock(TransactionLoop.class), Time.system());
    gauges.updateProviders(List.of(new ProviderStatus("openai/gpt", Instant.EPOCH, 2, "503")), 3);
    gauges.updateSends(
        List.of(new SendHealth(new AccountId("telegram", "default"), Instant.EPOCH, "502", 1)));
    assertThat(registry.scrape().lines())
        .contains(
            "laneway_provider_failing{provider=\"openai/gpt\"} 1.0",
            "laneway_sessions_suspended 3.0",
            "laneway_sends_failing{account=\"default\",channel=\"telegram\"} 1.0");

    gauges.updateProviders(List.of(), 0);
    gauges.updateSends(List.of());
    assertThat(registry.scrape())
        .doesNotContain("_failing{")
        .contains("laneway_sessions_suspended 0.0");
  }

  private static AccountStatus createStatus(String accountName, AccountStatus.State state) {
    return new AccountStatus(
        new AccountId("telegram", accountName), state, Instant.EPOCH, null, "", "");
  }
}
