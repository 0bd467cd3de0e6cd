package dev.laneway.benchmarks.channels;

import dev.laneway.fakes.StrictFake;
import dev.laneway.fakes.WebhookTarget;
import dev.laneway.fakes.discord.FakeDiscord;
import dev.laneway.fakes.imessage.FakeImsg;
import dev.laneway.fakes.signal.FakeSignal;
import dev.laneway.fakes.slack.FakeSlack;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.fakes.whatsapp.FakeSidecar;
import dev.laneway.fakes.whatsapp.FakeWhatsApp;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * A fake platform with its rate limits disabled.
 *
 * @param channelConfig the channel's settings, as the members of a JSON5 object
 * @param gatewayPortListener receives the gateway's port, for platforms that use a webhook
 * @param messageSender sends a text in the private chat of the user with the given index
 */
record BenchmarkPlatform(
    StrictFake server,
    String channelConfig,
    IntConsumer gatewayPortListener,
    BooleanSupplier connected,
    BiConsumer<Integer, String> messageSender) {
  /** Outside the range of ids that the fakes use themselves. */
  private static final long FIRST_USER_ID = 800_000_000_000_000_000L;

  /** Creates a platform without a webhook. */
  BenchmarkPlatform(
      StrictFake server,
      String channelConfig,
      BooleanSupplier connected,
      BiConsumer<Integer, String> messageSender) {
    this(server, channelConfig, _ -> {}, connected, messageSender);
  }

  /**
   * Starts the fake for {@code channel}, which passes the text of each bot message to {@code
   * listener}.
   */
  static BenchmarkPlatform start(String channel, Path directory, Consumer<String> listener)
      throws IOException {
    return switch (channel) {
      case "webchat" -> startWebChat(listener);
      case "telegram" -> startTelegram(listener);
      case "discord" -> startDiscord(listener);
      case "slack" -> startSlack(listener);
      case "whatsapp" -> startWhatsApp(listener);
      case "whatsappWeb" -> startWhatsAppWeb(directory, listener);
      case "signal" -> startSignal(listener);
      case "imessage" -> startImessage(directory, listener);
      default -> throw new IllegalArgumentException("unknown channel: " + channel);
    };
  }

  private static BenchmarkPlatform startWebChat(Consumer<String> listener) {
    WebChatUsers clients = new WebChatUsers(listener);
    return new BenchmarkPlatform(
        clients, "enabled: true", clients::connect, () -> true, clients::sendMessage);
  }

  private static BenchmarkPlatform startTelegram(Consumer<String> listener) {
    FakeTelegram fake = new FakeTelegram();
    fake.onSend(sent -> listener.accept(sent.text()));
    return new BenchmarkPlatform(
        fake,
        "botToken: '%s', apiRoot: '%s'".formatted(FakeTelegram.TOKEN, fake.url()),
        () -> fake.getOpenPollCount() > 0,
        (userIndex, text) ->
            fake.deliverMessage(
                fake.createMessage(FIRST_USER_ID + userIndex, FIRST_USER_ID + userIndex, text)));
  }

  private static BenchmarkPlatform startDiscord(Consumer<String> listener) {
    FakeDiscord fake = new FakeDiscord();
    fake.onSend(sent -> listener.accept(sent.content()));
    return new BenchmarkPlatform(
        fake,
        "token: '%s', apiRoot: '%s', gatewayUrl: '%s'"
            .formatted(FakeDiscord.TOKEN, fake.getApiRoot(), fake.getGateway().getUrl()),
        fake.getGateway()::hasLiveSession,
        (userIndex, text) -> {
          String user = String.valueOf(FIRST_USER_ID + userIndex);
          fake.postMessage(fake.openPrivateChat(user), user, text);
        });
  }

  private static BenchmarkPlatform startWhatsApp(Consumer<String> listener) {
    FakeWhatsApp fake = new FakeWhatsApp();
    fake.disableRateLimits();
    fake.onSend(sent -> listener.accept(sent.getDisplayedText()));
    return new BenchmarkPlatform(
        fake,
        "apiRoot: '%s', phoneNumberId: '%s', accessToken: '%s', appSecret: '%s', verifyToken: 'unused'"
            .formatted(
                fake.getApiRoot(),
                FakeWhatsApp.PHONE_NUMBER_ID,
                FakeWhatsApp.ACCESS_TOKEN,
                FakeWhatsApp.APP_SECRET),
        port ->
            fake.getWebhooks()
                .attachTarget(
                    WebhookTarget.ofUrl(
                        URI.create("http://127.0.0.1:" + port + "/whatsapp/webhook"))),
        () -> true,
        (userIndex, text) -> fake.receiveMessage("1555" + userIndex, text));
  }

  private static BenchmarkPlatform startWhatsAppWeb(Path directory, Consumer<String> listener)
      throws IOException {
    FakeSidecar fake = new FakeSidecar(directory);
    fake.onSend(sent -> listener.accept(sent.getDisplayedText()));
    return new BenchmarkPlatform(
        fake,
        "nodePath: '%s'".formatted(fake.getNodeExecutable()),
        fake::isConnected,
        (userIndex, text) -> fake.receiveText("1555" + userIndex + "@s.whatsapp.net", text));
  }

  private static BenchmarkPlatform startSignal(Consumer<String> listener) {
    FakeSignal fake = new FakeSignal();
    fake.onSend(sent -> listener.accept(sent.getText()));
    return new BenchmarkPlatform(
        fake,
        "account: '%s', httpUrl: '%s'".formatted(FakeSignal.ACCOUNT, fake.url()),
        () -> fake.countOpenStreams() > 0,
        (userIndex, text) -> fake.receiveMessage("+1555" + userIndex, text));
  }

  private static BenchmarkPlatform startImessage(Path directory, Consumer<String> listener)
      throws IOException {
    FakeImsg fake = new FakeImsg(directory);
    fake.onSend(sent -> listener.accept(sent.text()));
    return new BenchmarkPlatform(
        fake,
        "cliPath: '%s'".formatted(fake.getExecutable()),
        fake::hasSubscriber,
        (userIndex, text) -> fake.receiveMessage(userIndex, "+1555" + userIndex, text));
  }

  private static BenchmarkPlatform startSlack(Consumer<String> listener) {
    FakeSlack fake = new FakeSlack();
    fake.disableRateLimits();
    fake.onSend(sent -> listener.accept(sent.text()));
    return new BenchmarkPlatform(
        fake,
        "botToken: '%s', appToken: '%s', apiRoot: '%s'"
            .formatted(FakeSlack.BOT_TOKEN, FakeSlack.APP_TOKEN, fake.getApiRoot()),
        () -> fake.getEvents().getOpenSocketCount() > 0,
        (userIndex, text) -> fake.postMessage("D" + userIndex, "U" + userIndex, text));
  }
}
