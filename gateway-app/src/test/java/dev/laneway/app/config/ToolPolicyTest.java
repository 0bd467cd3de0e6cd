package dev.laneway.app.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.ToolPolicy;
import dev.laneway.runtime.config.Config;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ToolPolicyTest {
  private static final List<String> ALL_TOOLS =
      List.of("cron", "subagent", "ask_session", "send_file", "my_db__read", "wiki__edit");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {} | {} | cron subagent ask_session send_file my_db__read wiki__edit
          {deny: ['exec', ' CRON', 'sessions_*']} | {} | send_file my_db__read wiki__edit
          {deny: ['group:openclaw']} | {deny: ['my.db__*']} | wiki__edit
          {deny: ['bundle-mcp', 'group:sessions']} | {allow: ['*']} | cron send_file
          {allow: ['wiki', 'cron']} | {allow: ['wiki__*', 'subagent']} | wiki__edit
          {allow: ['browser', '*mcp']} | {alsoAllow: ['cron']} | ''
          {profile: 'minimal'} | {} | ''
          {profile: 'minimal', alsoAllow: ['sessions_spawn']} | {} | subagent
          {profile: 'coding'} | {profile: 'messaging'} | ask_session send_file my_db__read wiki__edit
          {profile: 'coding', deny: ['group:plugins']} | {} | cron subagent ask_session
          """)
  void allowsTool_globalAndAgentPolicies(
      String globalJson, String agentJson, String expected, @TempDir Path directory) {
    Config config =
        new ConfigFixture(directory)
            .loadConfig(
                "{tools: %s, agents: {list: [{id: 'a', tools: %s}]}}"
                    .formatted(globalJson, agentJson));
    ToolPolicy agentPolicy = config.agents().getToolPolicy("a");

    assertThat(
            ALL_TOOLS.stream()
                .filter(tool -> config.tools().policy().allowsTool(tool, agentPolicy))
                .collect(joining(" ")))
        .isEqualTo(expected);
  }
}
