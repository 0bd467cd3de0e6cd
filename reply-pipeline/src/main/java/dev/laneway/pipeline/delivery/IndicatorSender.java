package dev.laneway.pipeline.delivery;

import dev.laneway.plugin.Registration;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.store.model.MessageSource;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Sends one chat's typing indicators and reactions. They are best-effort: none is stored, and
 * failed calls are not retried.
 */
final class IndicatorSender {
  /** Avoids the typing call for a reply that is ready within this delay. */
  private static final long TYPING_DELAY_MILLIS = 100;

  private static final long MIN_RENEWAL_MILLIS = 1000;

  /** The oldest pending reaction is dropped when this limit is reached. */
  private static final int MAX_PENDING_REACTIONS = 20;

  private record PendingReaction(MessageSource source, Outlet.Reaction reaction) {}

  /** The typing indicator at one address. {@code source} is the message that started it. */
  private static final class TypingIndicator {
    final MessageSource source;
    int referenceCount;
    long dueAt;
    boolean shown;

    TypingIndicator(MessageSource source, long dueAt) {
      this.source = source;
      this.dueAt = dueAt;
    }
  }

  private final DeadlineTimer timer;
  private final ChatRateLimiter rateLimiter;
  private final ChatCallExecutor calls;
  private final Runnable wakeUp;
  private final Map<Address, TypingIndicator> typingByAddress = new LinkedHashMap<>();
  private final Deque<MessageSource> pendingStops = new ArrayDeque<>();
  private final Deque<PendingReaction> reactions = new ArrayDeque<>();
  private boolean busy;

  IndicatorSender(
      DeadlineTimer timer, ChatRateLimiter rateLimiter, ChatCallExecutor calls, Runnable wakeUp) {
    this.timer = timer;
    this.rateLimiter = rateLimiter;
    this.calls = calls;
    this.wakeUp = wakeUp;
  }

  boolean isBusy() {
    return busy;
  }

  boolean isEmpty() {
    return !busy && typingByAddress.isEmpty() && pendingStops.isEmpty() && reactions.isEmpty();
  }

  Registration startTyping(MessageSource source) {
    TypingIndicator indicator =
        typingByAddress.computeIfAbsent(
            source.address(), _ -> new TypingIndicator(source, timer.now() + TYPING_DELAY_MILLIS));
    indicator.referenceCount++;
    wakeUp.run();
    AtomicBoolean closed = new AtomicBoolean();
    return () -> {
      if (!closed.getAndSet(true) && --indicator.referenceCount == 0) {
        typingByAddress.remove(source.address());
        if (indicator.shown) {
          pendingStops.add(indicator.source);
        }
        wakeUp.run();
      }
    };
  }

  /** Schedules a renewal, because sending a message clears the platform's indicator. */
  void renewTyping(Address address) {
    TypingIndicator indicator = typingByAddress.get(address);
    if (indicator != null) {
      indicator.dueAt = timer.now() + TYPING_DELAY_MILLIS;
    }
  }

  void enqueueReaction(MessageSource source, Outlet.Reaction reaction) {
    reactions.removeIf(older -> older.source().id().equals(source.id()));
    if (reactions.size() == MAX_PENDING_REACTIONS) {
      reactions.removeFirst();
    }
    reactions.add(new PendingReaction(source, reaction));
    wakeUp.run();
  }

  /** Drops pending calls of a disconnected account, which would be stale after a reconnect. */
  void clearPending() {
    reactions.clear();
    pendingStops.clear();
  }

  /**
   * Stops a typing indicator or sends a reaction. Both precede previews, because they are
   * misleading when late.
   */
  void sendNextStopOrReaction(ConfiguredOutlet outlet) {
    if (!pendingStops.isEmpty() && !rateLimiter.isPaused()) {
      // Takes no token, because most platforms need no request to stop typing.
      MessageSource source = pendingStops.removeFirst();
      startCall(
          () -> outlet.delegate().stopTyping(source.address(), source.id()),
          () -> pendingStops.addFirst(source));
    } else if (!reactions.isEmpty() && rateLimiter.tryAcquireLowPriority(outlet)) {
      PendingReaction pending = reactions.removeFirst();
      MessageSource source = pending.source();
      startCall(
          () -> outlet.delegate().react(source.address(), source.id(), pending.reaction()),
          () -> {});
    }
  }

  void sendNextTyping(ConfiguredOutlet outlet) {
    TypingIndicator next =
        typingByAddress.values().stream()
            .min(Comparator.comparingLong(indicator -> indicator.dueAt))
            .orElse(null);
    if (next != null
        && timer.checkDeadline(next.dueAt)
        && rateLimiter.tryAcquireLowPriority(outlet)) {
      long interval = outlet.capabilities().typingInterval().toMillis();
      next.dueAt = timer.now() + Math.max(interval, MIN_RENEWAL_MILLIS);
      next.shown = true;
      startCall(() -> outlet.delegate().typing(next.source.address(), next.source.id()), () -> {});
    }
  }

  @FunctionalInterface
  private interface IndicatorCall {
    void send() throws ChannelException, InterruptedException;
  }

  private void startCall(IndicatorCall indicatorCall, Runnable onRateLimited) {
    busy = true;
    calls.executeCall(
        () -> {
          indicatorCall.send();
          return "";
        },
        (_, result) -> {
          busy = false;
          if (result instanceof PlatformCallExecutor.Result.Failed(Failure.RateLimited _, _)) {
            onRateLimited.run();
          }
          wakeUp.run();
        });
  }
}
