package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.embedded.config.McpConfig;
import dev.laneway.embedded.config.McpServerConfig;
import dev.laneway.embedded.mcp.McpTools;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.network.NetworkSettings;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class McpToolsTest {
  @Test
  void diagnose_missingExecutable_reportsErrorWithoutBlockingRuns() {
    var config =
        new McpServerConfig(
            true,
            "no-such-mcp-server",
            List.of(),
            Map.of(),
            null,
            null,
            null,
            Map.of(),
            60,
            30,
            true,
            2000,
            new McpServerConfig.ToolFilter(List.of(), List.of()),
            McpServerConfig.Approval.DESTRUCTIVE);
    try (var tools =
        new McpTools(
            new McpConfig(Map.of("files", config)),
            Map.of(),
            NetworkSettings.DEFAULT,
            Time.system())) {
      assertThat(tools.getTools(new FakeAgentSession())).isEmpty();
      assertThat(tools.diagnose())
          .extracting(Finding::message)
          .containsExactly(
              "MCP server files: no-such-mcp-server is not installed, or not executable");
    }
  }
}
