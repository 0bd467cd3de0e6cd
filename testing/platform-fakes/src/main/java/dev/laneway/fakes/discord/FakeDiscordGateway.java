package dev.laneway.fakes.discord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.java_websocket.WebSocket;
import org.java_websocket.exceptions.WebsocketNotConnectedException;
import org.java_websocket.handshake.ClientHandshake;
import org.java_websocket.server.WebSocketServer;
import org.jspecify.annotations.Nullable;

/**
 * A fake Discord gateway. A session is resumable until it is invalidated or its socket closes with
 * code 1000 or 1001.
 */
public final class FakeDiscordGateway {
  private static final int MESSAGE_CONTENT_INTENT = 1 << 15;
  private static final int EXPECTED_INTENTS = 37377;
  private static final int DISPATCH = 0;
  private static final int HEARTBEAT = 1;
  private static final int IDENTIFY = 2;
  private static final int RESUME = 6;
  private static final int INVALID_SESSION = 9;
  private static final int HELLO = 10;
  private static final int HEARTBEAT_ACK = 11;

  private static final class ResumableSession {
    final List<String> events = new ArrayList<>();
    final int shardId;
    final int shardCount;
    final boolean readsContent;
    @Nullable WebSocket socket;

    ResumableSession(JsonNode identify) {
      shardId = identify.at("/shard/0").asInt(0);
      shardCount = identify.at("/shard/1").asInt(1);
      readsContent = (identify.path("intents").asInt() & MESSAGE_CONTENT_INTENT) != 0;
    }

    /** Shard 0 also receives the events that have no guild. */
    boolean servesGuild(long guildId) {
      return (guildId >> 22) % shardCount == shardId;
    }

    /**
     * Without the intent, a guild message has content only if it mentions the bot or is the bot's.
     */
    JsonNode redactContent(JsonNode data) {
      if (readsContent
          || !data.has("guild_id")
          || !data.has("content")
          || data.path("mentions").findValuesAsText("id").contains(FakeDiscord.BOT)
          || data.at("/author/id").asText().equals(FakeDiscord.BOT)) {
        return data;
      }
      ObjectNode redacted = data.<ObjectNode>deepCopy().put("content", "");
      List.of("attachments", "embeds", "components").forEach(redacted::putArray);
      return redacted;
    }

    void dispatchEvent(String type, JsonNode data) {
      events.add(createFrame(DISPATCH, data).put("t", type).put("s", events.size() + 1).toString());
      if (socket != null) {
        sendFrame(socket, events.getLast());
      }
    }
  }

  private final Object lock;
  private final Supplier<JsonNode> guildSupplier;
  private final Consumer<String> violationListener;
  private final Map<String, ResumableSession> sessions = new HashMap<>();
  private final CompletableFuture<Boolean> started = new CompletableFuture<>();
  private final AtomicInteger identifyCount = new AtomicInteger();
  private final GatewaySocketServer server = new GatewaySocketServer();
  private volatile Duration heartbeatInterval = Duration.ofMillis(41_250);
  private volatile boolean heartbeatAckEnabled = true;
  private volatile int identifyCloseCode;
  private volatile boolean documentedFieldsOnly;

  /**
   * Starts the server. {@code lock} also guards message history, so each message either precedes a
   * session or is among its events.
   */
  FakeDiscordGateway(
      Object lock, Supplier<JsonNode> guildSupplier, Consumer<String> violationListener) {
    this.lock = lock;
    this.guildSupplier = guildSupplier;
    this.violationListener = violationListener;
    server.setTcpNoDelay(true);
    server.setDaemon(true);
    server.setConnectionLostTimeout(0);
    server.start();
    started.join();
  }

  volatile boolean contentIntentEnabled = true;
  volatile int requiredShardCount = 1;

  /** Recommends {@code count} shards, and rejects an Identify with fewer with close code 4011. */
  public void setRequiredShardCount(int count) {
    requiredShardCount = count;
  }

  /** Returns each connected session's shard as {@code id/count}. */
  public List<String> listShards() {
    synchronized (lock) {
      return sessions.values().stream()
          .filter(session -> session.socket != null && session.socket.isOpen())
          .map(session -> session.shardId + "/" + session.shardCount)
          .sorted()
          .toList();
    }
  }

  public URI getUrl() {
    return URI.create("ws://127.0.0.1:" + server.getPort());
  }

  /**
   * Dispatches an event to the sessions of its guild's shard. A disconnected session receives it on
   * resume.
   */
  public void dispatchEvent(String type, JsonNode data) {
    synchronized (lock) {
      sessions.values().stream()
          .filter(session -> session.servesGuild(data.path("guild_id").asLong()))
          .forEach(session -> session.dispatchEvent(type, session.redactContent(data)));
    }
  }

  public int getOpenSocketCount() {
    return server.getConnections().size();
  }

  /** Returns true if any session has an open socket. */
  public boolean hasLiveSession() {
    synchronized (lock) {
      return sessions.values().stream()
          .anyMatch(session -> session.socket != null && session.socket.isOpen());
    }
  }

  public int getIdentifyCount() {
    return identifyCount.get();
  }

  /** Closes every socket with code 4000, which permits resuming. */
  public void closeSockets() {
    server.getConnections().forEach(socket -> socket.close(4000, "Unknown error"));
  }

