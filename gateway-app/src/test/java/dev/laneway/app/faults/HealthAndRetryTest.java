package dev.laneway.app.faults;

import static dev.laneway.app.faults.GatewayFixture.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.app.CliRunner;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.telegram.BotApiError;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Health reports and retries, on one shared gateway. Each test leaves it healthy. */
final class HealthAndRetryTest {
  private static GatewayFixture fixture;
  private static CliRunner cli;

  @BeforeAll
  static void startGateway(@TempDir Path home) {
    fixture = new GatewayFixture(home);
    fixture.gateway.start();
    cli = new CliRunner(fixture.gateway);
  }

  @AfterAll
  static void stopGateway() {
    fixture.close();
  }

  @BeforeEach
  void enableEcho() {
    fixture.enableEcho();
  }

  private static String readMetrics() throws IOException {
    return fixture
        .httpGet("/metrics", Map.of("Authorization", "Bearer " + GatewayProcess.TOKEN))
        .body();
  }

  private static void failMessage(Runnable send, String text) {
    fixture.model.setHandler(call -> call.sendError(400, "the request is invalid"));
    send.run();
    waitUntil(() -> assertThat(cli.run("why", text).stdout()).contains("laneway retry"));
    fixture.enableEcho();
  }

  private static void assertHealthyAfterAnswer(long userId) {
    fixture.sendTelegramMessage(userId, "probe");
    fixture.awaitSentText(userId, "re probe");
    waitUntil(() -> assertThat(cli.run("status").exitCode()).isZero());
  }

  @Test
  void status_providerOutage_failsUntilRecoveryAndWhyNamesCause() throws IOException {
    fixture.model.setHandler(call -> call.sendError(503, "upstream overloaded"));
    fixture.sendTelegramMessage(1, "during the outage");
    waitUntil(() ->
        assertThat(cli.run("why", "during the outage").stdout())
            .contains("waiting for the model's provider", "upstream overloaded"));
    GatewayProcess.CommandResult status = cli.run("status");
    assertThat(status.exitCode()).isEqualTo(1);
    assertThat(status.stdout()).contains("upstream overloaded");
    assertThat(readMetrics()).contains("laneway_provider_failing{");
    fixture.sendTelegramMessage(1, "/why");
    assertThat(fixture.awaitSentText(1, "provider")).doesNotContain("upstream overloaded");

    fixture.enableEcho();
    fixture.awaitSentText(1, "re during the outage");
    assertHealthyAfterAnswer(1);
  }

  @Test
  void status_everySendRejected_failsUntilSendSucceeds() throws IOException {
    for (int userId = 10; userId < 13; userId++) {
      String text = "rejected reply " + userId;
      fixture.telegram.failNext(
          "sendMessage", new BotApiError(403, "Forbidden: bot is restricted"));
      fixture.sendTelegramMessage(userId, text);
      waitUntil(() -> assertThat(cli.run("why", text).stdout()).contains("could not be delivered"));
    }
    GatewayProcess.CommandResult status = cli.run("status");
    assertThat(status.exitCode()).isEqualTo(1);
    assertThat(status.stdout()).contains("Sends on telegram", "bot is restricted");
    assertThat(readMetrics()).contains("laneway_sends_failing{");
    assertThat(cli.runAsJson("why", "--list", "1", "--person", "12").at("/0/tone").asText())
        .isEqualTo("bad");

    assertHealthyAfterAnswer(13);
  }

  @Test
  void retry_revokedGuest_isRefused() throws IOException {
    GatewayFixture.Guest guest = fixture.inviteGuest("Ada");
    failMessage(
        () -> guest.client().sendMessage(guest.keyPrefix() + "a", "from a guest"), "from a guest");
    fixture.gateway.getClient().callMethod("invites.revoke", Map.of("name", "Ada"));

    String number = cli.runAsJson("why", "from a guest").at("/message/number").asText();
    assertThat(cli.runExpectingFailure("retry", number)).contains("invitation was revoked");
    assertHealthyAfterAnswer(20);
  }

  @Test
  void retrySince_oneCorruptRow_refusesItAndRetriesTheOther() throws Exception {
    String since = Instant.now().toString();
    failMessage(() -> fixture.sendTelegramMessage(30, "to be corrupted"), "to be corrupted");
    failMessage(() -> fixture.sendTelegramMessage(31, "stays intact"), "stays intact");
    setStoredFiles("not JSON");

    GatewayProcess.CommandResult result = cli.run("retry", "--since", since);
    setStoredFiles("[]");

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.stdout()).contains("Retrying 1 message.", "corrupt");
    fixture.awaitSentText(31, "re stays intact");
    assertHealthyAfterAnswer(31);
  }

  private static void setStoredFiles(String files) throws SQLException {
    try (var connection =
            DriverManager.getConnection(
                "jdbc:sqlite:" + fixture.gateway.getStateDirectory().resolve("laneway.db"));
        var update =
            connection.prepareStatement(
                "UPDATE messages SET files = ? WHERE body = 'to be corrupted'")) {
      update.setString(1, files);
      assertThat(update.executeUpdate()).isEqualTo(1);
    }
  }
}
