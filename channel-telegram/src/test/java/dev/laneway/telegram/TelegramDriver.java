package dev.laneway.telegram;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.telegram.BotApiError;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.fakes.telegram.SentTelegramMessage;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.testkit.Place;
import dev.laneway.testkit.PlatformDriver;
import dev.laneway.testkit.Routes;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Simulates Telegram's users, and connects the channel with {@code config}. */
record TelegramDriver(FakeTelegram telegram, Routes endpoints, TelegramConfig config)
    implements PlatformDriver<TelegramConfig> {
  private static long getChatId(Place chatKind) {
    return switch (chatKind) {
      case ANN -> 7;
      case BOB -> 8;
      case FIRST_THREAD, SECOND_THREAD -> TelegramFixture.GROUP_ID;
    };
  }

  private static int getTopicId(Place chatKind) {
    return switch (chatKind) {
      case ANN, BOB -> 0;
      case FIRST_THREAD -> 55;
      case SECOND_THREAD -> 56;
    };
  }

  @Override
  public ChannelPlugin<TelegramConfig> plugin() {
    return new TelegramPlugin();
  }

  @Override
  public Posted say(Place chatKind, String text) {
    JsonNode message =
        getTopicId(chatKind) == 0
            ? telegram.createMessage(getChatId(chatKind), getChatId(chatKind), text)
            : telegram.createTopicMessage(
                getChatId(chatKind),
                getTopicId(chatKind),
                getChatId(Place.ANN),
                "@" + FakeTelegram.USERNAME + " " + text);
    int id = telegram.deliverMessage(message);
    return new Posted(
        () ->
            telegram.getUnconfirmedUpdates().stream()
                .noneMatch(update -> update.path("update_id").asInt() == id),
        () -> telegram.deliverMessage(message));
  }

  @Override
  public void postInGroup(String text, boolean addressed) {
    telegram.deliverMessage(
        telegram.createMessage(
            -77, 5, addressed ? "@" + FakeTelegram.USERNAME + " " + text : text));
  }

  @Override
  public void replyToFile(byte[] content, String text) {
    telegram.addFile("notes", content);
    var original = telegram.createMessage(-77, 6, "");
    original.remove("text");
    original
        .putObject("document")
        .put("file_id", "notes")
        .put("file_name", "notes.txt")
        .put("mime_type", "text/plain");
    telegram.deliverMessage(
        telegram
            .createMessage(-77, 5, "@" + FakeTelegram.USERNAME + " " + text)
            .set("reply_to_message", original));
  }

  @Override
  public List<String> shown(Place chatKind) {
    return listSentMessages(chatKind).stream().map(SentTelegramMessage::text).toList();
  }

  @Override
  public List<Button> listButtons(Place chatKind) {
    return listSentMessages(chatKind).reversed().stream()
        .map(sent -> telegram.getChats().listButtons(sent.id()))
        .filter(buttons -> !buttons.isEmpty())
        .limit(1)
        .flatMap(List::stream)
        .map(button ->
            new Button(
                button.path("callback_data").asText(),
                button.path("text").asText(),
                Button.Style.DEFAULT))
        .toList();
  }

  @Override
  public void pressButton(Place chatKind, String buttonId) {
    long chat = getChatId(chatKind);
    int topic = getTopicId(chatKind);
    // A modified client can send any data for any of the bot's messages.
    var message = new SentTelegramMessage(1, chat, topic, 0, "", "", List.of(), null);
    telegram.pressButton(message, topic == 0 ? chat : getChatId(Place.ANN), buttonId);
  }

  private List<SentTelegramMessage> listSentMessages(Place chatKind) {
    return telegram.getChats().getSentMessages().stream()
        .filter(sent -> sent.chat() == getChatId(chatKind) && sent.topic() == getTopicId(chatKind))
        .toList();
  }

  @Override
  public Optional<Place> getDraftChat() {
    return Optional.of(Place.ANN);
  }

  @Override
  public List<String> listDrafts(Place chatKind) {
    return telegram.getChats().findDraft(getChatId(chatKind), getTopicId(chatKind)).stream()
        .toList();
  }

  @Override
  public void declineNextDraft() {
    telegram.failNext("sendMessageDraft", BotApiError.badRequest("TEXTDRAFT_PEER_INVALID"));
  }

  @Override
  public List<String> violations() {
    Stream<String> mentions =
        telegram.getChats().getSentMessages().stream().flatMap(sent -> sent.mentions().stream());
    return Stream.concat(telegram.violations().stream(), mentions).toList();
  }

  @Override
  public void rateLimitNextSend(Duration retryAfter) {
    telegram.failNext("sendMessage", BotApiError.tooManyRequests(retryAfter.toSeconds()));
  }

  @Override
  public void hangUpOnNextSend() {
    telegram.failNext("sendMessage", _ -> FakeResponse.HANG_UP);
  }

  @Override
  public void failNextSendAfterDelivery() {
    telegram.restartDuringNext("sendMessage");
  }

  @Override
  public void dropConnection() {
    telegram.abortPolls();
  }

  @Override
  public int connections() {
    return telegram.getOpenPollCount();
  }

  @Override
  public void close() {
    telegram.close();
  }
}
