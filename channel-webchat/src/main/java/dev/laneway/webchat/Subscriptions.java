package dev.laneway.webchat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;

/**
 * Indexes subscribers by session, so the cost of an event does not depend on the number of other
 * clients.
 *
 * <p>OpenClaw's clients expect the {@code chat} events of every session without subscribing.
 * Writing each event to thousands of idle sockets would delay every turn, so only the most recently
 * active clients have that implicit subscription. The others receive the sessions that their
 * requests referenced, or all sessions after {@code sessions.subscribe}.
 */
final class Subscriptions {
  static final int MAX_IMPLICIT_SUBSCRIBERS = 32;

  /**
   * A client that references more sessions than this is subscribed to all, which bounds its memory.
   */
  static final int MAX_KEYS_PER_SUBSCRIBER = 64;

  private final TopicIndex prefixIndex = new TopicIndex();
  private final TopicIndex referenceIndex = new TopicIndex();
  private final TopicIndex openSessionIndex = new TopicIndex();
  private final TopicIndex sessionListIndex = new TopicIndex();
  private final Map<Subscriber, String> openSessions = new HashMap<>();
  private final Set<Subscriber> connectedSubscribers = new HashSet<>();

  /** The session keys that each {@code chat} event client has referenced, least recent first. */
  private final Map<Subscriber, SequencedSet<String>> referencedKeys = new HashMap<>();

  /** The clients that are implicitly subscribed to all sessions, least recently active first. */
  private final SequencedSet<Subscriber> implicitSubscribers = new LinkedHashSet<>();

  /**
   * Sends a {@code chat} event. A participant is a client whose requests have referenced the
   * session.
   */
  @FunctionalInterface
  interface ChatAction {
    void sendEvent(Subscriber subscriber, boolean isParticipant);
  }

  synchronized void addSubscriber(Subscriber subscriber) {
    connectedSubscribers.add(subscriber);
    if (subscriber.usesSessionEvents) {
      return;
    }
    prefixIndex.add(subscriber.keyPrefix, subscriber);
    referencedKeys.put(subscriber, new LinkedHashSet<>());
    if (subscriber.keyPrefix.isEmpty()) {
      implicitSubscribers.add(subscriber);
      if (implicitSubscribers.size() > MAX_IMPLICIT_SUBSCRIBERS) {
        Subscriber leastRecentlyActive = implicitSubscribers.removeFirst();
        prefixIndex.remove("", leastRecentlyActive);
        leastRecentlyActive.client.emit(
            "sessions.unsubscribed",
            Map.of(
                "reason",
                "the limit of %d implicit subscriptions was exceeded; this client now receives only the sessions that it references, or all after sessions.subscribe"
                    .formatted(MAX_IMPLICIT_SUBSCRIBERS)));
      }
    }
  }

  synchronized void removeSubscriber(Subscriber subscriber) {
    connectedSubscribers.remove(subscriber);
    implicitSubscribers.remove(subscriber);
    Set<String> keys = referencedKeys.remove(subscriber);
    if (keys != null) {
      keys.forEach(key -> referenceIndex.remove(key, subscriber));
    }
    prefixIndex.remove(subscriber.keyPrefix, subscriber);
    sessionListIndex.remove(subscriber.keyPrefix, subscriber);
    closeSession(subscriber);
  }

  /** Subscribes to the session {@code key}, which a request referenced. */
  synchronized void subscribeToKey(Subscriber subscriber, String key) {
    SequencedSet<String> keys = referencedKeys.get(subscriber);
    if (keys == null) {
      return;
    }
    if (implicitSubscribers.contains(subscriber)) {
      implicitSubscribers.addLast(subscriber);
    }
    keys.addLast(key);
    referenceIndex.add(key, subscriber);
    if (keys.size() > MAX_KEYS_PER_SUBSCRIBER) {
      subscribeToAll(subscriber);
      referenceIndex.remove(keys.removeFirst(), subscriber);
    }
  }

  /** Subscribes a {@code chat} event client to every readable session until it disconnects. */
  synchronized void subscribeToAll(Subscriber subscriber) {
    if (referencedKeys.containsKey(subscriber)) {
      implicitSubscribers.remove(subscriber);
      prefixIndex.add(subscriber.keyPrefix, subscriber);
    }
  }

  /**
   * Makes {@code key} the only session whose {@code session} events {@code subscriber} receives.
   */
  synchronized void openSession(Subscriber subscriber, String key) {
    closeSession(subscriber);
    if (subscriber.usesSessionEvents && connectedSubscribers.contains(subscriber)) {
      openSessions.put(subscriber, key);
      openSessionIndex.add(key, subscriber);
    }
  }

  /** Subscribes to one {@code sessions.changed} event, sent when the session list becomes stale. */
  synchronized void subscribeToListChange(Subscriber subscriber) {
    if (subscriber.usesSessionEvents && connectedSubscribers.contains(subscriber)) {
      sessionListIndex.add(subscriber.keyPrefix, subscriber);
    }
  }

  /**
   * Calls {@code action} for each subscriber of the {@code chat} events of {@code key},
   * participants first.
   */
  void forEachChatSubscriber(String key, ChatAction action) {
    List<Subscriber> participants;
    Set<Subscriber> observers;
    synchronized (this) {
      participants = referenceIndex.findExact(key);
      observers = prefixIndex.findMatching(key);
    }
    participants.forEach(participant -> action.sendEvent(participant, true));
    participants.forEach(observers::remove);
    observers.forEach(observer -> action.sendEvent(observer, false));
  }

  synchronized List<Subscriber> findSessionSubscribers(String key) {
    return openSessionIndex.findExact(key);
  }

  /** Removes and returns the subscribers whose session list includes {@code key}. */
  synchronized Set<Subscriber> pollListSubscribers(String key) {
    Set<Subscriber> staleSubscribers = sessionListIndex.findMatching(key);
    staleSubscribers.forEach(
        subscriber -> sessionListIndex.remove(subscriber.keyPrefix, subscriber));
    return staleSubscribers;
  }

  private void closeSession(Subscriber subscriber) {
    String key = openSessions.remove(subscriber);
    if (key != null) {
      openSessionIndex.remove(key, subscriber);
    }
  }
}
