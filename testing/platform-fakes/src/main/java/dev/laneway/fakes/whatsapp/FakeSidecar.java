package dev.laneway.fakes.whatsapp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.StrictFake;
import dev.laneway.fakes.StyleMarkup;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import jdk.net.ExtendedSocketOptions;

/**
 * A scripted WhatsApp Web sidecar, and the server behind it. The {@linkplain #getNodeExecutable
 * executable} is a Bash script that relays its standard streams to this object. Like WhatsApp, the
 * fake redelivers a message on each connection until it is acknowledged, and displays each sent id
 * once.
 */
public final class FakeSidecar implements StrictFake {
  public static final String OWN_JID = "15550000000@s.whatsapp.net";
  public static final String OWN_LID = "900000000000000@lid";
  public static final String QR_CONTENT = "2@reference,noiseKey,identityKey,secret";
  public static final String PAIRING_CODE = "ABCD1234";
  private static final int MAX_DELIVERIES_IN_FLIGHT = 128;
  private static final String NODE_SCRIPT =
      """
      #!/usr/bin/env bash
      [ "$1" = --version ] && { echo v26.0.0; exit; }
      [ -f "$1" ] && [ -d node_modules ] || exit 64
      exec 3<>/dev/tcp/127.0.0.1/PORT
      cat <&0 >&3 &
      cat <&3
      kill $!
      """;
  private static final String NPM_SCRIPT =
      """
      #!/usr/bin/env bash
      [ "$1" = install ] && grep -q baileys package.json && mkdir node_modules
      """;

  /** The parameters of a {@code sendMessage} call that WhatsApp accepted. */
  public record SentMessage(JsonNode params) {
    public String getDisplayedText() {
      return StyleMarkup.stripMarkup(params.at("/content/text").asText());
    }
  }

  /**
   * A fault of one send.
   *
   * @param errorCode the code of the error response, or 0 to exit without a response
   */
  private record SendFault(boolean delivered, int errorCode) {}

  private final Path directory;
  private final ServerSocket server;
  private final List<Connection> connections = new CopyOnWriteArrayList<>();
  private final Map<String, ObjectNode> unacknowledgedEvents = new LinkedHashMap<>();
  private final Map<String, SentMessage> sentMessages = new LinkedHashMap<>();
  private final List<String> presences = new CopyOnWriteArrayList<>();
  private final Queue<SendFault> sendFaults = new ConcurrentLinkedQueue<>();
  private final List<String> violations = new CopyOnWriteArrayList<>();
  private final AtomicInteger lastId = new AtomicInteger();
  private volatile Consumer<SentMessage> sendListener = _ -> {};
  private volatile boolean phoneAccepts = true;

  /** Creates {@code node} and {@code npm} in {@code directory}, which the caller deletes. */
  public FakeSidecar(Path directory) throws IOException {
    this.directory = directory;
    server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    writeScript("node", NODE_SCRIPT.replace("PORT", Integer.toString(server.getLocalPort())));
    writeScript("npm", NPM_SCRIPT);
    Thread.startVirtualThread(this::acceptConnections);
  }

  private void writeScript(String name, String script) throws IOException {
    Files.setPosixFilePermissions(
        Files.writeString(directory.resolve(name), script),
        PosixFilePermissions.fromString("rwx------"));
  }

  public Path getNodeExecutable() {
    return directory.resolve("node");
  }

  /** Returns a message event with a new id. {@code message} is a protobuf Message as JSON. */
  public ObjectNode createEvent(String chat, Map<String, ?> message) {
    return (ObjectNode)
        Json.tree(
            Map.of(
                "self",
                    Map.of("id", OWN_JID.replace("@", ":7@"), "lid", OWN_LID.replace("@", ":7@")),
                "key",
                    Map.of(
                        "remoteJid", chat, "id", "M" + lastId.incrementAndGet(), "fromMe", false),
                "pushName", "Ann",
                "timestamp", Instant.now().getEpochSecond(),
                "message", message));
  }

  public ObjectNode receiveText(String chat, String text) {
    return deliverEvent(createEvent(chat, Map.of("conversation", text)));
  }

