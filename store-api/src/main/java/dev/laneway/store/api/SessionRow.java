package dev.laneway.store.api;

import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.store.model.QueueOverride;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The stored state of a session, excluding its messages and history.
 *
 * @param epoch incremented whenever the session's unfinished messages are recovered; a write under
 *     an older epoch fails
 * @param lastPosition the position of the newest history entry; 0 if there is none
 * @param contextFrom the first position that is not covered by a reset or compaction
 * @param model the model selected with {@code /model}; empty for the default
 * @param reasoningEffort the effort selected with {@code /think}; null for the default
 * @param runtimeState the agent runtime's opaque state; empty if none
 */
public record SessionRow(
    String key,
    String title,
    Instant updatedAt,
    long epoch,
    long lastPosition,
    long contextFrom,
    QueueOverride override,
    String model,
    @Nullable ReasoningEffort reasoningEffort,
    String runtimeState,
    TokenUsage usage) {

  public static SessionRow empty(String key) {
    return new SessionRow(
        key, "", Instant.EPOCH, 1, 0, 1, QueueOverride.NONE, "", null, "", TokenUsage.NONE);
  }

  public SessionRow withTitle(String title) {
    return with(row -> row.title = title);
  }

  public SessionRow withUpdatedAt(Instant updatedAt) {
    return with(row -> row.updatedAt = updatedAt);
  }

  public SessionRow withNextEpoch() {
    return with(row -> row.epoch++);
  }

  public SessionRow withLastPosition(long lastPosition) {
    return with(row -> row.lastPosition = lastPosition);
  }

  public SessionRow withContextFrom(long contextFrom) {
    return with(row -> row.contextFrom = contextFrom);
  }

  public SessionRow withOverride(QueueOverride override) {
    return with(row -> row.override = override);
  }

  public SessionRow withModel(String model) {
    return with(row -> row.model = model);
  }

  public SessionRow withReasoningEffort(@Nullable ReasoningEffort reasoningEffort) {
    return with(row -> row.reasoningEffort = reasoningEffort);
  }

  public SessionRow withRuntimeState(String runtimeState) {
    return with(row -> row.runtimeState = runtimeState);
  }

  public SessionRow addUsage(TokenUsage additionalUsage) {
    return with(row -> row.usage = usage.plus(additionalUsage));
  }

  private SessionRow with(Consumer<Builder> change) {
    Builder builder = new Builder();
    change.accept(builder);
    return new SessionRow(
        key,
        builder.title,
        builder.updatedAt,
        builder.epoch,
        builder.lastPosition,
        builder.contextFrom,
        builder.override,
        builder.model,
        builder.reasoningEffort,
        builder.runtimeState,
        builder.usage);
  }

  /** A mutable copy of the row's fields. */
  private final class Builder {
    String title = title();
    Instant updatedAt = updatedAt();
    long epoch = epoch();
    long lastPosition = lastPosition();
    long contextFrom = contextFrom();
    QueueOverride override = override();
    String model = model();
    @Nullable ReasoningEffort reasoningEffort = reasoningEffort();
    String runtimeState = runtimeState();
    TokenUsage usage = usage();
  }
}
