package dev.laneway.fakes.imessage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.StrictFake;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Fakes the macOS Messages database behind {@code imsg rpc}. The {@linkplain #getExecutable
 * executable} is a Bash script that relays stdin and stdout to this object, so the rows outlive the
 * child process.
 */
public final class FakeImsg implements StrictFake {
  public static final String OWN_HANDLE = "bot@example.com";

  private static final int INVALID_PARAMS = -32602;
  private static final int MAX_TEXT_LENGTH = 4000;
  private static final String SCRIPT =
      """
      #!/usr/bin/env bash
      [ "$1" = rpc ] || exit 64
      if [ -e "$0.locked" ]; then echo 'authorization denied (code: 23)' >&2; exit 1; fi
      exec 3<>/dev/tcp/127.0.0.1/PORT
      cat <&0 >&3 &
      cat <&3
      kill $!
      """;
  private static final Map<String, Set<String>> PARAMETERS_BY_METHOD =
      Map.of(
          "chats.list", Set.of("limit"),
          "messages.history", Set.of("chat_id", "limit", "attachments"),
          "watch.subscribe", Set.of("since_rowid", "attachments"),
          "send", Set.of("chat_id", "to", "text", "file"));

  /**
   * A message that the bot sent.
   *
   * @param to the chat id or the recipient's handle
   */
  public record SentMessage(String guid, String to, String text, FakeRequest.@Nullable Part file) {}

  /** A fault to inject into a send. */
  public enum Fault {
    /** AppleScript fails, and nothing is sent. */
    SCRIPT_ERROR,
    /** The chat does not exist. */
    UNKNOWN_CHAT,
    /** The message is sent, and the process exits before it responds. */
    LOST_RESPONSE,
    /** The process exits before it sends the message. */
    CRASH,
    /** The message is sent, but imsg cannot verify it and responds with -32001. */
    UNVERIFIED,
    /** The transport did not dispatch the send, and the error has {@code retry_safe}. */
    NOT_STARTED,
    /** The request queue is full: -32000. */
    BUSY,
    /** The database is unavailable: -32002. */
    DATABASE_UNAVAILABLE,
    /** The process rejects this send and every later one with -32004. */
    BLOCKED
  }

  private final class ChildProcess {
    final Socket socket;
    boolean sendsBlocked;
    boolean subscribed;
    boolean withAttachments;

    ChildProcess(Socket socket) {
      this.socket = socket;
    }

    void writeMessage(ObjectNode message) {
      try {
        socket
            .getOutputStream()
            .write((message.put("jsonrpc", "2.0") + "\n").getBytes(StandardCharsets.UTF_8));
      } catch (IOException e) {
        terminate();
      }
    }

    void publishRow(ObjectNode row) {
      ObjectNode visibleRow = row.deepCopy();
      if (!withAttachments) {
        visibleRow.putArray("attachments");
      }
      sendNotification("message", Map.of("subscription", 1, "message", visibleRow));
    }

    void sendNotification(String method, Map<String, ?> params) {
      if (subscribed) {
        writeMessage(Json.createObject().put("method", method).set("params", Json.tree(params)));
      }
    }

