package dev.laneway.background.task;

import java.time.Instant;

/**
 * A task as listings show it.
 *
 * @param state {@code queued}, {@code running} or its outcome
 * @param parent the key of the session that receives its result; empty if none
 */
public record TaskInfo(
    long id,
    String kind,
    String label,
    String state,
    String reason,
    String session,
    String parent,
    Instant createdAt) {}