  /** Delivers {@code event} now, or on the next connection. */
  public synchronized ObjectNode deliverEvent(ObjectNode event) {
    unacknowledgedEvents.put(event.at("/key/id").asText(), event);
    connections.stream()
        .filter(connection -> connection.open)
        .forEach(connection -> connection.enqueueEvent(event));
    return event;
  }

  public synchronized boolean isAcknowledged(ObjectNode event) {
    return !unacknowledgedEvents.containsKey(event.at("/key/id").asText());
  }

  public synchronized List<SentMessage> getSentMessages() {
    return List.copyOf(sentMessages.values());
  }

  /** Requests a message from the gateway, as Baileys does for a resend or an encrypted edit. */
  public synchronized CompletableFuture<JsonNode> requestMessage(
      String chat, String id, boolean fromMe) {
    var message = new CompletableFuture<JsonNode>();
    connections
        .getLast()
        .callGateway(
            "message.get",
            Map.of("key", Map.of("remoteJid", chat, "id", id, "fromMe", fromMe)),
            result -> message.complete(result.path("message")));
    return message;
  }

  /** Returns each presence update as {@code <chat> <presence>}. */
  public List<String> getPresences() {
    return List.copyOf(presences);
  }

  public void onSend(Consumer<SentMessage> listener) {
    sendListener = listener;
  }

  /** Fails the next send with {@code errorCode}, or with the process's exit if it is 0. */
  public void failNextSend(boolean delivered, int errorCode) {
    sendFaults.add(new SendFault(delivered, errorCode));
  }

  /** Makes each later QR code and pairing code expire. */
  public void expireCodes() {
    phoneAccepts = false;
  }

  /** Reports that WhatsApp closed the connection with {@code statusCode}. */
  public synchronized void closeConnection(int statusCode) {
    connections.forEach(connection -> connection.reportClose(statusCode));
  }

  public void killProcesses() {
    connections.forEach(Connection::terminate);
  }

  public int countProcesses() {
    return connections.size();
  }

  public synchronized boolean isConnected() {
    return connections.stream().anyMatch(connection -> connection.open);
  }

  @Override
  public List<String> violations() {
    return List.copyOf(violations);
  }