    void terminate() {
      processes.remove(this);
      try {
        socket.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private final InstantSource clock;
  private final Path directory;
  private final ServerSocket server;
  private final List<ChildProcess> processes = new CopyOnWriteArrayList<>();
  private final List<ObjectNode> rows = new ArrayList<>();
  private final Queue<SentMessage> sentMessages = new ConcurrentLinkedQueue<>();
  private final Queue<Fault> faults = new ConcurrentLinkedQueue<>();
  private final List<String> violations = new CopyOnWriteArrayList<>();
  private volatile Consumer<SentMessage> sendListener = _ -> {};

  /**
   * Creates the executable and the attachments directory in {@code directory}, which the caller
   * deletes.
   */
  public FakeImsg(Path directory) throws IOException {
    this(directory, InstantSource.system());
  }

  /** Creates a fake whose rows take their {@code created_at} from {@code clock}. */
  public FakeImsg(Path directory, InstantSource clock) throws IOException {
    this.clock = clock;
    this.directory = directory;
    server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    Files.createDirectories(getAttachmentsDirectory());
    Files.writeString(
        getExecutable(), SCRIPT.replace("PORT", Integer.toString(server.getLocalPort())));
    Files.setPosixFilePermissions(getExecutable(), PosixFilePermissions.fromString("rwx------"));
    Thread.startVirtualThread(this::acceptConnections);
  }

  public Path getExecutable() {
    return directory.resolve("imsg");
  }

  public Path getAttachmentsDirectory() {
    return directory.resolve("Attachments");
  }

  /** Adds a received message, and returns its row. */
  public ObjectNode receiveMessage(long chat, String sender, String text) {
    return receiveMessage(chat, sender, text, _ -> {});
  }

  /** Adds a received message after {@code customizer} has modified its row. */
  public synchronized ObjectNode receiveMessage(
      long chat, String sender, String text, Consumer<ObjectNode> customizer) {
    ObjectNode row =
        Json.createObject()
            .put("id", rows.size() + 1)
            .put("guid", UUID.randomUUID().toString())
            .put("chat_id", chat)
            .put("sender", sender)
            .put("destination_caller_id", OWN_HANDLE)
            .put("text", text)
            .put("created_at", clock.instant().truncatedTo(ChronoUnit.MILLIS).toString())
            .put("is_from_me", false)
            .put("is_group", false);
    row.putArray("attachments");
    customizer.accept(row);
    rows.add(row);
    publishRow(row);
    return row;
  }

  public ObjectNode receiveAttachment(
      long chat, String sender, String name, String mediaType, byte[] bytes) throws IOException {
    Path file = Files.write(getAttachmentsDirectory().resolve(UUID.randomUUID().toString()), bytes);
    return receiveMessage(
        chat,
        sender,
        "\uFFFC",
        row ->
            row.withArray("attachments")
                .addObject()
                .put("transfer_name", name)
                .put("mime_type", mediaType)
                .put("total_bytes", bytes.length)
                .put("original_path", file.toString()));
  }

  public synchronized void publishRow(ObjectNode row) {
    processes.forEach(process -> process.publishRow(row));
  }

  /** Ends each subscription with a notification, {@code error} or {@code watch.overflow}. */
  public synchronized void endSubscriptions(String method) {
    for (ChildProcess process : processes) {
      process.sendNotification(
          method, Map.of("subscription", 1, "error", Map.of("message", "database is locked")));
      process.subscribed = false;
    }
  }

  /** Removes all rows, so row ids restart at 1. */
  public synchronized void clearDatabase() {
    rows.clear();
  }

  /** Revokes Full Disk Access for processes that start after this call. */
  public void denyDiskAccess() throws IOException {
    Files.createFile(directory.resolve("imsg.locked"));
  }

  public void killProcesses() {
    processes.forEach(ChildProcess::terminate);
  }

  public int countRunningProcesses() {
    return processes.size();
  }

  public synchronized boolean hasSubscriber() {
    return processes.stream().anyMatch(process -> process.subscribed);
  }

  public List<SentMessage> getSentMessages() {
    return List.copyOf(sentMessages);
  }

  /** Sets a listener that is called with each sent message before the response is written. */
  public void onSend(Consumer<SentMessage> newListener) {
    sendListener = newListener;
  }

  public void injectSendFault(Fault fault) {
    faults.add(fault);
  }

  @Override
  public List<String> violations() {
    return List.copyOf(violations);
  }

  private void acceptConnections() {
    try {
      while (true) {
        var process = new ChildProcess(server.accept());
        process.socket.setTcpNoDelay(true);
        processes.add(process);
        Thread.startVirtualThread(() -> serveProcess(process));
      }
    } catch (IOException e) {
      killProcesses();
    }
  }

  private void serveProcess(ChildProcess process) {
    try (var input =
        new BufferedReader(
            new InputStreamReader(process.socket.getInputStream(), StandardCharsets.UTF_8))) {
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        handleCall(process, Json.parse(line));
      }
    } catch (IOException e) {
      // The process was killed.
    } finally {
      process.terminate();
    }
  }

  private synchronized void handleCall(ChildProcess process, JsonNode call) throws IOException {
    String method = call.path("method").asText();
    JsonNode params = call.path("params");
    Set<String> allowedParameters = PARAMETERS_BY_METHOD.get(method);
    ObjectNode response = Json.createObject().set("id", call.path("id"));
    if (allowedParameters == null
        || !params.propertyStream().map(Map.Entry::getKey).allMatch(allowedParameters::contains)) {
      violations.add("an unknown method or parameter: " + call);
      process.writeMessage(withError(response, INVALID_PARAMS, "Invalid params"));
      return;
    }
    switch (method) {
      case "chats.list" ->
          process.writeMessage(
              response.putPOJO(
                  "result",
                  Map.of(
                      "chats",
                      rows.reversed().stream()
                          .limit(1)
                          .map(row -> Map.of("id", row.path("chat_id")))
                          .toList())));
      case "messages.history" ->
          process.writeMessage(
              response.putPOJO(
                  "result",
                  Map.of(
                      "messages",
                      rows.reversed().stream()
                          .filter(row ->
                              row.path("chat_id").asLong() == params.path("chat_id").asLong())
                          .limit(params.path("limit").asInt(50))
                          .toList())));
      case "watch.subscribe" -> {
        process.writeMessage(response.putPOJO("result", Map.of("subscription", 1)));
        process.subscribed = true;
        process.withAttachments = params.path("attachments").asBoolean();
        long sinceRowId = params.path("since_rowid").asLong();
        rows.stream()
            .filter(row -> sinceRowId != 0 && row.path("id").asLong() > sinceRowId)
            .forEach(process::publishRow);
      }
      default -> handleSend(process, params, response);
    }
  }

  private void handleSend(ChildProcess process, JsonNode params, ObjectNode response)
      throws IOException {
    String text = params.path("text").asText("");
    Fault fault = faults.poll();
    if (params.has("to") == params.has("chat_id")
        || text.length() > MAX_TEXT_LENGTH
        || (text.isEmpty() && !params.has("file"))) {
      violations.add("an invalid send: " + params);
      process.writeMessage(withError(response, INVALID_PARAMS, "Invalid params"));
    } else if (fault == Fault.UNKNOWN_CHAT) {
      process.writeMessage(withError(response, INVALID_PARAMS, "unknown chat_id"));
    } else if (fault == Fault.BLOCKED || process.sendsBlocked) {
      process.sendsBlocked = true;
      process.writeMessage(withError(response, -32004, "Mutation lane blocked"));
    } else if (fault == Fault.BUSY) {
      process.writeMessage(withError(response, -32000, "Server busy"));
    } else if (fault == Fault.DATABASE_UNAVAILABLE) {
      process.writeMessage(withError(response, -32002, "Database unavailable"));
    } else if (fault == Fault.NOT_STARTED) {
      process.writeMessage(
          response.putPOJO(
              "error",
              Map.of(
                  "code",
                  -32603,
                  "message",
                  "Delivery failed",
                  "data",
                  Map.of("retry_safe", true, "disposition", "not_started"))));
    } else if (fault == Fault.CRASH) {
      process.terminate();
    } else if (fault == Fault.SCRIPT_ERROR) {
      process.writeMessage(withError(response, -32603, "AppleScript failed"));
    } else {
      Path file = params.has("file") ? Path.of(params.path("file").asText()) : null;
      ObjectNode row =
          receiveMessage(
              params.path("chat_id").asLong(), "", text, ownRow -> ownRow.put("is_from_me", true));
      var message =
          new SentMessage(
              row.path("guid").asText(),
              params.path("to").asText(params.path("chat_id").asText()),
              text,
              file == null
                  ? null
                  : new FakeRequest.Part(
                      String.valueOf(file.getFileName()), Files.readAllBytes(file)));
      sentMessages.add(message);
      sendListener.accept(message);
      if (fault == Fault.LOST_RESPONSE) {
        process.terminate();
      } else if (fault == Fault.UNVERIFIED) {
        process.writeMessage(withError(response, -32001, "Delivery outcome unknown"));
      } else {
        process.writeMessage(
            response.putPOJO("result", Map.of("ok", true, "guid", message.guid())));
      }
    }
  }

  private static ObjectNode withError(ObjectNode response, int code, String message) {
    return response.putPOJO("error", Map.of("code", code, "message", message));
  }

  @Override
  public void close() {
    try {
      server.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
