package dev.laneway.webchat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Maps topics to subscribers. A topic is a session key, or a prefix that is empty or ends with a
 * colon.
 */
final class TopicIndex {
  private final Map<String, Set<Subscriber>> subscribersByTopic = new HashMap<>();

  void add(String topic, Subscriber subscriber) {
    subscribersByTopic.computeIfAbsent(topic, _ -> new HashSet<>()).add(subscriber);
  }

  void remove(String topic, Subscriber subscriber) {
    Set<Subscriber> subscribers = subscribersByTopic.get(topic);
    if (subscribers != null && subscribers.remove(subscriber) && subscribers.isEmpty()) {
      subscribersByTopic.remove(topic);
    }
  }

  /** Returns the subscribers of exactly {@code topic}. */
  List<Subscriber> findExact(String topic) {
    return List.copyOf(subscribersByTopic.getOrDefault(topic, Set.of()));
  }

  /** Returns a new set with the subscribers of {@code key} or of any prefix of it. */
  Set<Subscriber> findMatching(String key) {
    if (subscribersByTopic.isEmpty()) {
      return new HashSet<>();
    }
    Set<Subscriber> matches = new HashSet<>(subscribersByTopic.getOrDefault(key, Set.of()));
    matches.addAll(subscribersByTopic.getOrDefault("", Set.of()));
    for (int colonIndex = key.indexOf(':');
        colonIndex >= 0;
        colonIndex = key.indexOf(':', colonIndex + 1)) {
      matches.addAll(subscribersByTopic.getOrDefault(key.substring(0, colonIndex + 1), Set.of()));
    }
    return matches;
  }
}
