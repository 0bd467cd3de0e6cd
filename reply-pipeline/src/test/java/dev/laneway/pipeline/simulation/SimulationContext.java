package dev.laneway.pipeline.simulation;

import dev.laneway.plugin.Time;
import dev.laneway.queue.TimerQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state that survives a simulated crash: the clock, the random source, scheduled events and the
 * first invariant violation.
 */
final class SimulationContext implements Time {
  private static final long START_EPOCH_MILLIS =
      Instant.parse("2030-01-01T23:59:50Z").toEpochMilli();

  final SplittableRandom random;
  private final TimerQueue eventQueue = new TimerQueue(this::now);
  private final @Nullable Consumer<String> trace;
  private long now;
  private long wallClockOffset = START_EPOCH_MILLIS;
  private boolean faultsDisabled;
  private @Nullable AssertionError violation;

  /**
   * Creates a context. {@code trace}, if not null, receives a line for each event and does not
   * affect the simulation.
   */
  SimulationContext(long seed, @Nullable Consumer<String> trace) {
    this.random = new SplittableRandom(seed);
    this.trace = trace;
  }

  long now() {
    return now;
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(wallClockOffset + now);
  }

  @Override
  public void sleep(Duration duration) {
    throw new UnsupportedOperationException("blocking calls are not supported in the simulation");
  }

  void jumpWallClock(long millis) {
    trace("the wall clock jumps by", millis);
    wallClockOffset += millis;
  }

  void schedule(long millis, Runnable event) {
    eventQueue.schedule(millis, event);
  }

  /** Returns the time of the next event, or {@code Long.MAX_VALUE} if there is none. */
  long getNextEventTime() {
    return eventQueue.getNextDeadline();
  }

  void runNextEvent() {
    advanceTo(getNextEventTime());
    eventQueue.runNextTask();
  }

  void advanceTo(long time) {
    now = Math.max(now, time);
  }

  boolean nextChance(int percent) {
    return random.nextInt(100) < percent;
  }

  int pickOne(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  <T> T pickOne(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /**
   * Returns true with probability {@code perMille / 1000}, and always false after {@link
   * #disableFaults}.
   */
  boolean shouldInjectFault(int perMille) {
    return !faultsDisabled && random.nextInt(1000) < perMille;
  }

  void disableFaults() {
    trace("the faults stop");
    faultsDisabled = true;
  }

  void trace(Object... parts) {
    if (trace != null) {
      trace.accept("%7d %s".formatted(now, joinParts(parts)));
    }
  }

  /** Records the first violation. It does not throw, because the pipeline might catch the error. */
  void checkInvariant(boolean holds, String invariant, Object... details) {
    if (!holds && violation == null) {
      violation = new AssertionError(invariant + ": " + joinParts(details));
      trace("VIOLATION:", violation.getMessage());
    }
  }

  void throwIfViolated() {
    if (violation != null) {
      throw violation;
    }
  }

  private static String joinParts(Object... parts) {
    return Stream.of(parts).map(String::valueOf).collect(Collectors.joining(" "));
  }
}
