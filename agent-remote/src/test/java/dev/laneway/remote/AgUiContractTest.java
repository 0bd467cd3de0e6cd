package dev.laneway.remote;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.AgentRuntimeContext;
import dev.laneway.testkit.runtime.RuntimeContract;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The runtime contract, against a server on {@code @ag-ui/core} and {@code @ag-ui/encoder}. */
@Tag("e2e")
final class AgUiContractTest extends RuntimeContract<SdkServer> {
  @Override
  protected SdkServer startBackend() throws IOException {
    return SdkServer.start("ag-ui-server.mjs");
  }

  @Override
  protected AgentRuntime createRuntime(SdkServer server, Path directory) {
    return RemotePlugin.createAgUiRuntime(
        new RemotePlugin.AgUiConfig(server.url(), SdkServer.HEADERS, Duration.ofHours(1)),
        new AgentRuntimeContext("main", directory, Time.system()));
  }

  @Test
  void run_historyExceedsServerBodyLimit_dropsOldestTurns() throws Exception {
    String padding = "x".repeat(40_000);
    completeTurn("chat", "first " + padding, "one");
    completeTurn("chat", "second " + padding, "two");

    assertThat(completeTurn("chat", "third " + padding, "three"))
        .contains("second", "third")
        .doesNotContain("first");
  }
}
