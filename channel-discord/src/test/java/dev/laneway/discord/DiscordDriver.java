package dev.laneway.discord;

import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.discord.FakeDiscord;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.config.Secret;
import dev.laneway.testkit.Place;
import dev.laneway.testkit.PlatformDriver;
import dev.laneway.testkit.Routes;
import java.time.Duration;
import java.util.List;

record DiscordDriver(FakeDiscord discord, Routes endpoints, boolean autoThread)
    implements PlatformDriver<DiscordConfig> {
  private static String getUserId(Place chatKind) {
    return chatKind == Place.BOB ? "100000000000000002" : DiscordFixture.USER_ID;
  }

  private String resolveChannelId(Place chatKind) {
    if (chatKind == Place.ANN || chatKind == Place.BOB) {
      return discord.openPrivateChat(getUserId(chatKind));
    }
    String thread = chatKind == Place.FIRST_THREAD ? "55" : "56";
    discord.addThread(thread, FakeDiscord.CHANNEL);
    return thread;
  }

  @Override
  public ChannelPlugin<DiscordConfig> plugin() {
    return new DiscordPlugin();
  }

  @Override
  public DiscordConfig config() {
    return new DiscordConfig(
        new Secret(FakeDiscord.TOKEN), discord.getApiRoot(), null, true, autoThread, true);
  }

  @Override
  public Posted say(Place chatKind, String text) {
    String id =
        discord.postMessage(
            resolveChannelId(chatKind), getUserId(chatKind), DiscordFixture.MENTION + text);
    return new Posted(() -> false, () -> discord.redeliverMessage(resolveChannelId(chatKind), id));
  }

  @Override
  public void postInGroup(String text, boolean addressed) {
    discord.postMessage(
        FakeDiscord.CHANNEL,
        getUserId(Place.ANN),
        addressed ? DiscordFixture.MENTION + text : text);
  }

  @Override
  public void replyToFile(byte[] content, String text) {
    String original =
        discord.postAttachment(
            FakeDiscord.CHANNEL, getUserId(Place.BOB), "notes.txt", "text/plain", content);
    discord.postReply(
        FakeDiscord.CHANNEL, getUserId(Place.ANN), DiscordFixture.MENTION + text, original);
  }

  @Override
  public void mentionInExistingThread(String root, String reply, String text) {
    String thread = discord.postMessage(FakeDiscord.CHANNEL, getUserId(Place.BOB), root);
    discord.addThread(thread, FakeDiscord.CHANNEL);
    discord.postMessage(thread, getUserId(Place.BOB), reply);
    discord.postMessage(thread, getUserId(Place.ANN), DiscordFixture.MENTION + text);
  }

  @Override
  public List<String> shown(Place chatKind) {
    String channel = resolveChannelId(chatKind);
    return discord.getSentMessages().stream()
        .filter(sent -> sent.channel().equals(channel))
        .map(FakeDiscord.SentMessage::getDisplayText)
        .toList();
  }

  @Override
  public List<Button> listButtons(Place chatKind) {
    String channel = resolveChannelId(chatKind);
    return discord.getSentMessages().stream()
        .filter(sent -> sent.channel().equals(channel))
        .map(FakeDiscord.SentMessage::buttons)
        .reduce(List.of(), (earlier, later) -> later.isEmpty() ? earlier : later)
        .stream()
        .map(button -> new Button(button.customId(), button.label(), Button.Style.DEFAULT))
        .toList();
  }

  @Override
  public void pressButton(Place chatKind, String buttonId) {
    discord.pressButton(resolveChannelId(chatKind), buttonId, getUserId(chatKind));
  }

  @Override
  public List<String> violations() {
    return discord.violations();
  }

  @Override
  public void rateLimitNextSend(Duration retryAfter) {
    discord.failNextSend(FakeDiscord.rateLimit(retryAfter, false));
  }

  @Override
  public void hangUpOnNextSend() {
    discord.failNextSend(FakeDiscord.lostResponse());
  }

  @Override
  public void failNextSendAfterDelivery() {
    discord.failNextSend(send -> {
      var _ = send.get();
      return FakeResponse.empty(502);
    });
  }

  @Override
  public void dropConnection() {
    discord.getGateway().closeSockets();
  }

  @Override
  public int connections() {
    return discord.getGateway().getOpenSocketCount();
  }

  @Override
  public void close() {
    discord.close();
  }
}
