package dev.laneway.background.schedule;

import dev.laneway.plugin.text.EnumNames;
import dev.laneway.store.model.Job;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredJob;
import java.time.Instant;

/**
 * A job as listings show it.
 *
 * @param next the next fire time in the job's zone, {@code paused}, or {@code damaged} for a
 *     corrupt row, of which only {@code id} and {@code text} are set
 * @param destination the chat or session that receives its results
 */
public record JobInfo(
    long id,
    String name,
    String schedule,
    String next,
    String mode,
    String destination,
    String createdBy,
    String text) {
  static JobInfo of(StoredJob stored) {
    Job job = stored.job();
    MessageSource source = job.owner().source();
    Instant nextFireAt = stored.nextFireAt();
    return new JobInfo(
        stored.id(),
        job.name(),
        Schedules.describe(job.schedule()),
        nextFireAt == null ? "paused" : Schedules.formatTime(job.schedule(), nextFireAt),
        EnumNames.format(job.mode()),
        job.owner().hasChat()
            ? source.account().qualifySenderId(source.address().chat())
            : job.owner().sessionKey(),
        source.senderId(),
        job.text());
  }

  static JobInfo ofQuarantined(long id, String storedText) {
    return new JobInfo(id, "", "", "damaged", "", "", "", storedText);
  }
}
