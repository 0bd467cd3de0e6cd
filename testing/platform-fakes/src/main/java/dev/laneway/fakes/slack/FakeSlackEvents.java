package dev.laneway.fakes.slack;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.WebhookTarget;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.java_websocket.WebSocket;
import org.java_websocket.exceptions.WebsocketNotConnectedException;
import org.java_websocket.framing.CloseFrame;
import org.java_websocket.framing.Framedata;
import org.java_websocket.handshake.ClientHandshake;
import org.java_websocket.server.WebSocketServer;
import org.jspecify.annotations.Nullable;

/**
 * Delivers events to the app on its latest socket, or as signed HTTP requests after {@link
 * #setWebhook}. Unacknowledged events are redelivered on each new socket and by {@link
 * #redeliverUnacknowledged}.
 */
public final class FakeSlackEvents {
  /** The delivery state of one event or slash command. */
  public static final class EventDelivery {
    private final String envelopeId = UUID.randomUUID().toString();
    private final CompletableFuture<Void> acknowledged = new CompletableFuture<>();
    private final AtomicInteger attemptCount = new AtomicInteger();
    private final ObjectNode payload;

    private EventDelivery(ObjectNode payload) {
      this.payload = payload;
    }

    public CompletableFuture<Void> getAcknowledgement() {
      return acknowledged;
    }

    private String getEnvelopeType() {
      if (payload.has("command")) {
        return "slash_commands";
      }
      return payload.has("actions") ? "interactive" : "events_api";
    }
  }

  private volatile String socketOrigin = "ws://127.0.0.1";
  private final Map<String, EventDelivery> unacknowledged = new LinkedHashMap<>();
  private final Set<String> tickets = ConcurrentHashMap.newKeySet();
  private final List<WebSocket> sockets = new CopyOnWriteArrayList<>();
  private final AtomicInteger totalSocketCount = new AtomicInteger();
  private final AtomicInteger pingCount = new AtomicInteger();
  private final CompletableFuture<Void> started = new CompletableFuture<>();
  private final SocketModeServer server = new SocketModeServer();
  private final InstantSource clock;
  private final Consumer<String> violationListener;
  private volatile @Nullable WebhookTarget webhook;
  private volatile boolean pongEnabled = true;

  FakeSlackEvents(InstantSource clock, Consumer<String> violationListener) {
    this.clock = clock;
    this.violationListener = violationListener;
    server.start();
    started.join();
  }

  /** Switches from Socket Mode to HTTP delivery to {@code target}. */
  public void setWebhook(WebhookTarget target) {
    webhook = target;
  }

  /** Sends {@code event} with a new event id. Slack may also assign a new id to a duplicate. */
  public EventDelivery sendEvent(JsonNode event) {
    ObjectNode payload =
        Json.createObject()
            .put("type", "event_callback")
            .put("team_id", FakeSlack.TEAM)
            .put("event_id", "Ev" + UUID.randomUUID());
    return deliverPayload(payload.set("event", event));
  }

  /** Redelivers every unacknowledged event. */
  public void redeliverUnacknowledged() {
    List<EventDelivery> pending;
    synchronized (unacknowledged) {
      pending = List.copyOf(unacknowledged.values());
    }
    pending.forEach(this::attemptDelivery);
  }

  public int getOpenSocketCount() {
    return sockets.size();
  }

  /** Returns the number of sockets opened since construction. */
  public int getTotalSocketCount() {
    return totalSocketCount.get();
  }

  /** Closes every socket without a closing handshake. */
  public void abortSockets() {
    sockets.forEach(socket -> socket.closeConnection(CloseFrame.ABNORMAL_CLOSE, "dropped"));
  }

  /** Sends a {@code disconnect} frame on every socket. The app is expected to close the socket. */
  public void sendDisconnect(String reason) {
    sockets.forEach(socket ->
        sendFrame(socket, Json.createObject().put("type", "disconnect").put("reason", reason)));
  }

  public int getPingCount() {
    return pingCount.get();
  }

  public void setPongEnabled(boolean enabled) {
    pongEnabled = enabled;
  }

  /** Returns Slack's signature headers for {@code body} at {@code timestamp}. */
  public static Map<String, String> createSignatureHeaders(String body, Instant timestamp) {
    String seconds = String.valueOf(timestamp.getEpochSecond());
    return Map.of(
        "x-slack-request-timestamp",
        seconds,
        "x-slack-signature",
        "v0=" + WebhookTarget.sign(FakeSlack.SIGNING_SECRET, "v0:" + seconds + ":" + body));
  }

