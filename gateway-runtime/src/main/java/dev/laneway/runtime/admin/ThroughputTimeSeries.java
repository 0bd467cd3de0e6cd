package dev.laneway.runtime.admin;

import dev.laneway.pipeline.api.PipelineListener;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.session.Entry;
import dev.laneway.runtime.why.MessageRecord;
import dev.laneway.runtime.why.Severity;
import dev.laneway.store.model.StoredMessage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Throughput and lane wait times of the last ten minutes. Confined to the writer thread. */
final class ThroughputTimeSeries implements PipelineListener {
  private static final long BUCKET_MILLIS = 10_000;
  private static final int BUCKET_COUNT = 60;

  record Bucket(long at, int ended, int failed, int started, long meanWaitMs, long maxWaitMs) {}

  record Chart(long stepMs, List<Bucket> buckets) {}

  private static final class Counts {
    final long bucketNumber;
    int ended;
    int failed;
    int started;
    long totalWaitMillis;
    long maxWaitMillis;

    Counts(long bucketNumber) {
      this.bucketNumber = bucketNumber;
    }
  }

  private final Counts[] ringBuffer =
      Stream.generate(() -> new Counts(-1)).limit(BUCKET_COUNT).toArray(Counts[]::new);

  @Override
  public void onMessageEnded(
      Transaction transaction, StoredMessage message, Entry.@Nullable Assistant answer) {
    transaction.afterCommit(() -> {
      Counts counts = getCounts(toBucketNumber(transaction.now()));
      counts.ended++;
      counts.failed += new MessageRecord.Admitted(message).severity() == Severity.BAD ? 1 : 0;
    });
  }

  @Override
  public void onRunStarted(Transaction transaction, String lane, long waitedMillis) {
    transaction.afterCommit(() -> {
      Counts counts = getCounts(toBucketNumber(transaction.now()));
      counts.started++;
      counts.totalWaitMillis += waitedMillis;
      counts.maxWaitMillis = Math.max(counts.maxWaitMillis, waitedMillis);
    });
  }

  Chart toChart(Instant now) {
    List<Bucket> buckets = new ArrayList<>(BUCKET_COUNT);
    for (long bucketNumber = toBucketNumber(now) - BUCKET_COUNT + 1;
        bucketNumber <= toBucketNumber(now);
        bucketNumber++) {
      Counts counts = getCounts(bucketNumber);
      buckets.add(
          new Bucket(
              bucketNumber * BUCKET_MILLIS,
              counts.ended,
              counts.failed,
              counts.started,
              counts.totalWaitMillis / Math.max(1, counts.started),
              counts.maxWaitMillis));
    }
    return new Chart(BUCKET_MILLIS, buckets);
  }

  private static long toBucketNumber(Instant instant) {
    return instant.toEpochMilli() / BUCKET_MILLIS;
  }

  private Counts getCounts(long bucketNumber) {
    int index = Math.floorMod(bucketNumber, BUCKET_COUNT);
    if (ringBuffer[index].bucketNumber != bucketNumber) {
      ringBuffer[index] = new Counts(bucketNumber);
    }
    return ringBuffer[index];
  }
}
