package dev.laneway.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.WebhookTarget;
import dev.laneway.fakes.discord.FakeDiscord;
import dev.laneway.fakes.imessage.FakeImsg;
import dev.laneway.fakes.signal.FakeSignal;
import dev.laneway.fakes.slack.FakeSlack;
import dev.laneway.fakes.telegram.BotApiError;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.fakes.whatsapp.FakeWhatsApp;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.Gateway;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.StateDirectory;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests {@code doctor --live} against each platform's fake. */
final class LiveCheckTest {
  private static final Pattern REPLY_REQUEST = Pattern.compile("reply with (\\d+)");
  private static final String PHONE_NUMBER = "+15551230001";

  @TempDir Path home;
  private final FakeTelegram telegram = new FakeTelegram();
  private String output;

  @AfterEach
  void closeTelegram() {
    telegram.close();
    assertThat(telegram.violations()).isEmpty();
  }

  private Installation createInstallation() {
    return new Installation(
        Map.of("LANEWAY_STATE_DIR", "state", "LANEWAY_GATEWAY_PORT", "0"), home);
  }

  private void configureChannel(String channel, String keys) {
    StateDirectory.writePrivateFile(
        createInstallation().getConfigFile(),
        "{channels: {" + channel + ": {pacing: false, " + keys + "}}}");
  }

  private void configureTelegram() {
    configureChannel(
        "telegram", "botToken: '%s', apiRoot: '%s'".formatted(FakeTelegram.TOKEN, telegram.url()));
    // A bot can write only to a chat that it knows.
    telegram.deliverMessage(telegram.createMessage(7, 7, ""));
  }

  private Gateway startGateway() {
    Installation installation = createInstallation();
    return Gateway.start(installation, new ConfigLoader(installation), Time.system(), _ -> {});
  }

  private int runDoctor(String arguments) {
    String[] words = ("doctor " + arguments).split(" ");
    var text = new StringWriter();
    var writer = new PrintWriter(text, true);
    int exitCode =
        Cli.create(createInstallation(), words).setOut(writer).setErr(writer).execute(words);
    output = text.toString();
    return exitCode;
  }

  /** Passes the code to {@code reply} if {@code sentText} asks for it. */
  private static void replyIfAsked(String sentText, Consumer<String> reply) {
    Matcher request = REPLY_REQUEST.matcher(sentText);
    if (request.find()) {
      Thread.startVirtualThread(() -> reply.accept(request.group(1)));
    }
  }

  private void assertCheckPasses(String channel, String chat, String... options) {
    assertThat(
            runDoctor("--live %s --to %s %s".formatted(channel, chat, String.join(" ", options))))
        .as(output)
        .isZero();
    for (String capability :
        List.of(
            "connection", "formatted text", "stream", "long answer", "file", "button", "reply")) {
      assertThat(output).containsPattern("ok +" + channel + " " + capability + ":");
    }
  }

  private void answerOnTelegram() {
    telegram.onSend(sent -> {
      telegram
          .getChats()
          .listButtons(sent.id())
          .forEach(button -> telegram.pressButton(sent, 7, button.path("callback_data").asText()));
      replyIfAsked(
          sent.text(), code -> telegram.deliverMessage(telegram.createMessage(7, 7, code)));
    });
  }

  @Test
  void live_runningGateway_reportsEachCapabilityAndStartsNoPairing() {
    configureTelegram();
    answerOnTelegram();
    try (Gateway _ = startGateway()) {
      assertCheckPasses("telegram", "7");
    }

    assertThat(output)
        .containsPattern("ok +telegram draft")
        .containsPattern("ok +telegram button press")
        .doesNotContain("warning", "No gateway");
    assertThat(telegram.getChats().getSentMessages().getLast().text()).startsWith("To finish");
  }

  @Test
  void live_noGatewayAndRejectedChat_reportsErrorWithoutSecret() {
    configureTelegram();
    telegram.failNext("sendMessage", BotApiError.badRequest("no chat for " + FakeTelegram.TOKEN));

    assertThat(runDoctor("--live telegram --to 7")).isOne();
    assertThat(output)
        .contains(
            "No gateway is running",
            "formatted text: Telegram returned HTTP 400: Bad Request: no chat for")
        .doesNotContain("fake-token", "long answer");
    assertThat(createInstallation().getStateDirectory().findRunningPort()).isEmpty();
  }

  @Test
  void live_invalidArguments_failBeforeAnyPlatformCall() {
    configureTelegram();

    assertThat(runDoctor("--live telegram")).isEqualTo(2);
    assertThat(runDoctor("--live telegram --to 7 --timeout 0")).isEqualTo(2);
    assertThat(runDoctor("--live telegram/other --to 7")).isOne();
    assertThat(output).contains("telegram/other is not an enabled channel account");
    assertThat(runDoctor("--live webChat --to 7")).isOne();
    assertThat(output).contains("laneway open");
    assertThat(telegram.getCalls("getMe")).isEmpty();
  }

