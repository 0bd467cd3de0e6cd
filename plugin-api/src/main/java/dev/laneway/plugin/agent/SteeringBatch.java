package dev.laneway.plugin.agent;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.session.Entry;
import java.util.List;

/**
 * Steering messages that are injected into a run together.
 *
 * @param id unique among all batches
 */
public record SteeringBatch(String id, List<Entry.User> messages) {
  public SteeringBatch {
    requireNonNull(id, "id must not be null");
    messages = List.copyOf(messages);
  }
}
