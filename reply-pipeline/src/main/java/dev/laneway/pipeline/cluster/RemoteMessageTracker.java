package dev.laneway.pipeline.cluster;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.limit.LoopCaches;
import dev.laneway.pipeline.session.SessionEventBus;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.store.api.MessageTable;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.StoredMessage;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the unfinished messages that this node's clients know of. After notifications may have
 * been lost, it reads their outcomes from the store, so that each gets exactly one end event.
 */
public final class RemoteMessageTracker {
  private static final int MAX_TRACKED_MESSAGES = 20_000;
  private static final Duration MAX_TRACKING_TIME = Duration.ofDays(7);

  private record Key(String sessionKey, String id) {
    static Key of(MessageStatus status) {
      return new Key(status.sessionKey(), status.id());
    }
  }

  private final SessionEventBus events;
  private final Map<Key, Function<MessageTable, Optional<StoredMessage>>> unfinished;

  /** The messages whose end was read from the store, and whose notification can still arrive. */
  private final Set<Key> replayed;

  /** The messages whose end was published here. Delayed notifications must not track them again. */
  private final Set<Key> endedKeys;

  RemoteMessageTracker(TransactionLoop loop, SessionEventBus events) {
    this.events = events;
    this.unfinished = createBoundedMap(loop);
    this.endedKeys = Collections.newSetFromMap(createBoundedMap(loop));
    this.replayed = Collections.newSetFromMap(createBoundedMap(loop));
  }

  private static <V> Map<Key, V> createBoundedMap(TransactionLoop loop) {
    return LoopCaches.<Key, V>create(loop.timers(), MAX_TRACKED_MESSAGES, MAX_TRACKING_TIME)
        .asMap();
  }

  void trackMessage(AdmittedMessage forwarded) {
    MessageKey message = MessageKey.of(forwarded.source());
    var key = new Key(forwarded.sessionKey(), message.id());
    if (!endedKeys.contains(key)) {
      unfinished.put(key, table -> table.find(message));
    }
  }

  /**
   * Updates the tracked set from any node's event. Deltas, which arrive on other threads, are
   * ignored.
   */
  void onEvent(SessionEvent event) {
    if (event instanceof SessionEvent.MessageChanged(MessageStatus status)) {
      long number = status.number();
      // A retry reopens the message, which then needs another end event.
      replayed.remove(Key.of(status));
      endedKeys.remove(Key.of(status));
      unfinished.put(Key.of(status), table -> table.find(number));
    } else if (event instanceof SessionEvent.MessageEnded ended) {
      unfinished.remove(Key.of(ended.status()));
      endedKeys.add(Key.of(ended.status()));
    }
  }

  /** Publishes another node's event locally, unless its message's end was already published. */
  void publishRemoteEvent(Transaction transaction, SessionEvent event) {
    boolean isObsolete =
        switch (event) {
          case SessionEvent.MessageEnded ended -> replayed.remove(Key.of(ended.status()));
          case SessionEvent.Delta delta ->
              endedKeys.contains(new Key(delta.sessionKey(), delta.messageId()));
          // The change is current only if a retry has reopened the message.
          case SessionEvent.MessageChanged(MessageStatus status) ->
              endedKeys.contains(Key.of(status))
                  && transaction
                      .tables()
                      .messages()
                      .find(status.number())
                      .filter(message -> message.state().outcome() == null)
                      .isEmpty();
          default -> false;
        };
    if (!isObsolete) {
      events.publishLocally(event);
    }
  }

  /** Returns a thread-safe query for the end events of the currently tracked messages. */
  Function<Tables, List<SessionEvent.MessageEnded>> createEndedQuery() {
    var lookups = List.copyOf(unfinished.values());
    return tables ->
        lookups.stream()
            .flatMap(lookup -> lookup.apply(tables.messages()).stream())
            .filter(message -> message.state().outcome() != null)
            .map(message ->
                new SessionEvent.MessageEnded(message.toStatus(), findAnswer(message, tables)))
            .toList();
  }

  private static Entry.@Nullable Assistant findAnswer(StoredMessage message, Tables tables) {
    return message.state().answerMessageNumber() == message.number()
        ? tables.findAnswer(message).orElse(null)
        : null;
  }

  /**
   * Publishes an end event that was read from the store, unless its notification has arrived since.
   */
  void replayEnd(SessionEvent.MessageEnded ended) {
    Key key = Key.of(ended.status());
    if (unfinished.containsKey(key)) {
      replayed.add(key);
      events.publishLocally(ended);
    }
  }
}
