package dev.laneway.slack;

import static dev.laneway.fakes.slack.FakeSlack.APP_TOKEN;
import static dev.laneway.fakes.slack.FakeSlack.BOT_TOKEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.fakes.slack.FakeSlack;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.network.NetworkSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class SlackPluginTest {
  @AutoClose private final FakeSlack slack = new FakeSlack();
  private final SlackPlugin plugin = new SlackPlugin();

  @Test
  void diagnose_validApp_passesWithoutSocket() {
    assertThat(
            plugin.diagnose(
                SlackTestConfigs.createSocketConfig(slack), true, NetworkSettings.DEFAULT))
        .hasSize(3)
        .allMatch(finding -> finding.level() == Finding.Level.OK);
    assertThat(slack.getEvents().getTotalSocketCount()).isZero();
  }

  @Test
  void diagnose_missingScopes_reportsEach() {
    slack.revokeScope("chat:write");
    slack.revokeScope("files:read");

    assertThat(findProblems(SlackTestConfigs.createSocketConfig(slack)))
        .extracting(finding -> finding.level() + " " + finding.fix())
        .satisfiesExactly(
            first -> assertThat(first).startsWith("ERROR Add chat:write "),
            second -> assertThat(second).startsWith("WARNING Add files:read "));
  }

  @Test
  void diagnose_invalidToken_identifiesToken() {
    assertThat(findProblems(createConfig("xoxb-old", APP_TOKEN)).getFirst().fix())
        .contains("SLACK_BOT_TOKEN");
    assertThat(findProblems(createConfig(BOT_TOKEN, "xapp-old")).getFirst().fix())
        .contains("SLACK_APP_TOKEN");
  }

  @Test
  void manifest_scopes_matchDiagnostics() throws IOException {
    String manifest = Files.readString(Path.of("../docs/channels/slack-manifest.yaml"));
    List<String> scopes =
        Pattern.compile("(?m)^ +- (\\w+:\\w+|commands)$")
            .matcher(manifest)
            .results()
            .map(scope -> scope.group(1))
            .toList();
    scopes.forEach(slack::revokeScope);

    List<String> reportedScopes =
        findProblems(SlackTestConfigs.createSocketConfig(slack)).stream()
            .flatMap(finding -> Stream.of(finding.fix().split(" ")))
            .map(token -> token.replace(",", ""))
            .filter(token -> token.contains(":") || token.equals("commands"))
            .toList();
    assertThat(reportedScopes).isNotEmpty().containsExactlyInAnyOrderElementsOf(scopes);
  }

  @Test
  void config_paddedTokens_stripsWhitespace() {
    assertThat(findProblems(createConfig(" " + BOT_TOKEN + "\r\n", APP_TOKEN + "\n"))).isEmpty();
  }

  @Test
  void config_invalidValue_throwsWithKey() {
    assertThatThrownBy(() -> createConfig(APP_TOKEN, BOT_TOKEN))
        .hasMessageContaining("botToken holds");
    assertThatThrownBy(() -> createConfig(BOT_TOKEN, "")).hasMessageContaining("SLACK_APP_TOKEN");
    assertThatThrownBy(() -> SlackTestConfigs.createHttpConfig(slack.getApiRoot(), BOT_TOKEN, " "))
        .hasMessageContaining("signingSecret");
    assertThatThrownBy(
            () -> SlackTestConfigs.createHttpConfig(URI.create("api"), BOT_TOKEN, "secret"))
        .hasMessageContaining("apiRoot");
  }

  @ParameterizedTest
  @ValueSource(strings = {"U012AB", "u012ab", "slack:U012AB", "user:U012AB", "<@U012AB|ada>"})
  void normalizeSenderId_supportedFormats_returnsId(String senderId) {
    assertThat(plugin.normalizeSenderId(senderId)).isEqualTo("U012AB");
  }

  private SlackConfig createConfig(String botToken, String appToken) {
    return SlackTestConfigs.createSocketConfig(slack.getApiRoot(), botToken, appToken, false);
  }

  private List<Finding> findProblems(SlackConfig config) {
    return plugin.diagnose(config, false, NetworkSettings.DEFAULT).stream()
        .filter(finding -> finding.level() != Finding.Level.OK)
        .toList();
  }
}
