package dev.laneway.queue;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Messages that are passed to the model together. Both lists are ordered oldest first.
 *
 * @param folded the messages that overflowed, whose summary precedes {@code messages}
 */
public record Batch<P>(List<Message<P>> folded, List<Message<P>> messages) {
  public boolean isEmpty() {
    return folded.isEmpty() && messages.isEmpty();
  }

  /** Returns {@code folded} followed by {@code messages}. */
  public List<Message<P>> all() {
    return folded.isEmpty() ? messages : Stream.concat(folded.stream(), messages.stream()).toList();
  }

  static <P> Batch<P> empty() {
    return new Batch<>(List.of(), List.of());
  }

  static <P> Batch<P> copyOf(List<QueueEntry<P>> entries) {
    List<Message<P>> summarized = new ArrayList<>();
    List<Message<P>> messages = new ArrayList<>();
    for (QueueEntry<P> entry : entries) {
      (entry.summarized ? summarized : messages).add(entry.message);
    }
    return new Batch<>(summarized, messages);
  }
}
