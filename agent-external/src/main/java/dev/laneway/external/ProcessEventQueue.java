package dev.laneway.external;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The events of one agent process, consumed by its current run. Thread-safe. Between runs all
 * events except the process's exit are discarded, including replayed history.
 */
final class ProcessEventQueue {
  private static final int MAX_QUEUED_EVENTS = 100_000;

  private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
  private volatile boolean listening;

  sealed interface Event {
    record Message(JsonNode json) implements Event {}

    record Exited(String reason) implements Event {}

    record SteersPending() implements Event {}

    /** A periodic timer event, for checking {@code silenceTimeout}. */
    record Tick() implements Event {}
  }

  void startListening() {
    listening = true;
    discardEventsExceptExit();
  }

  void stopListening() {
    listening = false;
    discardEventsExceptExit();
  }

  /** Adds {@code event}. An overflow replaces the queued events with {@link Event.Exited}. */
  void enqueueEvent(Event event) {
    if (event instanceof Event.Exited) {
      events.add(event);
    } else if (listening) {
      events.add(event);
      if (events.size() > MAX_QUEUED_EVENTS) {
        stopListening();
        events.add(
            new Event.Exited("the agent process exceeded " + MAX_QUEUED_EVENTS + " queued events"));
      }
    }
  }

  Event takeEvent() throws InterruptedException {
    return events.take();
  }

  @Nullable Event pollEvent(Duration timeout) throws InterruptedException {
    return events.poll(timeout.toNanos(), TimeUnit.NANOSECONDS);
  }

  private void discardEventsExceptExit() {
    events.removeIf(event -> !(event instanceof Event.Exited));
  }
}
