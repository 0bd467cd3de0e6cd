package dev.laneway.runtime.http;

import dev.laneway.pipeline.api.SessionControl;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.Conversations.Destination;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.Store;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Posts text to chats, and reports the delivery of posts and answers. */
final class ChatPostService {
  private static final Duration DELIVERY_TIMEOUT = Duration.ofSeconds(10);
  private static final long MAX_POLL_DELAY_MILLIS = 200;

  /** The combined state of a message's outbox rows. */
  enum DeliveryState {
    /** There was nothing to send. */
    NONE,
    SENT,
    PENDING,
    UNDELIVERABLE
  }

  /** The state of a delivery, and the platform's latest error; empty if none. */
  record Delivery(DeliveryState state, String error) {}

  private final Conversations conversations;
  private final SessionControl sessions;
  private final LiveConfig config;
  private final Store store;
  private final Time time;

  ChatPostService(
      Conversations conversations,
      SessionControl sessions,
      LiveConfig config,
      Store store,
      Time time) {
    this.sessions = sessions;
    this.config = config;
    this.conversations = conversations;
    this.store = store;
    this.time = time;
  }

  /** Parses a chat, and checks that its account can send. */
  Destination resolveDestination(
      @Nullable String channel,
      @Nullable String accountId,
      @Nullable String to,
      @Nullable String threadId)
      throws RequestException {
    Destination destination;
    try {
      destination = Destination.parse(channel, accountId, to, threadId);
    } catch (IllegalArgumentException e) {
      throw new RequestException(400, String.valueOf(e.getMessage()), e);
    }
    if (!conversations.canSend(destination)) {
      throw new RequestException(
          400,
          "no account %s/%s can send to a chat"
              .formatted(destination.channel(), destination.account()));
    }
    return destination;
  }

  /**
   * Returns the private chat in which an owner last wrote. Other senders are ignored, because
   * anyone with access could otherwise attract an answer by writing last.
   *
   * @param to replaces that chat, on the same account, unless it is blank
   */
  Destination resolveLastDestination(String to, String threadId) throws RequestException {
    MessageSource source =
        store.read(tables -> sessions.listOwnerMessages(tables, config.get().commands())).stream()
            .filter(message -> conversations.canSend(toDestination(message.source())))
            .max(Comparator.comparingLong(StoredMessage::number))
            .orElseThrow(() ->
                new RequestException(
                    400,
                    "channel \"last\" is the private chat in which an owner"
                        + " (commands.ownerAllowFrom) last wrote, and there is none; set channel"
                        + " and to"))
            .source();
    return to.isBlank()
        ? toDestination(source)
        : resolveDestination(source.account().channel(), source.account().name(), to, threadId);
  }

  private static Destination toDestination(MessageSource source) {
    return new Destination(
        source.account().channel(),
        source.account().name(),
        source.address().chat(),
        source.address().thread());
  }

  Submission createPost(Sender sender, String text, Destination destination, String idempotencyKey)
      throws RequestException {
    if (text.isBlank()) {
      throw new RequestException(400, "the text must not be blank");
    }
    return new Submission(
        AccountId.POSTS,
        RunIds.createRunId(idempotencyKey, sender.id(), text, destination),
        conversations.canonicalKey("posts"),
        sender,
        text,
        List.of(),
        destination);
  }

  /**
   * Waits up to {@link #DELIVERY_TIMEOUT} for the rows of the ended message {@code messageNumber}.
   */
  Delivery awaitDelivery(long messageNumber) throws InterruptedException {
    Instant deadline = time.steady().instant().plus(DELIVERY_TIMEOUT);
    for (long delayMillis = 1; ; delayMillis = Math.min(2 * delayMillis, MAX_POLL_DELAY_MILLIS)) {
      Delivery delivery =
          summarizeRows(store.read(tables -> tables.outbox().listForMessage(messageNumber)));
      if (delivery.state() != DeliveryState.PENDING || time.steady().instant().isAfter(deadline)) {
        return delivery;
      }
      time.sleep(Duration.ofMillis(delayMillis));
    }
  }

  private static Delivery summarizeRows(List<OutboxRow> rows) {
    return rows.stream()
        .map(OutboxRow::status)
        .filter(status -> status.state() != OutboxRow.State.SENT)
        .findFirst()
        .map(status ->
            new Delivery(
                status.state().isUnsent() ? DeliveryState.PENDING : DeliveryState.UNDELIVERABLE,
                status.lastError()))
        .orElse(new Delivery(rows.isEmpty() ? DeliveryState.NONE : DeliveryState.SENT, ""));
  }
}