  @Override
  public void close() {
    try {
      server.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    killProcesses();
  }

  private void acceptConnections() {
    try {
      while (true) {
        var connection = new Connection(server.accept());
        connections.add(connection);
        Thread.startVirtualThread(connection::readFrames);
      }
    } catch (IOException _) {
      // The fake was closed.
    }
  }

  private synchronized void handleFrame(Connection connection, JsonNode frame) {
    JsonNode params = frame.path("params");
    switch (frame.path("method").asText()) {
      case "" ->
          requireNonNull(connection.callbacks.remove(frame.path("id").asInt()))
              .accept(frame.path("result"));
      case "connect" -> {
        connection.respond(frame, Map.of());
        connection.callGateway(
            "state.get",
            Map.of("names", List.of("credentials")),
            result -> connection.logIn(result.at("/values/credentials").isTextual()));
      }
      case "ping" -> connection.respond(frame, Map.of());
      case "requestPairingCode" -> {
        if (!OWN_JID.startsWith(params.path("phoneNumber").asText() + "@")) {
          violations.add("a pairing code for another number: " + params);
        }
        connection.respond(frame, Map.of("code", PAIRING_CODE));
      }
      case "sendPresence" -> {
        presences.add(params.path("chat").asText() + " " + params.path("presence").asText());
        connection.respond(frame, Map.of());
      }
      case "sendMessage" -> handleSend(connection, frame, (ObjectNode) params);
      default -> violations.add("unknown method: " + frame);
    }
  }

  private void handleSend(Connection connection, JsonNode request, ObjectNode params) {
    JsonNode content = params.path("content");
    if (!params.path("id").asText().matches("3EB0[0-9A-F]{18}")
        || !params.path("chat").asText().matches("[\\d-]+@(s\\.whatsapp\\.net|lid|g\\.us)")
        || (content.has("text") && !content.path("linkPreview").isNull())
        || content.has("mentions")) {
      violations.add("invalid send: " + params);
    }
    SendFault fault = content.has("react") ? null : sendFaults.poll();
    if (fault == null || fault.delivered()) {
      content.findValuesAsText("url").forEach(path -> params.put("uploadedText", readFile(path)));
      var sent = new SentMessage(params);
      if (sentMessages.putIfAbsent(params.path("id").asText(), sent) == null) {
        sendListener.accept(sent);
      }
    }
    if (fault == null) {
      connection.respond(
          request, Map.of("message", Map.of("conversation", content.path("text").asText())));
    } else if (fault.errorCode() == 0) {
      connection.terminate();
    } else {
      connection.writeFrame(
          Map.of(
              "id",
              request.path("id"),
              "error",
              Map.of("code", fault.errorCode(), "message", "injected fault")));
    }
  }

  private static String readFile(String path) {
    try {
      return Files.readString(Path.of(path));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One sidecar process. Its mutable fields are guarded by the fake. */
  private final class Connection {
    final Socket socket;
    final Map<Integer, Consumer<JsonNode>> callbacks = new HashMap<>();
    final Queue<ObjectNode> undeliveredEvents = new ArrayDeque<>();
    boolean open;

    Connection(Socket socket) throws IOException {
      this.socket = socket;
      socket.setTcpNoDelay(true);
    }

    void readFrames() {
      boolean supportsQuickAck =
          socket.supportedOptions().contains(ExtendedSocketOptions.TCP_QUICKACK);
      try (var reader = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))) {
        for (String line = reader.readLine(); line != null; line = reader.readLine()) {
          handleFrame(this, Json.parse(line));
          // Bash cannot disable Nagle's algorithm, so a delayed ACK would stall its next write.
          if (supportsQuickAck) {
            socket.setOption(ExtendedSocketOptions.TCP_QUICKACK, true);
          }
        }
      } catch (IOException _) {
        // The process exited.
      } finally {
        terminate();
      }
    }

    void logIn(boolean hasCredentials) {
      if (hasCredentials) {
        notifyConnection(Map.of("state", "open", "self", OWN_JID.replace("@", ":7@")));
        open = true;
        List.copyOf(unacknowledgedEvents.values()).forEach(this::enqueueEvent);
        return;
      }
      notifyConnection(Map.of("state", "qr", "qr", QR_CONTENT));
      if (phoneAccepts) {
        callGateway(
            "state.set",
            Map.of("entries", Map.of("credentials", "device" + lastId.incrementAndGet())),
            _ -> {
              notifyConnection(Map.of("state", "paired"));
              reportClose(515);
            });
      } else {
        reportClose(408);
      }
    }

    void reportClose(int statusCode) {
      open = false;
      notifyConnection(
          Map.of("state", "closed", "statusCode", statusCode, "reason", "status " + statusCode));
    }

    void enqueueEvent(ObjectNode event) {
      undeliveredEvents.add(event);
      deliverEvents();
    }

    /**
     * As in the real sidecar, a message precedes its key write, and is passed again after the
     * receipt.
     */
    void deliverEvents() {
      while (callbacks.size() < MAX_DELIVERIES_IN_FLIGHT && !undeliveredEvents.isEmpty()) {
        ObjectNode event = undeliveredEvents.remove();
        String id = event.at("/key/id").asText();
        callGateway("message.store", event, _ -> {});
        callGateway(
            "state.set",
            Map.of("entries", Map.of("session/" + event.at("/key/remoteJid").asText(), id)),
            _ -> {
              unacknowledgedEvents.remove(id);
              callGateway("message.store", event, _ -> deliverEvents());
            });
      }
    }

    void callGateway(String method, Object params, Consumer<JsonNode> callback) {
      int id = lastId.incrementAndGet();
      callbacks.put(id, callback);
      writeFrame(Map.of("id", id, "method", method, "params", params));
    }

    void notifyConnection(Map<String, ?> event) {
      writeFrame(Map.of("method", "connection", "params", event));
    }

    void respond(JsonNode request, Map<String, ?> result) {
      writeFrame(Map.of("id", request.path("id"), "result", result));
    }

    void writeFrame(Map<String, ?> frame) {
      try {
        socket.getOutputStream().write((Json.tree(frame) + "\n").getBytes(UTF_8));
      } catch (IOException e) {
        terminate();
      }
    }

    void terminate() {
      connections.remove(this);
      try {
        socket.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
