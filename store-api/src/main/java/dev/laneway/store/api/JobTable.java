package dev.laneway.store.api;

import dev.laneway.store.model.Job;
import dev.laneway.store.model.StoredJob;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;

/**
 * Cron jobs. Use it only in a write transaction: a query moves each row that it cannot decode to
 * quarantine, and omits it from the result.
 */
public interface JobTable {
  /** Inserts {@code job} with an id that is never reused. */
  StoredJob insert(Job job, Instant nextFireAt);

  /** Stores the next fire time and the last task of {@code job}. */
  void update(StoredJob job);

  /** Deletes a job, including a quarantined one. */
  void delete(long id);

  Optional<StoredJob> find(long id);

  /** Returns all jobs, in ascending order of id. */
  List<StoredJob> listAll();

  /** Returns the jobs that {@code senderId} owns, in ascending order of id. */
  List<StoredJob> listBySender(String senderId);

  /** Returns the ids of the first {@code limit} unpaused jobs, in order of next fire time. */
  List<Long> listNextIds(int limit);

  /** Moves a job whose stored schedule is invalid to quarantine. */
  void quarantine(long id);

  /** Returns the stored text of each quarantined job, in ascending order of id. */
  SequencedMap<Long, String> listQuarantined();
}