  @Test
  @Tag("e2e")
  void live_noReplyAndOtherSender_reportsTimeoutAndKeepsMessage() {
    configureTelegram();
    telegram.onSend(sent ->
        replyIfAsked(
            sent.text(), _ -> telegram.deliverMessage(telegram.createMessage(8, 8, "hi"))));

    assertThat(runDoctor("--live telegram --to 7 --timeout 2 --json")).isOne();
    assertThat(output).startsWith("[").contains("no reply arrived within 2 s");
    assertThat(telegram.getChats().getSentMessages()).anyMatch(sent -> sent.chat() == 8);
  }

  @Test
  @Tag("e2e")
  void live_slack_streamsInReplysThread() {
    try (var slack = new FakeSlack()) {
      slack.disableRateLimits();
      slack.joinConversation("C1");
      configureChannel(
          "slack",
          "botToken: '%s', appToken: '%s', apiRoot: '%s'"
              .formatted(FakeSlack.BOT_TOKEN, FakeSlack.APP_TOKEN, slack.getApiRoot()));
      slack.onSend(sent -> {
        sent.buttons()
            .forEach(
                button -> Thread.startVirtualThread(() -> slack.pressButton(sent, button, "U1")));
        replyIfAsked(sent.text(), code -> slack.postMessage("C1", sent.ts(), "U1", code));
      });

      assertCheckPasses("slack", "C1");
      assertThat(output)
          .containsPattern("ok +slack draft")
          .containsPattern("ok +slack button press");
      assertThat(slack.violations()).isEmpty();
    }
  }

  @Test
  @Tag("e2e")
  void live_discord_passes() {
    try (var discord = new FakeDiscord()) {
      String chat = discord.openPrivateChat("42");
      configureChannel(
          "discord",
          "token: '%s', apiRoot: '%s', gatewayUrl: '%s'"
              .formatted(FakeDiscord.TOKEN, discord.getApiRoot(), discord.getGateway().getUrl()));
      discord.onSend(
          sent -> replyIfAsked(sent.content(), code -> discord.postMessage(chat, "42", code)));

      assertCheckPasses("discord", chat, "--timeout 3");
      assertThat(discord.violations()).isEmpty();
    }
  }

  @Test
  @Tag("e2e")
  void live_signalPhoneNumber_acceptsAnyReply() {
    try (var signal = new FakeSignal()) {
      configureChannel(
          "signal", "account: '%s', httpUrl: '%s'".formatted(FakeSignal.ACCOUNT, signal.url()));
      signal.onSend(
          sent -> replyIfAsked(sent.getText(), _ -> signal.receiveMessage(PHONE_NUMBER, "hello")));

      assertCheckPasses("signal", PHONE_NUMBER);
      assertThat(signal.violations()).isEmpty();
    }
  }

  @Test
  @Tag("e2e")
  void live_imessage_passes() throws IOException {
    try (var imsg = new FakeImsg(home)) {
      configureChannel("imessage", "cliPath: '%s'".formatted(imsg.getExecutable()));
      imsg.onSend(
          sent -> replyIfAsked(sent.text(), code -> imsg.receiveMessage(7, PHONE_NUMBER, code)));

      assertCheckPasses("imessage", PHONE_NUMBER);
      assertThat(imsg.violations()).isEmpty();
    }
  }

  @Test
  @Tag("e2e")
  void live_whatsapp_reportsLateFailureOutsideServiceWindow() {
    try (var meta = new FakeWhatsApp()) {
      String user = PHONE_NUMBER.substring(1);
      meta.disableRateLimits();
      configureChannel(
          "whatsapp",
          "apiRoot: '%s', phoneNumberId: '%s', accessToken: '%s', appSecret: '%s', verifyToken: 'unused'"
              .formatted(
                  meta.getApiRoot(),
                  FakeWhatsApp.PHONE_NUMBER_ID,
                  FakeWhatsApp.ACCESS_TOKEN,
                  FakeWhatsApp.APP_SECRET));
      try (Gateway gateway = startGateway()) {
        meta.getWebhooks()
            .attachTarget(
                WebhookTarget.ofUrl(
                    URI.create(
                        "http://127.0.0.1:"
                            + gateway.getServer().getPort()
                            + "/whatsapp/webhook")));
        assertThat(runDoctor("--live whatsapp --to " + user + " --timeout 3")).isOne();
        assertThat(output).containsPattern("error +whatsapp delivery");

        meta.openServiceWindow(user);
        meta.onSend(
            sent -> replyIfAsked(sent.getDisplayedText(), code -> meta.receiveMessage(user, code)));
        assertCheckPasses("whatsapp", user, "--timeout 3");
      }
      assertThat(meta.violations()).isEmpty();
    }
  }
}
