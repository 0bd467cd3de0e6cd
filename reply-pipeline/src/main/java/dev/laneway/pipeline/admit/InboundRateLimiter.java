package dev.laneway.pipeline.admit;

import com.github.benmanes.caffeine.cache.Cache;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.limit.LoopCaches;
import dev.laneway.queue.Timers;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageSource;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Limits each sender's message rate, and the number of consecutive bot messages in a chat. */
final class InboundRateLimiter {
  private static final Logger log = LoggerFactory.getLogger(InboundRateLimiter.class);
  private static final long MINUTE_MILLIS = 60_000;
  private static final long BOT_RESET_MILLIS = 10 * MINUTE_MILLIS;
  private static final int MAX_TRACKED_KEYS = 20_000;

  private static final class BotMessageCounter {
    int messageCount;
    long lastMessageAt;
    boolean logged;
  }

  private record ChatId(AccountId account, String id) {}

  private final Timers timers;
  private final Cache<String, SenderRate> senderRates;
  private final Cache<ChatId, BotMessageCounter> botCounters;

  InboundRateLimiter(Timers timers) {
    this.timers = timers;
    // After this idle time, an entry of either cache is equivalent to a new one.
    this.senderRates = LoopCaches.create(timers, MAX_TRACKED_KEYS, SenderRate.MAX_BACKLOG);
    this.botCounters =
        LoopCaches.create(timers, MAX_TRACKED_KEYS, Duration.ofMillis(BOT_RESET_MILLIS));
  }

  /**
   * Takes a token from the sender's bucket. Commands use a separate bucket, so that a rate-limited
   * sender can still use {@code /stop}.
   */
  Optional<Rejection> checkMessageRate(
      Transaction transaction, SenderRate.Arrival arrival, boolean isCommand, int perMinute) {
    MessageSource source = arrival.source();
    if (perMinute == 0 || source.role().isOwner() || source.account().isGateway()) {
      return Optional.empty();
    }
    String key = isCommand ? "/" + source.senderId() : source.senderId();
    if (senderRates
        .get(key, _ -> new SenderRate())
        .tryAcquire(transaction, arrival, perMinute, timers.now())) {
      return Optional.empty();
    }
    return Optional.of(
        new Rejection(
            "the sender exceeded the rate limit of " + perMinute + " messages per minute",
            "Raise limits.messagesPerMinute.",
            "You are writing more than %d messages a minute, so some are not being read. Wait a moment, then send them again."
                .formatted(perMinute)));
  }

  /**
   * Counts consecutive bot messages. A user's message or {@link #BOT_RESET_MILLIS} of inactivity
   * resets the count.
   */
  Optional<Rejection> checkBotLoop(
      Transaction transaction, MessageSource source, boolean fromBot, int maxBotMessages) {
    ChatId chat = new ChatId(source.account(), source.address().chat());
    if (!fromBot) {
      botCounters.invalidate(chat);
      return Optional.empty();
    }
    BotMessageCounter counter = botCounters.getIfPresent(chat);
    if (counter == null || timers.now() - counter.lastMessageAt >= BOT_RESET_MILLIS) {
      counter = new BotMessageCounter();
      botCounters.put(chat, counter);
    }
    if (counter.messageCount < maxBotMessages) {
      counter.messageCount++;
      BotMessageCounter incremented = counter;
      transaction.onRollback(_ -> incremented.messageCount--);
      counter.lastMessageAt = timers.now();
      return Optional.empty();
    }
    if (!counter.logged) {
      counter.logged = true;
      log.warn(
          "Account {} rejects bot messages in chat {} after {} consecutive ones"
              + " (limits.botExchanges)",
          chat.account(),
          chat.id(),
          maxBotMessages);
    }
    return Rejection.withoutReply(
        "the chat reached the limit of " + maxBotMessages + " consecutive bot messages",
        "Raise limits.botExchanges.");
  }
}
