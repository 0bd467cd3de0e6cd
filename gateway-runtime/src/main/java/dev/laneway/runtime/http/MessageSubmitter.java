package dev.laneway.runtime.http;

import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.Pipeline;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.model.AccountId;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores the messages of HTTP clients, and lets requests wait for their outcomes. Thread-safe. */
final class MessageSubmitter implements GatewayComponent {
  private static final Logger log = LoggerFactory.getLogger(MessageSubmitter.class);

  /** The row is read at this interval, because an event from another node can be lost. */
  private static final long POLL_INTERVAL_MILLIS = 1000;

  private record WatchKey(String sessionKey, String messageId) {}

  /** What a waiting request observes. */
  sealed interface Progress {
    record Streamed(SessionEvent.Delta delta) implements Progress {}

    /** Nothing happened for one poll interval. */
    record Idle() implements Progress {}

    record Ended(SessionEvent.MessageEnded event) implements Progress {}
  }

  private final AccountManager accounts;
  private final Conversations conversations;
  private final Store store;
  private final LiveConfig config;
  private final Time time;
  private final Map<AccountId, Inbox> inboxes = new ConcurrentHashMap<>();
  private final Map<WatchKey, Set<Watch>> watches = new ConcurrentHashMap<>();
  private @Nullable Registration subscription;
  private volatile boolean closed;

  MessageSubmitter(
      AccountManager accounts,
      Conversations conversations,
      Store store,
      LiveConfig config,
      Time time) {
    this.accounts = accounts;
    this.conversations = conversations;
    this.store = store;
    this.config = config;
    this.time = time;
  }

  /** Returns once the message is stored, by this call or an earlier one. */
  Receipt submitMessage(Submission submission) throws RequestException, InterruptedException {
    int maxChars = config.get().limits().messageChars();
    if (submission.text().length() > maxChars) {
      throw new RequestException(
          413,
          "the message has %d characters, and limits.messageChars is %d"
              .formatted(submission.text().length(), maxChars));
    }
    Receipt receipt;
    try {
      receipt =
          inboxes
              .computeIfAbsent(submission.account(), accounts::openGatewayInbox)
              .receive(submission.toInboundMessage())
              .get();
    } catch (ExecutionException e) {
      log.warn(
          "The HTTP message {} was not stored: {}",
          submission.runId(),
          String.valueOf(e.getCause()));
      throw new RequestException(503, "the message was not stored; retry the request", e);
    }
    if (receipt instanceof Receipt.TurnedAway(String reason)) {
      throw new RequestException(
          reason.startsWith(Pipeline.BACKLOG_FULL_REASON) ? 429 : 400, reason);
    }
    return receipt;
  }

  /** Like {@link #submitMessage}, and observes the message until the result is closed. */
  Watch submitAndWatch(Submission submission) throws RequestException, InterruptedException {
    ensureSubscribed();
    var watch = new Watch(submission);
    watches.merge(
        watch.key,
        Set.of(watch),
        (first, second) ->
            Stream.concat(first.stream(), second.stream()).collect(Collectors.toSet()));
    try {
      if (submitMessage(submission) instanceof Receipt.Duplicate(MessageStatus status)
          && status.outcome() != null) {
        watch.events.add(new Progress.Ended(new SessionEvent.MessageEnded(status, null)));
      }
      return watch;
    } catch (RequestException | InterruptedException | RuntimeException e) {
      watch.close();
      throw e;
    }
  }

  private synchronized void ensureSubscribed() {
    if (subscription == null) {
      subscription =
          conversations.watch(event -> {
            switch (event) {
              case SessionEvent.Delta delta ->
                  dispatchProgress(event, delta.messageId(), new Progress.Streamed(delta));
              case SessionEvent.MessageEnded ended ->
                  dispatchProgress(event, ended.status().id(), new Progress.Ended(ended));
              default -> {}
            }
          });
    }
  }

  private void dispatchProgress(SessionEvent event, String messageId, Progress progress) {
    watches
        .getOrDefault(new WatchKey(event.sessionKey(), messageId), Set.of())
        .forEach(watch -> watch.events.add(progress));
  }

  /**
   * Waiting requests continue until the store closes, because runs can finish during a shutdown.
   */
  @Override
  public void close() {
    closed = true;
  }

  /** Observes one stored message for one request. */
  final class Watch implements AutoCloseable {
    private final Submission submission;
    private final WatchKey key;
    private final BlockingQueue<Progress> events = new LinkedBlockingQueue<>();

    private Watch(Submission submission) {
      this.submission = submission;
      this.key = new WatchKey(submission.sessionKey(), submission.runId());
    }

    /**
     * Blocks for at most one poll interval. An ended message comes with its answer, if it has one.
     */
    Progress takeProgress() throws RequestException, InterruptedException {
      Progress progress = events.poll(POLL_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
      boolean lacksAnswer = progress instanceof Progress.Ended(var event) && event.answer() == null;
      return progress == null || lacksAnswer ? readProgress() : progress;
    }

    SessionEvent.MessageEnded awaitOutcome() throws RequestException, InterruptedException {
      while (true) {
        if (takeProgress() instanceof Progress.Ended(var event)) {
          return event;
        }
      }
    }

    /**
     * Returns the tokens of every attempt of the ended message, which are those of its chat, or
     * empty if the store is unavailable.
     */
    Optional<TokenUsage> readUsage(MessageStatus status) {
      String chat = submission.toKey().chat();
      LocalDate firstDay = LocalDate.ofInstant(status.receivedAt(), ZoneOffset.UTC);
      LocalDate today = LocalDate.ofInstant(time.instant(), ZoneOffset.UTC);
      try {
        return store.read(tables ->
            Stream.iterate(firstDay, day -> !day.isAfter(today), day -> day.plusDays(1))
                .map(day ->
                    tables.usage().getChatUsage(status.senderId(), status.channel(), chat, day))
                .reduce(TokenUsage::plus));
      } catch (StoreException e) {
        log.warn("Cannot read the usage of the HTTP message {}", submission.runId(), e);
        return Optional.empty();
      }
    }

    private Progress readProgress() throws RequestException {
      try {
        return store.read(tables ->
            tables
                .messages()
                .find(submission.toKey())
                .filter(message -> message.state().outcome() != null)
                .<Progress>map(message ->
                    new Progress.Ended(
                        new SessionEvent.MessageEnded(
                            message.toStatus(), tables.findAnswer(message).orElse(null))))
                .orElseGet(Progress.Idle::new));
      } catch (StoreException e) {
        if (closed) {
          throw new RequestException(503, "the gateway is stopping; the message stays queued", e);
        }
        return new Progress.Idle();
      }
    }

    /** Cancels the message, unless the gateway is stopping, in which case it stays queued. */
    void cancelMessage() {
      if (!closed) {
        var _ =
            conversations.cancel(
                submission.sessionKey(),
                submission.runId(),
                new Requester(
                    submission.account().qualifySenderId(submission.sender().id()), false));
      }
    }

    @Override
    public void close() {
      watches.computeIfPresent(
          key,
          (_, current) -> {
            var remaining = new HashSet<>(current);
            remaining.remove(this);
            return remaining.isEmpty() ? null : remaining;
          });
    }
  }
}
