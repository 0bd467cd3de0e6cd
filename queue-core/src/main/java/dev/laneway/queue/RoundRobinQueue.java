package dev.laneway.queue;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SequencedMap;
import java.util.SequencedSet;

/**
 * A queue that is FIFO within each key and round-robin between keys. A new key joins the back of
 * the rotation, so its first element waits for at most one element of each other key.
 */
final class RoundRobinQueue<E> {
  private final SequencedMap<Object, SequencedSet<E>> elementsByKey = new LinkedHashMap<>();
  private int size;

  int size() {
    return size;
  }

  void add(Object key, E element) {
    elementsByKey.computeIfAbsent(key, _ -> new LinkedHashSet<>()).add(element);
    size++;
  }

  /** Removes {@code element} if present. Its key keeps its position while it has other elements. */
  void remove(Object key, E element) {
    SequencedSet<E> elements = elementsByKey.get(key);
    if (elements != null && elements.remove(element)) {
      size--;
      if (elements.isEmpty()) {
        elementsByKey.remove(key);
      }
    }
  }

  /** Returns the next element. The queue must not be empty. */
  E getFirst() {
    return requireNonNull(elementsByKey.firstEntry()).getValue().getFirst();
  }

  /** Removes the next element, and moves its key to the back. The queue must not be empty. */
  E removeFirst() {
    Map.Entry<Object, SequencedSet<E>> first = requireNonNull(elementsByKey.pollFirstEntry());
    E element = first.getValue().removeFirst();
    size--;
    if (!first.getValue().isEmpty()) {
      elementsByKey.putLast(first.getKey(), first.getValue());
    }
    return element;
  }

  /** Returns the elements in the order in which {@link #removeFirst} would return them. */
  List<E> toList() {
    List<E> ordered = new ArrayList<>(size);
    Queue<Iterator<E>> rotation = new ArrayDeque<>();
    elementsByKey.values().forEach(elements -> rotation.add(elements.iterator()));
    while (!rotation.isEmpty()) {
      Iterator<E> elements = rotation.remove();
      ordered.add(elements.next());
      if (elements.hasNext()) {
        rotation.add(elements);
      }
    }
    return ordered;
  }
}
