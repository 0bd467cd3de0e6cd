package dev.laneway.slack;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.slack.api.bolt.AppConfig;
import com.slack.api.bolt.socket_mode.request.SocketModeRequest;
import com.slack.api.bolt.socket_mode.request.SocketModeRequestParser;
import com.slack.api.socket_mode.SocketModeClient;
import com.slack.api.socket_mode.impl.SocketModeClientJavaWSImpl;
import com.slack.api.socket_mode.queue.SocketModeMessageQueue;
import com.slack.api.socket_mode.response.AckResponse;
import dev.laneway.plugin.network.NetworkSettings;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import org.java_websocket.exceptions.WebsocketNotConnectedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One Socket Mode connection. Each has its own SDK client, with reconnection off, so that an event
 * is acknowledged on the socket that delivered it and every reconnection starts a backfill.
 */
final class SlackSocket {
  private static final Logger log = LoggerFactory.getLogger(SlackSocket.class);

  private static final Duration VERIFY_RETRY_DELAY = Duration.ofMillis(100);

  /** A connection lifecycle event. */
  sealed interface SocketEvent {
    /** The hello frame was received. */
    record Hello() implements SocketEvent {}

    /** Slack announced that it will close the socket. */
    record Disconnect(String reason) implements SocketEvent {}

    record Closed(String cause) implements SocketEvent {}

    /** The handshake or a ping got no response within its timeout. */
    record TimedOut() implements SocketEvent {}

    /** A ping was answered. */
    record Verified() implements SocketEvent {}
  }

  private record SocketFrame(
      @Nullable String type, @Nullable String reason, @Nullable String envelopeId) {}

  /**
   * Replaces the SDK's polled queue: a frame is handled at once, in order, on the socket's thread.
   */
  private final class FrameDispatcher implements SocketModeMessageQueue {
    @Override
    public void add(String frame) {
      handleFrame(frame);
    }

    @Override
    public @Nullable String poll() {
      return null;
    }
  }

  private final BlockingQueue<SocketEvent> events = new LinkedBlockingQueue<>();
  private final SocketModeRequestParser parser;
  private final SlackEventHandler eventHandler;
  private final Runnable onHello;
  private volatile @Nullable SocketModeClient client;
  private volatile boolean closed;

  /**
   * Creates an unconnected socket.
   *
   * @param onHello runs before the first event is handled
   */
  SlackSocket(AppConfig boltConfig, SlackEventHandler eventHandler, Runnable onHello) {
    this.parser = new SocketModeRequestParser(boltConfig);
    this.eventHandler = eventHandler;
    this.onHello = onHello;
  }

  /** Starts connecting to {@code url}. The result is reported through {@link #getEvents}. */
  void connect(SlackApiClient api, NetworkSettings network, URI url, Duration pongTimeout) {
    SocketModeClientJavaWSImpl created;
    try {
      created =
          network.findProxy(url).isPresent() || !network.certificates().isEmpty()
              ? new OkHttpSocketModeClient(api, url, new FrameDispatcher(), pongTimeout)
              : new SocketModeClientJavaWSImpl(
                  api.getSdk(),
                  api.getToken().value(),
                  url.toString(),
                  /* concurrency= */ 0,
                  new FrameDispatcher(),
                  /* autoReconnectEnabled= */ false,
                  /* sessionMonitorEnabled= */ false,
                  /* sessionMonitorIntervalMillis= */ 0);
    } catch (URISyntaxException e) {
      throw new IllegalStateException("the SDK cannot parse Slack's socket URL", e);
    }
    created.addWebSocketCloseListener((code, reason) ->
        reportEnd(new SocketEvent.Closed(("code " + code + " " + reason).strip())));
    created.addWebSocketErrorListener(error ->
        reportEnd(
            error instanceof InterruptedIOException
                ? new SocketEvent.TimedOut()
                : new SocketEvent.Closed(error.toString())));
    client = created;
    created.connect();
  }

  private void reportEnd(SocketEvent event) {
    closed = true;
    events.add(event);
  }

  BlockingQueue<SocketEvent> getEvents() {
    return events;
  }

  boolean isClosed() {
    return closed;
  }

  /**
   * Pings Slack until it responds or {@code pongTimeout} has elapsed, and reports the result as an
   * event.
   */
  void verifyConnection(Duration pongTimeout) {
    long deadlineNanos = System.nanoTime() + pongTimeout.toNanos();
    // Each call of the SDK waits three seconds.
    while (!requireNonNull(client).verifyConnection()) {
      if (closed) {
        return;
      }
      if (System.nanoTime() - deadlineNanos >= 0) {
        reportEnd(new SocketEvent.TimedOut());
        return;
      }
      LockSupport.parkNanos(VERIFY_RETRY_DELAY.toNanos());
    }
    events.add(new SocketEvent.Verified());
  }

  private void handleFrame(String text) {
    if (closed) {
      // A handshake can complete after close(). Slack redelivers the socket's events elsewhere.
      close();
      return;
    }
    try {
      SocketFrame frame = SlackApiClient.GSON.fromJson(text, SocketFrame.class);
      if (frame.envelopeId() != null) {
        handleEnvelope(frame.envelopeId(), text);
      } else if ("hello".equals(frame.type())) {
        onHello.run();
        events.add(new SocketEvent.Hello());
      } else if ("disconnect".equals(frame.type())) {
        events.add(new SocketEvent.Disconnect(requireNonNullElse(frame.reason(), "unspecified")));
      }
    } catch (RuntimeException e) {
      log.warn("Ignored an unparsable Slack frame", e);
    }
  }

  private void handleEnvelope(String envelopeId, String text) {
    SocketModeRequest request = parser.parse(text);
    eventHandler
        .handleRequest(request == null ? null : request.getBoltRequest())
        .thenRun(() -> {
          try {
            requireNonNull(client).sendSocketModeResponse(new AckResponse(envelopeId));
          } catch (WebsocketNotConnectedException _) {
            log.debug("The socket is closed; Slack will redeliver envelope {}", envelopeId);
          }
        });
  }

  /** Closes the socket without waiting for Slack, which redelivers unacknowledged events. */
  void close() {
    closed = true;
    SocketModeClient current = client;
    try {
      if (current != null) {
        current.close();
      }
    } catch (IOException e) {
      log.debug("Could not close a Slack socket", e);
    }
  }
}
