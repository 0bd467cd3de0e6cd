package dev.laneway.slack;

import com.slack.api.bolt.AppConfig;
import com.slack.api.methods.Methods;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.slack.SlackSocket.SocketEvent;
import dev.laneway.support.ConnectionProblem;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import okhttp3.FormBody;
import org.jspecify.annotations.Nullable;

/** Receives events over Socket Mode. An idle socket stays open while Slack responds to pings. */
final class SocketModeReceiver {
  private static final Duration PING_INTERVAL = Duration.ofSeconds(10);

  private record ConnectionsOpenResponse(String url) {}

  private final SlackApiClient api;
  private final AppConfig boltConfig;
  private final Time time;
  private final Duration pongTimeout;
  private final NetworkSettings network;

  /**
   * Creates a receiver.
   *
   * @param api a client with the app-level token
   * @param pongTimeout the timeout for a pong or the hello frame. It uses the system clock because
   *     it measures network latency
   */
  SocketModeReceiver(
      SlackApiClient api, AppConfig boltConfig, ChannelContext context, Duration pongTimeout) {
    this.api = api;
    this.boltConfig = boltConfig;
    this.time = context.time();
    this.pongTimeout = pongTimeout;
    this.network = context.network();
  }

  /** Requests a socket URL, which expires if it is not used. */
  static URI fetchSocketUrl(SlackApiClient api)
      throws ConnectionProblem, ChannelException, InterruptedException {
    try {
      return URI.create(
          api.callMethod(
                  Methods.APPS_CONNECTIONS_OPEN,
                  new FormBody.Builder(),
                  ConnectionsOpenResponse.class)
              .url());
    } catch (ChannelException e) {
      if (SlackErrors.isInvalidToken(e) || SlackErrors.getErrorCode(e).equals("missing_scope")) {
        throw new ConnectionProblem(
            "Slack rejected the app-level token: " + SlackErrors.getErrorCode(e),
            "Set channels.slack.appToken or SLACK_APP_TOKEN to a token with the scope"
                + " connections:write, from the app's Basic Information page.");
      }
      throw e;
    }
  }

  /** Receives events until the connection fails. */
  void receiveEvents(SlackEventHandler eventHandler, Runnable onHealthy)
      throws ConnectionProblem, ChannelException, InterruptedException {
    SlackSocket socket = openSocket(eventHandler, eventHandler.prepareBackfill());
    try {
      while (true) {
        onHealthy.run();
        monitorSocket(socket, onHealthy);
        // Slack replaces sockets every few hours. Overlapping sockets require no backfill.
        SlackSocket previous = socket;
        Runnable backfill = eventHandler.prepareBackfill();
        socket =
            openSocket(
                eventHandler,
                () -> {
                  if (previous.isClosed()) {
                    backfill.run();
                  }
                });
        previous.close();
      }
    } finally {
      socket.close();
    }
  }

  private SlackSocket openSocket(SlackEventHandler eventHandler, Runnable onHello)
      throws ConnectionProblem, ChannelException, InterruptedException {
    SlackSocket socket = new SlackSocket(boltConfig, eventHandler, onHello);
    boolean helloReceived = false;
    try {
      socket.connect(api, network, fetchSocketUrl(api), pongTimeout);
      SocketEvent firstEvent =
          socket.getEvents().poll(pongTimeout.toMillis(), TimeUnit.MILLISECONDS);
      helloReceived = firstEvent instanceof SocketEvent.Hello;
      if (!helloReceived) {
        throw createConnectionError(firstEvent);
      }
      return socket;
    } finally {
      if (!helloReceived) {
        socket.close();
      }
    }
  }

  /** Reports health while {@code socket} is open, and returns when Slack requests a new socket. */
  private void monitorSocket(SlackSocket socket, Runnable onHealthy)
      throws ConnectionProblem, InterruptedException {
    while (true) {
      SocketEvent event = awaitEvent(socket);
      switch (event) {
        case SocketEvent.Hello _, SocketEvent.Verified _ -> onHealthy.run();
        case SocketEvent.Disconnect(String reason)
            when reason.equals("warning") || reason.equals("refresh_requested") -> {
          return;
        }
        default -> throw createConnectionError(event);
      }
    }
  }

  /** Returns the next socket event, which is the result of a ping after {@code PING_INTERVAL}. */
  private SocketEvent awaitEvent(SlackSocket socket) throws InterruptedException {
    Thread timer =
        Thread.startVirtualThread(() -> {
          try {
            time.sleep(PING_INTERVAL);
            socket.verifyConnection(pongTimeout);
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        });
    try {
      return socket.getEvents().take();
    } finally {
      timer.interrupt();
    }
  }

  private static ConnectionProblem createConnectionError(@Nullable SocketEvent event) {
    return switch (event) {
      case SocketEvent.Disconnect(String reason) ->
          new ConnectionProblem(
              "Slack disconnected the socket: " + reason,
              reason.equals("link_disabled") ? "Turn Socket Mode on in the app's settings." : "");
      case SocketEvent.Closed(String cause) ->
          new ConnectionProblem("the socket to Slack closed: " + cause, "");
      case null, default ->
          new ConnectionProblem("timed out waiting for a hello or pong from Slack", "");
    };
  }
}
