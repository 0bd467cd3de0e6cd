package dev.laneway.store.model;

import dev.laneway.plugin.session.Outcome;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A background task.
 *
 * @param messageId the source id of its prompt message
 * @param result null until the task ends
 */
public record StoredTask(
    long id, TaskSpec spec, String messageId, Instant createdAt, @Nullable Result result) {
  /** The outcome of a task's prompt message. */
  public record Result(Outcome outcome, String reason) {}

  public TaskOwner getOwner() {
    return spec.owner();
  }
}