  /** Returns a single-use socket URL. */
  String createSocketUrl() {
    String ticket = "/link/?ticket=" + UUID.randomUUID();
    tickets.add(ticket);
    return socketOrigin + ":" + server.getPort() + ticket;
  }

  /** Sets the scheme and host of later socket URLs, for a client that connects through a proxy. */
  public void setSocketOrigin(String origin) {
    socketOrigin = origin;
  }

  EventDelivery deliverPayload(ObjectNode payload) {
    EventDelivery delivery = new EventDelivery(payload);
    synchronized (unacknowledged) {
      unacknowledged.put(delivery.envelopeId, delivery);
    }
    attemptDelivery(delivery);
    return delivery;
  }

  private void attemptDelivery(EventDelivery delivery) {
    WebhookTarget target = webhook;
    if (target != null) {
      postToWebhook(target, delivery);
      return;
    }
    WebSocket latestSocket = sockets.stream().reduce((_, later) -> later).orElse(null);
    if (latestSocket != null) {
      sendFrame(
          latestSocket,
          Json.createObject()
              .put("type", delivery.getEnvelopeType())
              .put("envelope_id", delivery.envelopeId)
              .put("retry_attempt", delivery.attemptCount.getAndIncrement())
              .set("payload", delivery.payload));
    }
  }

  private void postToWebhook(WebhookTarget target, EventDelivery delivery) {
    String body =
        switch (delivery.getEnvelopeType()) {
          case "slash_commands" -> encodeForm(delivery.payload);
          case "interactive" ->
              encodeForm(Json.createObject().put("payload", delivery.payload.toString()));
          default -> delivery.payload.toString();
        };
    Map<String, String> headers = new HashMap<>(createSignatureHeaders(body, clock.instant()));
    headers.put(
        "content-type",
        body.startsWith("{") ? "application/json" : "application/x-www-form-urlencoded");
    target
        .post(headers, body.getBytes(StandardCharsets.UTF_8))
        .thenAccept(status -> {
          if (status == 200) {
            acknowledgeEnvelope(delivery.envelopeId);
          }
        });
  }

  private static String encodeForm(ObjectNode fields) {
    return fields
        .propertyStream()
        .map(field ->
            field.getKey()
                + "="
                + URLEncoder.encode(field.getValue().asText(), StandardCharsets.UTF_8))
        .collect(joining("&"));
  }

  private void acknowledgeEnvelope(String envelopeId) {
    EventDelivery delivery;
    synchronized (unacknowledged) {
      delivery = unacknowledged.remove(envelopeId);
    }
    if (delivery != null) {
      delivery.acknowledged.complete(null);
    }
  }

  private static void sendFrame(WebSocket socket, JsonNode frame) {
    try {
      socket.send(frame.toString());
    } catch (WebsocketNotConnectedException e) {
      // Unacknowledged events are redelivered on the next socket.
    }
  }

  void close() throws InterruptedException {
    server.stop();
  }

  private final class SocketModeServer extends WebSocketServer {
    SocketModeServer() {
      super(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1);
      setDaemon(true);
      setTcpNoDelay(true);
      setConnectionLostTimeout(0);
    }

    @Override
    public void onStart() {
      started.complete(null);
    }

    @Override
    public void onOpen(WebSocket socket, ClientHandshake handshake) {
      if (!tickets.remove(handshake.getResourceDescriptor())) {
        violationListener.accept("the socket URL is unknown or was already used");
        socket.close(CloseFrame.POLICY_VALIDATION);
        return;
      }
      sendFrame(socket, Json.createObject().put("type", "hello"));
      sockets.add(socket);
      totalSocketCount.incrementAndGet();
      redeliverUnacknowledged();
    }

    @Override
    public void onMessage(WebSocket socket, String text) {
      JsonNode envelopeId = Json.parse(text).path("envelope_id");
      if (envelopeId.isTextual()) {
        acknowledgeEnvelope(envelopeId.asText());
      } else {
        violationListener.accept("frame has no envelope_id: " + text);
      }
    }

    @Override
    public void onWebsocketPing(WebSocket socket, Framedata ping) {
      pingCount.incrementAndGet();
      if (pongEnabled) {
        super.onWebsocketPing(socket, ping);
      }
    }

    @Override
    public void onClose(WebSocket socket, int code, String reason, boolean remote) {
      sockets.remove(socket);
    }

    @Override
    public void onError(@Nullable WebSocket socket, Exception error) {
      started.completeExceptionally(error);
    }
  }
}
