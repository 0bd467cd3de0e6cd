package dev.laneway.app.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.app.CliRunner;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.runtime.Gateway;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The fake model reports 10 input and 5 output tokens for each call. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class UsageReportTest {
  private GatewayFixture fixture;
  private CliRunner cli;
  private Gateway gateway;

  @BeforeAll
  void recordUsage(@TempDir Path home) {
    fixture =
        new GatewayFixture(
            home,
            (process, baseUrl) ->
                process.configure(
                    """
                    {commands: {ownerAllowFrom: ['telegram:7']},
                     agents: {defaults: {model: {primary: 'fake/priced', fallbacks: ['fake/unpriced']}}},
                     models: {providers: {fake: {baseUrl: '%s', apiKey: 'none',
                       models: [{id: 'priced', cost: {input: 1000, output: 2000}}]}}}}
                    """
                        .formatted(baseUrl)));
    cli = new CliRunner(fixture.gateway);
    gateway = cli.startGateway();
    fixture.sendTelegramMessage(7, "first");
    fixture.awaitSentText(7, "re first");
    fixture.model.enqueueHandlers(call -> call.sendError(404, "no such model"));
    ObjectNode message = fixture.telegram.createMessage(8, 8, "second");
    message.withObjectProperty("from").put("first_name", "=SUM(1,\"2\");@x");
    fixture.telegram.deliverMessage(message);
    fixture.awaitSentText(8, "re second");
  }

  @AfterAll
  void stopGateway() {
    gateway.close();
    fixture.close();
  }

  @Test
  void usage_fallbackModelWithoutPrice_attributesItsTokensAndShowsUnknown() throws IOException {
    JsonNode report = cli.runAsJson("usage", "--by", "sender,chat,channel,agent,model,day");
    assertThat(report.path("rows")).hasSize(2);
    assertThat(report.at("/rows/0").toString())
        .contains(
            "\"sender\":\"telegram:7\"",
            "\"chat\":\"telegram:7\",\"channel\":\"telegram\",\"agent\":\"main\",\"model\":\"fake/priced\"",
            "\"inputTokens\":10,\"outputTokens\":5",
            "\"cost\":0.02,");
    assertThat(report.at("/rows/1").toString())
        .contains("\"model\":\"fake/unpriced\"", "\"cost\":null");
    assertThat(report.path("total").toString())
        .contains("\"inputTokens\":20", "\"cost\":null", "\"knownCost\":0.02");
    assertThat(cli.runSuccessfully("usage"))
        .contains("$0.0200 + unknown", "Prices are missing for fake/unpriced");
  }

  @Test
  void usage_csvWithFormulaAsName_keepsCellText() {
    assertThat(
            cli.runSuccessfully("usage", "--by", "sender", "--sender", "telegram:8", "--csv")
                .lines())
        .containsExactly(
            "sender,senderName,inputTokens,outputTokens,cacheReadTokens,cacheWriteTokens,reasoningTokens,cost,cacheSavings",
            "\"telegram:8\",\"'=SUM(1,\"\"2\"\");'@x\",10,5,0,0,0,unknown,0");
  }

  @Test
  void usage_period_isAppliedAndValidated() {
    assertThat(cli.runSuccessfully("usage", "--until", "2020-01-31"))
        .contains("No tokens were used from 2020-01-02 to 2020-01-31");
    var result = cli.run("usage", "--since", "2020-02-01", "--until", "2020-01-31");
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.stderr()).contains("since (2020-02-01) is after until (2020-01-31)");
  }

  @Test
  void usageChatCommand_nonOwner_seesOnlyOwnUsage() {
    fixture.sendTelegramMessage(8, "/usage");
    assertThat(fixture.awaitSentText(8, "Your usage"))
        .contains("fake/unpriced", "10 tokens in, 5 out, cost unknown")
        .doesNotContain("fake/priced");
    fixture.sendTelegramMessage(8, "/usage sender");
    assertThat(fixture.awaitSentText(8, "is for owners")).doesNotContain("telegram:7");
    fixture.sendTelegramMessage(7, "/usage sender");
    assertThat(fixture.awaitSentText(7, "Everyone's usage"))
        .contains("telegram:7", "telegram:8", "$0.0200");
  }

  @Test
  void usageReportMethod_defaultParameters_groupsByDay() {
    try (GatewayClient client = fixture.gateway.connectClient()) {
      JsonNode report = client.callMethod("usage.report", Map.of());
      assertThat(report.at("/rows/0/day").asText()).matches("\\d{4}-\\d\\d-\\d\\d");
      assertThat(report.at("/total/knownCost").asDouble()).isEqualTo(0.02);
      assertThat(report.path("total").has("cost")).isFalse();
      assertThat(client.callMethod("usage.report", Map.of("format", "csv")).path("csv").asText())
          .startsWith("day,inputTokens,");
      assertThatThrownBy(() -> client.callMethod("usage.report", Map.of("by", List.of("week"))))
          .hasMessageContaining("by accepts only");
    }
  }
}
