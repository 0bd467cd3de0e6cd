package dev.laneway.discord;

import dev.laneway.plugin.channel.Health;
import dev.laneway.support.ConnectionProblem;
import dev.laneway.support.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import net.dv8tion.jda.api.JDA;
import net.dv8tion.jda.api.events.GatewayPingEvent;
import net.dv8tion.jda.api.events.GenericEvent;
import net.dv8tion.jda.api.events.RawGatewayEvent;
import net.dv8tion.jda.api.events.StatusChangeEvent;
import net.dv8tion.jda.api.events.session.ShutdownEvent;
import net.dv8tion.jda.api.hooks.EventListener;
import net.dv8tion.jda.api.requests.CloseCode;
import net.dv8tion.jda.api.utils.SessionControllerAdapter;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the state of one gateway session from JDA's callbacks. As the session controller it defers
 * the first Identify until {@link #connectAndAwaitEnd}, and ends the session on a second one.
 */
final class DiscordSessionListener extends SessionControllerAdapter implements EventListener {
  /** Discord keeps a disconnected session for a few minutes, and rejects a later Resume itself. */
  private static final Duration RESUME_TIMEOUT = Duration.ofMinutes(3);

  private static final Duration READY_TIMEOUT = Duration.ofMinutes(1);

  private final String url;
  private final Health health;
  private final Runnable onHealthy;
  private final CompletableFuture<SessionConnectNode> connectNode = new CompletableFuture<>();
  private final CompletableFuture<DiscordEventHandler> handler = new CompletableFuture<>();
  private final CompletableFuture<Boolean> established = new CompletableFuture<>();
  private final CompletableFuture<Optional<CloseCode>> ended = new CompletableFuture<>();
  private final InstantSource clock;

  /** Null while the socket is connected. */
  private volatile @Nullable Instant disconnectedAt;

  /** The sequence number of the latest event that was delivered or reported as dropped. */
  private final AtomicLong lastSequence = new AtomicLong();

  DiscordSessionListener(String url, Health health, InstantSource clock, Runnable onHealthy) {
    this.clock = clock;
    this.url = url;
    this.health = health;
    this.onHealthy = onHealthy;
  }

  Optional<CloseCode> connectAndAwaitEnd(DiscordEventHandler eventHandler)
      throws ConnectionProblem, InterruptedException, ExecutionException {
    handler.complete(eventHandler);
    try {
      connectNode.get().run(true);
    } catch (IllegalStateException e) {
      throw new ConnectionProblem("cannot connect to Discord's gateway: " + e.getMessage(), "");
    }
    try {
      CompletableFuture.anyOf(established, ended).get(READY_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw new ConnectionProblem(
          "Discord's gateway sent no READY within " + READY_TIMEOUT.toSeconds() + " s", "");
    }
    return ended.get();
  }

  @Override
  public String getGateway() {
    return url;
  }

  @Override
  public void appendSession(SessionConnectNode node) {
    if (!connectNode.complete(node)) {
      ended.complete(Optional.empty());
    }
  }

  @Override
  public void onEvent(GenericEvent event) {
    switch (event) {
      case RawGatewayEvent raw -> dispatchEvent(raw);
      // Discord also acknowledges heartbeats on a socket whose Identify or Resume it will reject.
      case GatewayPingEvent ping when established.isDone() && disconnectedAt == null -> {
        detectDroppedEvents(ping.getJDA().getResponseTotal());
        onHealthy.run();
      }
      // JDA sets this status when READY arrives, even if it then fails to parse the payload.
      case StatusChangeEvent change
          when change.getNewStatus() == JDA.Status.LOADING_SUBSYSTEMS && !established.isDone() -> {
        handler.join().handleSessionStart(change.getJDA().getShardInfo().getShardId());
        reportConnected();
      }
      case StatusChangeEvent change when change.getNewStatus() == JDA.Status.WAITING_TO_RECONNECT ->
          handleResumeAttempt();
      case ShutdownEvent shutdown ->
          ended.complete(
              Optional.ofNullable(shutdown.getCloseCode()).filter(code -> !code.isReconnect()));
      default -> {}
    }
  }

  private void dispatchEvent(RawGatewayEvent raw) {
    long sequence = raw.getPackage().getLong("s", 0);
    // JDA repeats the events that it had deferred until their guild was loaded.
    if (sequence > 0 && sequence <= lastSequence.get() && !raw.getType().equals("RESUMED")) {
      return;
    }
    detectDroppedEvents(sequence - 1);
    lastSequence.accumulateAndGet(sequence, Math::max);
    handler.join().handleEvent(raw.getType(), Json.MAPPER.valueToTree(raw.getPayload().toMap()));
    if (raw.getType().equals("RESUMED")) {
      reportConnected();
    }
  }

  private void reportConnected() {
    disconnectedAt = null;
    established.complete(true);
    onHealthy.run();
  }

  private void detectDroppedEvents(long expectedSequence) {
    if (lastSequence.getAndAccumulate(expectedSequence, Math::max) < expectedSequence) {
      handler.join().handleDroppedEvent();
    }
  }

  void endSession() {
    ended.complete(Optional.empty());
  }

  boolean hasEnded() {
    return ended.isDone();
  }

  void handleResumeAttempt() {
    health.failing("the connection to Discord was lost; resuming", "");
    Instant now = clock.instant();
    Instant since = Objects.requireNonNullElse(disconnectedAt, now);
    disconnectedAt = since;
    if (now.isAfter(since.plus(RESUME_TIMEOUT))) {
      ended.complete(Optional.empty());
    }
  }
}
