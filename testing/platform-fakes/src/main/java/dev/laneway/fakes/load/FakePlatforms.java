package dev.laneway.fakes.load;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.LoopbackServer;
import dev.laneway.fakes.discord.FakeDiscord;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.slack.FakeSlack;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.fakes.telegram.SentTelegramMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.java_websocket.exceptions.WebsocketNotConnectedException;
import org.jspecify.annotations.Nullable;

/**
 * The fake Telegram, Discord and Slack servers and a web chat client, which outlive the gateway
 * process.
 */
final class FakePlatforms implements AutoCloseable {
  private static final long FIRST_DISCORD_USER = 800_000_000_000_000_000L;
  private static final long TELEGRAM_FORUM = -1_001;
  private static final String OPEN_ACCESS_CONFIG =
      "dmPolicy: 'open', allowFrom: ['*'], groupPolicy: 'open', requireMention: false, pacing:"
          + " false";

  private final FakeTelegram telegram = new FakeTelegram();
  private final FakeDiscord discord = new FakeDiscord();
  private final FakeSlack slack = new FakeSlack();
  private final Queue<Map<String, String>> unacknowledged = new ConcurrentLinkedQueue<>();
  private final GatewayProcess gateway;
  private @Nullable GatewayClient webChatClient;

  FakePlatforms(GatewayProcess gateway) {
    this.gateway = gateway;
    slack.disableRateLimits();
    gateway.configure(
        """
        {channels: {
          telegram: {%1$s, botToken: '%2$s', apiRoot: '%3$s'},
          discord: {%1$s, token: '%4$s', apiRoot: '%5$s', gatewayUrl: '%6$s'},
          slack: {%1$s, botToken: '%7$s', appToken: '%8$s', apiRoot: '%9$s'}}}
        """
            .formatted(
                OPEN_ACCESS_CONFIG,
                FakeTelegram.TOKEN,
                telegram.url(),
                FakeDiscord.TOKEN,
                discord.getApiRoot(),
                discord.getGateway().getUrl(),
                FakeSlack.BOT_TOKEN,
                FakeSlack.APP_TOKEN,
                slack.getApiRoot()));
    // Frequent restarts would exceed Discord's IDENTIFY limit.
    discord.setIdentifyQuota(1_000_000);
  }

  /** Returns a direct chat of {@code userId} on each channel. */
  List<SimulatedChat> createDirectChats(int userId) {
    String discordUser = String.valueOf(FIRST_DISCORD_USER + userId);
    return List.of(
        createWebChat("user" + userId),
        new SimulatedChat(
            "telegram " + userId,
            text -> telegram.deliverMessage(telegram.createMessage(userId, userId, text)),
            () -> getTelegramReplies(userId, 0)),
        createDiscordChat(discord.openPrivateChat(discordUser), discordUser),
        createSlackChat("D" + userId, null, "U" + userId));
  }

  /** Returns a new thread in each platform's group chat. */
  List<SimulatedChat> createThreads(int threadId) {
    discord.addThread(String.valueOf(threadId), FakeDiscord.CHANNEL);
    return List.of(
        new SimulatedChat(
            "telegram topic " + threadId,
            text ->
                telegram.deliverMessage(
                    telegram.createTopicMessage(TELEGRAM_FORUM, threadId, threadId, text)),
            () -> getTelegramReplies(TELEGRAM_FORUM, threadId)),
        createDiscordChat(String.valueOf(threadId), String.valueOf(FIRST_DISCORD_USER + threadId)),
        createSlackChat(
            "C1", slack.postWithoutEvent("C1", null, "U" + threadId, "A thread"), "U" + threadId));
  }

  /** Counts the bot's messages in all chats of the three platforms. */
  int countSentMessages() {
    return telegram.getChats().getSentMessages().size()
        + discord.getSentMessages().size()
        + slack.getSentMessages().size();
  }

  boolean isConnected() {
    return telegram.getOpenPollCount() > 0
        && discord.getGateway().hasLiveSession()
        && slack.getEvents().getOpenSocketCount() > 0;
  }