  /**
   * Invalidates every session and closes its socket. Later messages are available only from history
   * until the next Identify.
   */
  public void invalidateSessions() {
    synchronized (lock) {
      sessions.clear();
    }
    closeSockets();
  }

  /** Rejects each Identify with close code {@code code}; 0 accepts it. */
  public void setIdentifyCloseCode(int code) {
    identifyCloseCode = code;
  }

  /**
   * Omits {@code private_channels} from READY. JDA requires it, but Discord does not document it.
   */
  public void omitUndocumentedFields() {
    documentedFieldsOnly = true;
  }

  public void setHeartbeatInterval(Duration interval) {
    heartbeatInterval = interval;
  }

  public void setHeartbeatAckEnabled(boolean enabled) {
    heartbeatAckEnabled = enabled;
  }

  void close() {
    try {
      server.stop();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void handleIdentify(WebSocket socket, JsonNode data) {
    String id = "session-" + identifyCount.incrementAndGet();
    if (!data.path("token").asText().equals(FakeDiscord.TOKEN)) {
      socket.close(4004, "Authentication failed");
    } else if (identifyCloseCode != 0) {
      socket.close(identifyCloseCode);
    } else if (data.at("/shard/1").asInt(1) < requiredShardCount) {
      socket.close(4011);
    } else if (!contentIntentEnabled
        && (data.path("intents").asInt() & MESSAGE_CONTENT_INTENT) != 0) {
      socket.close(4014);
    } else {
      if ((data.path("intents").asInt() | MESSAGE_CONTENT_INTENT) != EXPECTED_INTENTS) {
        violationListener.accept("unexpected intents in Identify: " + data.path("intents"));
      }
      ObjectNode ready =
          Json.createObject().put("session_id", id).put("resume_gateway_url", getUrl().toString());
      ready.set("user", FakeDiscordState.createUser(FakeDiscord.BOT));
      ready.putObject("application").put("id", FakeDiscord.APPLICATION);
      if (!documentedFieldsOnly) {
        ready.putArray("private_channels");
      }
      ready.set("shard", data.get("shard"));
      var session = new ResumableSession(data);
      boolean servesGuild = session.servesGuild(Long.parseLong(FakeDiscord.GUILD));
      ready.putArray("guilds");
      if (servesGuild) {
        ready
            .withArrayProperty("guilds")
            .addObject()
            .put("id", FakeDiscord.GUILD)
            .put("unavailable", true);
      }
      session.socket = socket;
      synchronized (lock) {
        // Remove disconnected sessions, whose event buffers would otherwise grow without bound.
        sessions
            .values()
            .removeIf(existing -> existing.socket == null || !existing.socket.isOpen());
        sessions.put(id, session);
        session.dispatchEvent("READY", ready);
        if (servesGuild) {
          session.dispatchEvent("GUILD_CREATE", guildSupplier.get());
        }
      }
      socket.setAttachment(id);
    }
  }

  private void handleResume(WebSocket socket, JsonNode data) {
    String id = data.path("session_id").asText();
    synchronized (lock) {
      ResumableSession session = sessions.get(id);
      if (session == null) {
        sendFrame(socket, createFrame(INVALID_SESSION, Json.tree(false)).toString());
        return;
      }
      session.socket = socket;
      session.events.stream()
          .skip(data.path("seq").asInt())
          .forEach(event -> sendFrame(socket, event));
      session.dispatchEvent("RESUMED", Json.createObject());
    }
    socket.setAttachment(id);
  }

  private static ObjectNode createFrame(int opcode, JsonNode data) {
    return Json.createObject().put("op", opcode).set("d", data);
  }

  private static void sendFrame(WebSocket socket, String frame) {
    try {
      socket.send(frame);
    } catch (WebsocketNotConnectedException e) {
      // The frame is dropped, as on a real closed connection.
    }
  }

  private final class GatewaySocketServer extends WebSocketServer {
    GatewaySocketServer() {
      super(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1);
    }

    @Override
    public void onStart() {
      started.complete(true);
    }

    @Override
    public void onOpen(WebSocket socket, ClientHandshake handshake) {
      sendFrame(
          socket,
          createFrame(
                  HELLO,
                  Json.createObject().put("heartbeat_interval", heartbeatInterval.toMillis()))
              .toString());
    }

    @Override
    public void onMessage(WebSocket socket, String text) {
      JsonNode frame = Json.parse(text);
      switch (frame.path("op").asInt()) {
        case HEARTBEAT -> {
          if (heartbeatAckEnabled) {
            sendFrame(socket, Json.createObject().put("op", HEARTBEAT_ACK).toString());
          }
        }
        case IDENTIFY -> handleIdentify(socket, frame.path("d"));
        case RESUME -> handleResume(socket, frame.path("d"));
        default -> violationListener.accept("unexpected gateway opcode " + frame.path("op"));
      }
    }

    @Override
    public void onClose(WebSocket socket, int code, String reason, boolean remote) {
      String id = socket.getAttachment();
      if (id != null && (code == 1000 || code == 1001)) {
        // This thread holds the socket's lock; acquiring the session lock here could deadlock with
        // a dispatch.
        Thread.startVirtualThread(() -> removeSession(id));
      }
    }

    private void removeSession(String id) {
      synchronized (lock) {
        sessions.remove(id);
      }
    }

    @Override
    public void onError(@Nullable WebSocket socket, Exception error) {
      started.completeExceptionally(error);
    }
  }
}
