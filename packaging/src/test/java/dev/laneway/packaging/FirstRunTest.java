package dev.laneway.packaging;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.fakes.telegram.SentTelegramMessage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests an operator's initial workflow using only the extracted archive and its commands. */
@Tag("e2e")
final class FirstRunTest {
  private static final List<Long> USER_IDS = LongStream.rangeClosed(7001, 7005).boxed().toList();
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final FakeModel model = FakeModel.start();
  private final FakeTelegram telegram = new FakeTelegram();
  private GatewayProcess laneway;

  @BeforeEach
  void installArchive(@TempDir Path directory) throws Exception {
    laneway =
        Archives.installWithRuntime(directory)
            .withModel(model.getBaseUrl())
            .withEnvironmentVariable("TELEGRAM_BOT_TOKEN", FakeTelegram.TOKEN)
            .configure("{channels: {telegram: {apiRoot: '%s'}}}".formatted(telegram.url()));
  }

  @AfterEach
  void stopServers() {
    laneway.close();
    telegram.close();
    model.close();
  }

  @Test
  void installedArchive_repliesPairsRecoversAndExplainsRejection() {
    configureEchoModel();
    laneway.start();
    assertThat(runCommand("send", "hello")).isEqualTo("re hello\n");

    pairUsers();
    assertQueuedMessagesSurviveKill();
    assertWhyExplainsAllowlistRejection();
    assertThat(runCommand("status")).containsPattern("telegram +receiving");
    assertThat(telegram.violations()).isEmpty();
    assertThat(model.getViolations()).isEmpty();
  }

  private void pairUsers() {
    for (long userId : USER_IDS) {
      sendMessage(userId, "hi from " + userId);
      Matcher approvalCommand =
          Pattern.compile("laneway pairing approve (\\w+)")
              .matcher(awaitReplies(userId, 1).getFirst());
      assertThat(approvalCommand.find()).isTrue();
      runCommand("pairing", "approve", approvalCommand.group(1));
      assertThat(awaitReplies(userId, 2).getLast()).isEqualTo("re hi from " + userId);
    }
  }

  private void assertQueuedMessagesSurviveKill() {
    model.holdCalls();
    for (String text : List.of("first", "second")) {
      USER_IDS.forEach(userId -> sendMessage(userId, text + " of " + userId));
    }
    // After the updates are acknowledged to Telegram, they exist only in the gateway's database.
    await().atMost(TIMEOUT).until(() -> telegram.getUnconfirmedUpdates().isEmpty());
    assertThat(runCommand("status")).contains("10 without an outcome");

    laneway.kill();
    assertThat(runCommand("why")).contains("The gateway is not running");
    configureEchoModel();
    laneway.start();

    for (long userId : USER_IDS) {
      await()
          .atMost(TIMEOUT)
          .untilAsserted(() ->
              assertThat(String.join("\n", listReplies(userId)))
                  .containsOnlyOnce("first of " + userId)
                  .containsOnlyOnce("second of " + userId)
                  .containsSubsequence("first of", "second of"));
    }
    assertThat(runCommand("why", "--list", "10").lines().skip(1))
        .hasSize(10)
        .allMatch(line -> line.contains(" answered "));
  }

  private void assertWhyExplainsAllowlistRejection() {
    laneway.configure(
        "{channels: {telegram: {dmPolicy: 'allowlist', allowFrom: [7001, 7002, 7030, 7004,"
            + " 7005]}}}");
    await().atMost(TIMEOUT).until(() -> laneway.readLog().contains("Reloaded the configuration"));
    sendMessage(7003, "is anyone there?");
    await().atMost(TIMEOUT).until(() -> telegram.getUnconfirmedUpdates().isEmpty());
    assertThat(runCommand("why"))
        .contains(
            "telegram:7003",
            "the sender is not on the allowlist",
            "Add \"7003\" to channels.telegram.allowFrom.");
  }

  /** Makes the model echo every user message since its last answer. */
  private void configureEchoModel() {
    model.setHandler(call ->
        call.sendAnswer(
            call.getMessages().reversed().stream()
                .takeWhile(turn -> turn.role().equals("user"))
                .map(turn -> "re " + turn.text())
                .toList()
                .reversed()
                .stream()
                .collect(joining("\n"))));
  }

  private void sendMessage(long userId, String text) {
    telegram.deliverMessage(telegram.createMessage(userId, userId, text));
  }

  private List<String> listReplies(long userId) {
    return telegram.getChats().getSentMessages().stream()
        .filter(sent -> sent.chat() == userId)
        .map(SentTelegramMessage::text)
        .toList();
  }

  private List<String> awaitReplies(long userId, int count) {
    return await()
        .atMost(TIMEOUT)
        .until(() -> listReplies(userId), replies -> replies.size() == count);
  }

  private String runCommand(String... command) {
    GatewayProcess.CommandResult result = laneway.runCommand(command);
    assertThat(result.exitCode()).as(result.stdout() + result.stderr()).isZero();
    return result.stdout();
  }
}
