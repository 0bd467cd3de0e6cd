package dev.laneway.benchmarks.gateway;

import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.telegram.FakeTelegram;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Users who write to a gateway in private chats on a fake Telegram, without rate limits. */
final class TelegramUsers implements AutoCloseable {
  private final FakeTelegram telegram = new FakeTelegram();
  private final Map<Long, CompletableFuture<String>> answersByChat = new ConcurrentHashMap<>();

  /** Adds the channel to the configuration of {@code gateway}. */
  void connect(GatewayProcess gateway) {
    telegram.onSend(sent ->
        Optional.ofNullable(answersByChat.remove(sent.chat()))
            .ifPresent(answer -> answer.complete(sent.text())));
    gateway.configure(
        """
        {limits: {messagesPerMinute: 0}, channels: {telegram:
          {botToken: '%s', apiRoot: '%s', dmPolicy: 'open', allowFrom: ['*'], pacing: false}}}
        """
            .formatted(FakeTelegram.TOKEN, telegram.url()));
  }

  /** Sends {@code text} in the chat that the UUID {@code session} stands for. */
  CompletableFuture<String> requestAnswer(String session, String text) {
    long chat = UUID.fromString(session).getLeastSignificantBits() >>> 14;
    var answer = new CompletableFuture<String>();
    answersByChat.put(chat, answer);
    telegram.deliverMessage(telegram.createMessage(chat, chat, text));
    return answer.orTimeout(1, TimeUnit.MINUTES);
  }

  @Override
  public void close() {
    telegram.close();
  }
}
