package dev.laneway.store.model;

import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Mode;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The queue settings that a {@code /queue} command specifies. A null component is not overridden.
 */
public record QueueOverride(
    @Nullable Mode mode,
    @Nullable Duration debounce,
    @Nullable Integer cap,
    @Nullable DropPolicy drop) {
  public static final QueueOverride NONE = new QueueOverride(null, null, null, null);

  public static QueueOverride of(@Nullable Mode mode) {
    return new QueueOverride(mode, null, null, null);
  }

  /**
   * Returns a copy in which the non-null components of {@code newer} replace those of this
   * override.
   */
  public QueueOverride mergeWith(QueueOverride newer) {
    return new QueueOverride(
        newer.mode == null ? mode : newer.mode,
        newer.debounce == null ? debounce : newer.debounce,
        newer.cap == null ? cap : newer.cap,
        newer.drop == null ? drop : newer.drop);
  }
}
