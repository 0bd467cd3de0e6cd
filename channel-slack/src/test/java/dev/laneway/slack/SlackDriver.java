package dev.laneway.slack;

import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.slack.FakeSlack;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.testkit.Place;
import dev.laneway.testkit.PlatformDriver;
import dev.laneway.testkit.Routes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

final class SlackDriver implements PlatformDriver<SlackConfig> {
  private final AtomicReference<Duration> clockOffset = new AtomicReference<>(Duration.ZERO);
  private final FakeSlack slack = new FakeSlack(() -> Instant.now().plus(clockOffset.get()));
  private final Routes routes = new Routes();
  private final SlackConfig config;

  private final Map<Place, Address> addresses =
      Map.of(
          Place.ANN, Address.of("D1"),
          Place.BOB, Address.of("D2"),
          Place.FIRST_THREAD, createThread(),
          Place.SECOND_THREAD, createThread());

  SlackDriver(SlackConfig.Mode mode) {
    config =
        mode == SlackConfig.Mode.HTTP
            ? SlackTestConfigs.createHttpConfig(slack)
            : SlackTestConfigs.createSocketConfig(slack);
    if (mode == SlackConfig.Mode.HTTP) {
      slack.getEvents().setWebhook((headers, body) -> routes.post("/slack/events", headers, body));
    }
    addresses.values().forEach(address -> slack.joinConversation(address.chat()));
  }

  private Address createThread() {
    return new Address("C1", slack.postWithoutEvent("C1", null, "U3", "a root"));
  }

  @Override
  public ChannelPlugin<SlackConfig> plugin() {
    return new SlackPlugin();
  }

  @Override
  public SlackConfig config() {
    return config;
  }

  @Override
  public Endpoints endpoints() {
    return routes;
  }

  @Override
  public Posted say(Place chatKind, String text) {
    Address address = addresses.get(chatKind);
    String messageText = address.thread() == null ? text : FakeSlack.MENTION + " " + text;
    FakeSlack.PostedMessage posted =
        slack.postMessage(
            address.chat(), address.thread(), chatKind == Place.BOB ? "U2" : "U1", messageText);
    return new Posted(
        posted.acknowledged()::isDone, () -> slack.sendMessageEvents(posted.chat(), posted.ts()));
  }

  @Override
  public void postInGroup(String text, boolean addressed) {
    slack.postMessage("C77", "U1", addressed ? FakeSlack.MENTION + " " + text : text);
  }

  @Override
  public void replyToFile(byte[] content, String text) {
    String root = slack.shareFile("C77", "U2", "notes.txt", "text/plain", content).ts();
    slack.postMessage("C77", root, "U1", FakeSlack.MENTION + " " + text);
  }

  @Override
  public void mentionInExistingThread(String root, String reply, String text) {
    String thread = slack.postWithoutEvent("C77", null, "U2", root);
    slack.postWithoutEvent("C77", thread, "U2", reply);
    slack.postMessage("C77", thread, "U1", FakeSlack.MENTION + " " + text);
  }

  @Override
  public List<String> shown(Place chatKind) {
    return streamMessages(chatKind)
        .filter(sent -> !sent.streaming())
        .map(FakeSlack.WorkspaceMessage::getDisplayText)
        .toList();
  }

  private Stream<FakeSlack.WorkspaceMessage> streamMessages(Place chatKind) {
    return slack.getSentMessages().stream()
        .filter(sent -> new Address(sent.chat(), sent.thread()).equals(addresses.get(chatKind)));
  }

  @Override
  public Optional<Place> getDraftChat() {
    return Optional.of(Place.FIRST_THREAD);
  }

  @Override
  public List<String> listDrafts(Place chatKind) {
    return streamMessages(chatKind)
        .filter(FakeSlack.WorkspaceMessage::streaming)
        .map(FakeSlack.WorkspaceMessage::getDisplayText)
        .toList();
  }

  @Override
  public void declineNextDraft() {
    slack.failNext("chat.startStream", FakeSlack.Fault.error("restricted_action"));
  }

  @Override
  public List<Button> listButtons(Place chatKind) {
    List<FakeSlack.SlackButton> buttons =
        streamMessages(chatKind)
            .map(FakeSlack.WorkspaceMessage::buttons)
            .reduce(List.of(), (earlier, later) -> later.isEmpty() ? earlier : later);

    return buttons.stream()
        .map(button -> new Button(button.value(), button.label(), Button.Style.DEFAULT))
        .toList();
  }

  @Override
  public void pressButton(Place chatKind, String buttonId) {
    Address address = addresses.get(chatKind);
    FakeSlack.WorkspaceMessage message =
        streamMessages(chatKind)
            .findFirst()
            .orElseGet(() ->
                slack.getMessage(
                    address.chat(),
                    slack.postWithoutEvent(address.chat(), address.thread(), "U3", "a copy")));
    slack.pressButton(
        message,
        new FakeSlack.SlackButton(SlackButtons.BLOCK_ID, buttonId, "", ""),
        chatKind == Place.BOB ? "U2" : "U1");
  }

  FakeSlack getSlack() {
    return slack;
  }

  @Override
  public List<String> violations() {
    return slack.violations();
  }

  @Override
  public void rateLimitNextSend(Duration retryAfter) {
    slack.failNext("chat.postMessage", FakeSlack.Fault.rateLimit(retryAfter.toSeconds()));
  }

  @Override
  public void hangUpOnNextSend() {
    slack.failNext("chat.postMessage", _ -> FakeResponse.HANG_UP);
  }

  @Override
  public void failNextSendAfterDelivery() {
    slack.failNext(
        "chat.postMessage",
        send -> {
          var _ = send.get();
          return FakeResponse.empty(502);
        });
  }

  @Override
  public void advanceClock(Duration duration) {
    clockOffset.accumulateAndGet(duration, Duration::plus);
  }

  @Override
  public void dropConnection() {
    slack.getEvents().abortSockets();
  }

  @Override
  public int connections() {
    return slack.getEvents().getOpenSocketCount();
  }

  @Override
  public void close() {
    slack.close();
  }
}
