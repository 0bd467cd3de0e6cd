package dev.laneway.app.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.PostgresServer;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.telegram.BotApiError;
import dev.laneway.fakes.telegram.FakeTelegram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Alerts to the owner telegram:7, from gateway processes with real faults. */
@Tag("e2e")
@Timeout(180)
final class OwnerAlertsTest {
  private static final long OWNER = 7;
  private static final Duration QUIET_PERIOD = Duration.ofSeconds(2);

  private GatewayFixture fixture;
  @TempDir Path home;

  @BeforeEach
  void configureGateway() {
    fixture = new GatewayFixture(home.resolve("first"));
    fixture.gateway.configure(
        "{commands: {ownerAllowFrom: ['telegram:7']}, diagnostics: {alerts: {delay: 600}}}");
  }

  @AfterEach
  void stopGateway() {
    fixture.close();
  }

  @Test
  void alert_providerOutageAcrossRestart_isSentOnceWithRecovery() {
    startAndGreet();
    fixture.model.setHandler(call -> call.sendError(503, "overloaded"));
    fixture.sendTelegramMessage(8, "question");
    assertThat(fixture.awaitSentText(OWNER, "Alert"))
        .contains("the provider fake/model", "overloaded");

    fixture.gateway.terminate();
    fixture.gateway.start();
    assertAlertsStay("Alert");
    fixture.enableEcho();
    assertThat(fixture.awaitSentText(OWNER, "Recovered")).contains("fake/model");
    assertAlertsStay("Alert", "Recovered");
    assertThat(fixture.listSentTexts(8)).noneMatch(text -> text.contains("Alert"));
  }

  @Test
  void alert_channelOutage_isSentThroughWorkingAccount() {
    try (var secondBot = new FakeTelegram()) {
      fixture.gateway.configure(
          "{channels: {telegram: {accounts: {default: {}, second: {botToken: '%s', apiRoot: '%s'}}}}}"
              .formatted(FakeTelegram.TOKEN, secondBot.url()));
      var isDown = new AtomicBoolean(true);
      failPollsWhile(secondBot, isDown);
      // The gateway has no message from the owner, so it addresses the alert to their id.
      fixture
          .telegram
          .getChats()
          .registerChat(fixture.telegram.createMessage(OWNER, OWNER, "unsent"));
      fixture.gateway.start();

      assertThat(fixture.awaitSentText(OWNER, "Alert"))
          .contains("the channel telegram/second", "cannot receive");
      fixture.sendTelegramMessage(OWNER, "hello");
      assertAlertsStay("Alert");
      isDown.set(false);
      assertThat(fixture.awaitSentText(OWNER, "Recovered")).contains("telegram/second");
      assertAlertsStay("Alert", "Recovered");
      assertThat(secondBot.getChats().getSentMessages()).isEmpty();
      fixture.gateway.kill();
    }
  }

  private static void failPollsWhile(FakeTelegram bot, AtomicBoolean isDown) {
    bot.failNext(
        "getUpdates",
        execution -> {
          if (!isDown.get()) {
            return execution.get();
          }
          failPollsWhile(bot, isDown);
          return new BotApiError(502, "Bad Gateway").toResponse();
        });
  }

  @Test
  void alert_unwritableDatabaseAcrossRestart_isSentOnceWithRecovery() throws Exception {
    startAndGreet();
    fixture.limitFileSize("65536");
    fixture.sendTelegramMessage(8, "question");
    assertThat(fixture.awaitSentText(OWNER, "Alert")).contains("the storage", "disk is full");
    assertAlertsStay("Alert");

    fixture.gateway.kill();
    fixture.gateway.start();
    assertThat(fixture.awaitSentText(OWNER, "Recovered")).contains("the storage");
    fixture.awaitSentText(8, "re question");
    assertAlertsStay("Alert", "Recovered");
  }

  @Test
  void alert_nearlyFullDisk_isSentOnceWithRecovery() throws Exception {
    assumeTrue(
        new ProcessBuilder("unshare", "-rm", "true").start().waitFor() == 0,
        "mount namespaces are unavailable");
    Path disk = Files.createDirectory(home.resolve("disk"));
    Files.createSymbolicLink(
        fixture.gateway.getStateDirectory().resolve("laneway.db"), disk.resolve("laneway.db"));
    // The database is on a small file system that only the gateway's mount namespace has.
    String script =
        "mount -t tmpfs -o size=200m none \"$0\" && touch \"$0/laneway.db\" && exec \"$@\"";
    ProcessBuilder builder = fixture.gateway.createProcessBuilder(List.of("gateway"));
    builder.command(
        Stream.concat(
                Stream.of("unshare", "-rm", "sh", "-c", script, disk.toString()),
                builder.command().stream())
            .toList());
    Process gateway =
        builder
            .redirectErrorStream(true)
            .redirectOutput(home.resolve("gateway.log").toFile())
            .start();
    try {
      fixture.sendTelegramMessage(OWNER, "hello");
      fixture.awaitSentText(OWNER, "re hello");
      Path mountedDisk = Path.of("/proc/" + gateway.pid() + "/root" + disk);
      Path filler = mountedDisk.resolve("filler");
      Files.write(filler, new byte[(int) mountedDisk.toFile().getUsableSpace() - (3 << 20)]);

      assertThat(fixture.awaitSentText(OWNER, "Alert")).contains("the storage", "is nearly full");
      fixture.sendTelegramMessage(8, "question");
      fixture.awaitSentText(8, "re question");
      assertAlertsStay("Alert");

      Files.delete(filler);
      assertAlertsStay("Alert", "Recovered");
    } finally {
      gateway.destroyForcibly().waitFor();
    }
  }

  @Test
  void alert_twoNodes_sendEachAlertOnce() throws IOException {
    try (var postgres = PostgresServer.launch();
        var secondNode = GatewayProcess.fromClasspath(home.resolve("second"))) {
      fixture.gateway.configure("{storage: {url: '%s'}}".formatted(postgres.getUrl()));
      var sharedConfig =
          (ObjectNode) new ObjectMapper().readTree(fixture.gateway.getConfigFile().toFile());
      secondNode.configure(sharedConfig.without("gateway").toString());
      startAndGreet();
      secondNode.start();

      fixture.model.setHandler(call -> call.sendError(503, "overloaded"));
      fixture.gateway.getClient().sendMessage("one", "question");
      secondNode.getClient().sendMessage("two", "question");
      assertAlertsStay("Alert");
      fixture.enableEcho();
      assertAlertsStay("Alert", "Recovered");

      postgres.stop();
      assertAlertsStay("Alert", "Recovered", "Alert");
      postgres.start();
      assertAlertsStay("Alert", "Recovered", "Alert", "Recovered");
      assertThat(fixture.listSentTexts(OWNER).getLast()).contains("the storage");
    }
  }

  private void startAndGreet() {
    fixture.gateway.start();
    fixture.sendTelegramMessage(OWNER, "hello");
    fixture.awaitSentText(OWNER, "re hello");
  }

  /**
   * Waits for alerts of {@code expectedKinds}, and checks that no other follows within the quiet
   * period.
   */
  private void assertAlertsStay(String... expectedKinds) {
    await()
        .during(QUIET_PERIOD)
        .atMost(GatewayFixture.TIMEOUT)
        .untilAsserted(() ->
            assertThat(
                    fixture.listSentTexts(OWNER).stream()
                        .filter(text -> !text.equals("re hello"))
                        .map(text -> text.split(":", 2)[0]))
                .containsExactly(expectedKinds));
  }
}
