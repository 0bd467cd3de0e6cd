package dev.laneway.queue;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;

/** Builds a {@link CommandQueue}. The defaults are the same as the gateway's. */
public final class CommandQueueBuilder<P, R> {
  final CommandQueue.Handler<P, R> handler;
  QueueSettings settings = QueueSettings.DEFAULTS;
  QueueOptions options = QueueOptions.DEFAULTS;
  RunSpec runSpec = RunSpec.MAIN;
  Executor executor = Thread::startVirtualThread;
  Consumer<Diagnosis> diagnosisListener = _ -> {};
  Function<? super P, ?> fairnessKey = _ -> "";

  CommandQueueBuilder(CommandQueue.Handler<P, R> handler) {
    this.handler = requireNonNull(handler);
  }

  /** Sets how a message is handled when its session is busy. */
  public CommandQueueBuilder<P, R> mode(Mode mode) {
    settings = settings.withMode(mode);
    return this;
  }

  /** Sets the time without new messages after which pending messages are dispatched. */
  public CommandQueueBuilder<P, R> debounce(Duration debounce) {
    settings = new QueueSettings(settings.mode(), debounce, settings.cap(), settings.drop());
    return this;
  }

  /** Sets the maximum number of pending messages per session, and the policy for overflow. */
  public CommandQueueBuilder<P, R> cap(int cap, DropPolicy drop) {
    settings = new QueueSettings(settings.mode(), settings.debounce(), cap, drop);
    return this;
  }

  /**
   * Sets the maximum number of concurrent runs in the lane {@code name}. The default lane is {@code
   * main}.
   */
  public CommandQueueBuilder<P, R> lane(String name, int maxConcurrent) {
    Map<String, Integer> caps = new HashMap<>(options.laneCaps());
    caps.put(name, maxConcurrent);
    options = new QueueOptions(caps, options.abortGrace(), options.watchdog());
    return this;
  }

  /** Sets the maximum duration of a run, excluding its initial wait for lane permits. */
  public CommandQueueBuilder<P, R> timeout(Duration timeout) {
    runSpec = new RunSpec(runSpec.lanes(), runSpec.steering(), timeout);
    return this;
  }

  /** Sets how long an aborted handler may keep its session before it is released. */
  public CommandQueueBuilder<P, R> abortGrace(Duration grace) {
    options = new QueueOptions(options.laneCaps(), grace, options.watchdog());
    return this;
  }

  /**
   * Reports a run to {@code listener} once it is older than {@code warn}, and aborts it after
   * {@code abort} without progress.
   */
  public CommandQueueBuilder<P, R> watchdog(
      Duration warn, Duration abort, Consumer<Diagnosis> listener) {
    var thresholds = new QueueOptions.Thresholds(warn, abort);
    options = new QueueOptions(options.laneCaps(), options.abortGrace(), thresholds);
    diagnosisListener = listener;
    return this;
  }

  /** Disables the watchdog, so that runs are not aborted for lack of progress. */
  public CommandQueueBuilder<P, R> noWatchdog() {
    options = new QueueOptions(options.laneCaps(), options.abortGrace(), null);
    return this;
  }

  /**
   * Sets the executor for handlers; the default starts virtual threads. It needs one thread per
   * lane permit and one per {@link Turn#call} in progress. The queue never shuts it down.
   */
  public CommandQueueBuilder<P, R> executor(Executor executor) {
    this.executor = requireNonNull(executor);
    return this;
  }

  /**
   * Makes each lane round-robin between the keys of its waiting messages. By default a lane is
   * FIFO.
   */
  public CommandQueueBuilder<P, R> fairnessKey(Function<? super P, ?> keyOfMessage) {
    this.fairnessKey = requireNonNull(keyOfMessage);
    return this;
  }

  public CommandQueue<P, R> build() {
    return new CommandQueue<>(this);
  }
}
