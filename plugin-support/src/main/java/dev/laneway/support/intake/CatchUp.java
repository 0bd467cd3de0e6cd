package dev.laneway.support.intake;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.ChannelState;
import dev.laneway.plugin.channel.Failure;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores a durable cursor for each stream (a chat or thread), and backfills missed messages after a
 * connection gap. Positions are increasing decimal numbers, such as snowflake ids or Slack's {@code
 * ts}.
 *
 * <p>A cursor advances only past stored messages, and live messages do not advance it between
 * {@link #gap} and the end of the backfill. To preserve order, a live message waits for one
 * backfill attempt. If that fails, live messages proceed while the backfill is retried.
 */
public final class CatchUp implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(CatchUp.class);
  private static final Comparator<String> POSITION_ORDER = Comparator.comparing(BigDecimal::new);
  private static final int MAX_CURSORS = 10_000;
  private static final int EVICTION_BATCH_SIZE = 1_000;
  private static final int MAX_CONCURRENT_FETCHES = 4;

  /** A historical message: its {@code position} and the {@code step} that stores it. */
  public record Item(String position, Step step) {}

  /** The platform's message history API. */
  @FunctionalInterface
  public interface History {
    /**
     * Returns a bounded number of the messages after {@code cursor}, in any order.
     *
     * @throws ChannelException with {@link Failure.Rejected} to delete the cursor of {@code stream}
     */
    List<Item> after(String stream, String cursor) throws ChannelException, InterruptedException;

    /**
     * Blocks until the rate limit allows a background backfill. A backfill that a live message
     * waits for skips this call.
     */
    default void awaitCapacity() throws InterruptedException {}
  }

  /** The state of one stream. Gaps are numbered because a new one can open during a backfill. */
  private static final class Cursor {
    final AtomicReference<String> position;
    final AtomicInteger gapCount = new AtomicInteger();
    final AtomicBoolean backfillRunning = new AtomicBoolean();
    volatile int lastAttemptedGap;
    volatile int lastFilledGap;
    volatile int failureCount;
    volatile Duration retryDelay = Duration.ZERO;

    Cursor(String position) {
      this.position = new AtomicReference<>(position);
    }

    boolean hasOpenGap() {
      return lastFilledGap < gapCount.get();
    }

    String advanceTo(String newPosition) {
      return position.updateAndGet(
          current -> POSITION_ORDER.compare(current, newPosition) < 0 ? newPosition : current);
    }
  }

  private final ChannelState state;
  private final String prefix;
  private final Time time;
  private final History history;
  private final OrderedIntake intake;
  private final Map<String, Cursor> cursors = new ConcurrentHashMap<>();
  private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();
  private final Semaphore fetchPermits = new Semaphore(MAX_CONCURRENT_FETCHES, true);

  /**
   * Loads the stored cursors, blocking the caller. All but the newest 10,000 may be evicted.
   *
   * @param prefix the key prefix of the cursors, which should include the bot's id
   */
  public CatchUp(ChannelState state, String prefix, Time time, History history) {
    this.state = state;
    this.prefix = prefix;
    this.time = time;
    this.history = history;
    this.intake = new OrderedIntake(time);
    state
        .withPrefix(prefix)
        .forEach((key, value) -> cursors.put(key.substring(prefix.length()), new Cursor(value)));
    evictOldestCursors(MAX_CURSORS);
  }

  private synchronized void evictOldestCursors(int threshold) {
    if (cursors.size() > threshold) {
      streams("").stream().skip(MAX_CURSORS).forEach(this::forget);
    }
  }

  /**
   * Returns the streams that have a cursor and start with {@code streamPrefix}, by descending
   * position.
   */
  public List<String> streams(String streamPrefix) {
    var positions = new HashMap<String, BigDecimal>();
    cursors.forEach((stream, cursor) -> {
      if (stream.startsWith(streamPrefix)) {
        positions.put(stream, new BigDecimal(cursor.position.get()));
      }
    });
    return positions.entrySet().stream()
        .sorted(Map.Entry.<String, BigDecimal>comparingByValue().reversed())
        .map(Map.Entry::getKey)
        .toList();
  }

  public Optional<String> cursor(String stream) {
    return Optional.ofNullable(cursors.get(stream)).map(cursor -> cursor.position.get());
  }

  /**
   * Calls {@link #gap(String, String)} with the current cursor. Does nothing if {@code stream} has
   * none.
   */
  public void gap(String stream) {
    cursor(stream).ifPresent(position -> gap(stream, position));
  }

  /**
   * Starts a background backfill of {@code stream}. Call it before submitting any message from a
   * new connection.
   *
   * @param minPosition the start position if the cursor is absent or older
   */
  public void gap(String stream, String minPosition) {
    if (cursor(stream)
        .filter(current -> POSITION_ORDER.compare(current, minPosition) >= 0)
        .isEmpty()) {
      state.put(prefix + stream, minPosition);
    }
    Cursor cursor = cursors.computeIfAbsent(stream, _ -> new Cursor(minPosition));
    cursor.advanceTo(minPosition);
    cursor.gapCount.incrementAndGet();
    if (cursor.backfillRunning.compareAndSet(false, true)) {
      executor.execute(() -> backfillWithRetry(stream, cursor));
    }
  }

  /**
   * Stores a live message and advances the cursor to {@code position}; see {@link
   * OrderedIntake#submit}.
   */
  public CompletableFuture<Boolean> message(String stream, String position, Step inboxTask) {
    evictOldestCursors(MAX_CURSORS + EVICTION_BATCH_SIZE);
    return intake.submit(
        stream,
        () -> {
          Cursor cursor = cursors.computeIfAbsent(stream, _ -> createCursor(stream, position));
          if (cursor.lastAttemptedGap < cursor.gapCount.get()) {
            backfillOnce(stream, cursor);
          }
          return inboxTask.start().thenRun(() -> advanceCursor(stream, position));
        });
  }

  /**
   * Stores an event without a position, such as an edit, in order with the messages of {@code
   * stream}.
   */
  public CompletableFuture<Boolean> event(String stream, Step inboxTask) {
    return intake.submit(stream, inboxTask);
  }

  /** See {@link OrderedIntake#isNearlyFull}. */
  public boolean isNearlyFull() {
    return intake.isNearlyFull();
  }

  /** Deletes the cursor of a {@code stream} that no longer exists. */
  public void forget(String stream) {
    if (cursors.remove(stream) != null) {
      state.remove(prefix + stream);
    }
  }

  /**
   * Stores a cursor just before {@code firstPosition}, so that the first message is backfilled
   * after a crash.
   */
  private Cursor createCursor(String stream, String firstPosition) {
    BigDecimal position = new BigDecimal(firstPosition);
    String previousPosition = position.subtract(position.ulp()).toPlainString();
    state.put(prefix + stream, previousPosition);
    return new Cursor(previousPosition);
  }

  private void advanceCursor(String stream, String position) {
    Cursor cursor = cursors.computeIfAbsent(stream, _ -> new Cursor(position));
    if (!cursor.hasOpenGap()) {
      // Not awaited: if this write is lost, the next backfill only fetches duplicates.
      state.put(prefix + stream, cursor.advanceTo(position));
    }
  }

  private void backfillWithRetry(String stream, Cursor cursor) {
    try {
      do {
        while (cursor.hasOpenGap()) {
          if (cursor.failureCount > 0) {
            time.sleep(cursor.retryDelay);
          }
          submitBackfill(stream, cursor);
        }
        cursor.backfillRunning.set(false);
      } while (cursor.hasOpenGap() && cursor.backfillRunning.compareAndSet(false, true));
    } catch (InterruptedException | ExecutionException | CancellationException e) {
      log.debug("Backfill of stream {} cancelled because the channel closed", stream);
    }
  }

  private void submitBackfill(String stream, Cursor cursor)
      throws InterruptedException, ExecutionException {
    fetchPermits.acquire();
    try {
      history.awaitCapacity();
      Step backfillTask =
          () -> {
            backfillOnce(stream, cursor);
            return Step.NOTHING.start();
          };
      intake.submit(stream, backfillTask).get();
    } finally {
      fetchPermits.release();
    }
  }

  /** Makes one backfill attempt. It must run as an {@link OrderedIntake} task of {@code stream}. */
  private void backfillOnce(String stream, Cursor cursor) throws InterruptedException {
    int gapNumber = cursor.gapCount.get();
    if (cursor.lastFilledGap == gapNumber) {
      return;
    }
    cursor.lastAttemptedGap = gapNumber;
    try {
      var missedItems = new ArrayList<>(history.after(stream, cursor.position.get()));
      missedItems.sort(Comparator.comparing(Item::position, POSITION_ORDER));
      for (Item item : missedItems) {
        intake.runWithRetry(stream, item.step());
        state.put(prefix + stream, cursor.advanceTo(item.position()));
      }
    } catch (ChannelException e) {
      if (!(e.failure() instanceof Failure.Rejected)) {
        log.warn("Backfill of stream {} failed; retrying: {}", stream, e.getMessage());
        int failureCount = cursor.failureCount + 1;
        cursor.retryDelay = OrderedIntake.getRetryDelay(e, failureCount);
        cursor.failureCount = failureCount;
        return;
      }
      log.info(
          "Deleting the cursor of stream {} after a permanent error: {}", stream, e.getMessage());
      forget(stream);
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      log.error("Skipped the backfill of stream {}: cannot parse its history", stream, e);
    }
    cursor.failureCount = 0;
    cursor.lastFilledGap = gapNumber;
  }

  @Override
  public void close() {
    executor.shutdownNow();
    intake.close();
    executor.close();
  }
}