  /** Reconnects web chat and resends unacknowledged requests with the same idempotency keys. */
  void reconnectWebChat() {
    if (webChatClient != null) {
      webChatClient.close();
    }
    webChatClient = gateway.connectClient();
    webChatClient.onEvent((_, _) -> {});
    List.copyOf(unacknowledged).forEach(this::sendWebChatRequest);
  }

  void dropConnections() {
    telegram.abortPolls();
    discord.getGateway().closeSockets();
    slack.getEvents().abortSockets();
    reconnectWebChat();
  }

  List<String> getViolations() {
    return Stream.concat(
            Stream.<LoopbackServer>of(telegram, discord, slack)
                .flatMap(server -> server.violations().stream()),
            slack.getSentMessages().stream()
                .filter(FakeSlack.WorkspaceMessage::streaming)
                .map(sent -> "slack " + sent.chat() + " has an open stream: " + sent.text()))
        .toList();
  }

  String describeDraftCalls() {
    return "%d Telegram draft updates and %d Slack streams"
        .formatted(
            telegram.getCalls("sendMessageDraft").size(), slack.getCallCount("chat.startStream"));
  }

  private List<String> getTelegramReplies(long chat, int topic) {
    return telegram.getChats().getSentMessages().stream()
        .filter(sent -> sent.chat() == chat && sent.topic() == topic)
        .map(SentTelegramMessage::text)
        .toList();
  }

  private SimulatedChat createDiscordChat(String channel, String user) {
    return new SimulatedChat(
        "discord " + channel,
        text -> discord.postMessage(channel, user, text),
        () ->
            discord.getSentMessages().stream()
                .filter(sent -> sent.channel().equals(channel))
                .map(FakeDiscord.SentMessage::content)
                .toList());
  }

  private SimulatedChat createSlackChat(String chat, @Nullable String thread, String user) {
    slack.joinConversation(chat);
    return new SimulatedChat(
        "slack " + chat + (thread == null ? "" : " " + thread),
        // The Slack client intercepts a leading slash unless a space precedes it.
        text -> slack.postMessage(chat, thread, user, text.startsWith("/") ? " " + text : text),
        () ->
            slack.getSentMessages(chat).stream()
                .filter(sent -> Objects.equals(sent.thread(), thread))
                .map(FakeSlack.WorkspaceMessage::text)
                .toList());
  }

  private SimulatedChat createWebChat(String session) {
    return new SimulatedChat(
        "webchat " + session,
        text -> {
          String key = UUID.randomUUID().toString();
          var request = Map.of("sessionKey", session, "message", text, "idempotencyKey", key);
          unacknowledged.add(request);
          sendWebChatRequest(request);
        },
        () -> fetchWebChatReplies(session));
  }

  private void sendWebChatRequest(Map<String, String> request) {
    try {
      var _ =
          requireNonNull(webChatClient)
              .sendRequest("chat.send", request)
              .thenRun(() -> unacknowledged.remove(request));
    } catch (GatewayClient.RequestFailedException | WebsocketNotConnectedException closed) {
      // The request is resent on the next connection.
    }
  }

  private List<String> fetchWebChatReplies(String session) {
    var answers = new ArrayList<String>();
    var request = new HashMap<String, Object>(Map.of("sessionKey", session, "limit", 1000));
    while (true) {
      JsonNode page = requireNonNull(webChatClient).callMethod("chat.history", request);
      for (JsonNode message : page.path("messages")) {
        // The history includes the partial output of aborted runs, which is not a reply.
        if (message.path("role").asText().equals("assistant")
            && !message.path("stopReason").asText().equals("aborted")) {
          answers.add(GatewayClient.extractText(message));
        }
      }
      if (!page.has("nextBefore")) {
        return answers;
      }
      request.put("before", page.get("nextBefore"));
    }
  }

  @Override
  public void close() {
    if (webChatClient != null) {
      webChatClient.close();
    }
    telegram.close();
    discord.close();
    slack.close();
  }
}
