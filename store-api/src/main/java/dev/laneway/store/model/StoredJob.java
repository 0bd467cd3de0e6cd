package dev.laneway.store.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A job with its scheduling state.
 *
 * @param nextFireAt null while the job is paused
 * @param lastTaskId the task that it last started; 0 if none
 */
public record StoredJob(long id, Job job, @Nullable Instant nextFireAt, long lastTaskId) {
  public StoredJob withNextFireAt(@Nullable Instant nextFireAt) {
    return new StoredJob(id, job, nextFireAt, lastTaskId);
  }

  public StoredJob withLastTaskId(long lastTaskId) {
    return new StoredJob(id, job, nextFireAt, lastTaskId);
  }
}
