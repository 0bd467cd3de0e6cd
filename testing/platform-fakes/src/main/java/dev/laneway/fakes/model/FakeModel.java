package dev.laneway.fakes.model;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.fakes.Json;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * A fake model server on the loopback interface. It responds with HTTP 400 to a request that a
 * strict provider would reject, and passes each valid request to a handler or to the test.
 *
 * <pre>{@code
 * try (var model = FakeModel.start()) {
 *   sendMessage("hello");
 *   ModelCall call = model.awaitNextCall(); // open until the test ends the response
 *   call.streamText("Hi").finishResponse();
 *   model.setHandler(next -> next.sendAnswer("You said " + next.getLastText()));
 * }
 * }</pre>
 *
 * <p>It uses raw sockets in order to detect a client that disconnects from an idle call.
 */
public final class FakeModel implements AutoCloseable {
  private final ServerSocket server;
  private final Set<Socket> connections = ConcurrentHashMap.newKeySet();
  private final BlockingQueue<ModelCall> pendingCalls = new LinkedBlockingQueue<>();
  private final Queue<CallHandler> oneTimeHandlers = new ConcurrentLinkedQueue<>();
  private final List<String> violations = new CopyOnWriteArrayList<>();
  private final AtomicInteger callCount = new AtomicInteger();
  private final AtomicInteger connectionCount = new AtomicInteger();
  private final Map<String, Supplier<String>> metadataByRoute =
      new ConcurrentHashMap<>(
          Map.of(
              "GET /v1/models",
              () -> "{\"data\":[{\"id\":\"fake\"}]}",
              "GET /props",
              () -> "{\"chat_template\":\"{{ messages }}\"}"));
  private volatile String lastRequestLine = "";
  private volatile CallHandler handler = pendingCalls::add;
  private volatile boolean requireAlternatingRoles = true;

  /**
   * Produces the response to a call. Each call is handled on its own thread, so a handler may
   * block.
   */
  @FunctionalInterface
  public interface CallHandler {
    void handleCall(ModelCall call) throws InterruptedException;
  }

  private final CompletableFuture<Void> acceptLoopExit = new CompletableFuture<>();

  private FakeModel(ServerSocket server) {
    this.server = server;
  }

  public static FakeModel start() {
    try {
      var model = new FakeModel(new ServerSocket(0, 4096, InetAddress.getLoopbackAddress()));
      Thread.startVirtualThread(() -> {
        try {
          model.acceptConnections();
        } finally {
          model.acceptLoopExit.complete(null);
        }
      });
      return model;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the {@code baseUrl}, which is the same for all wire formats. */
  public String getBaseUrl() {
    return "http://127.0.0.1:" + server.getLocalPort() + "/v1";
  }

  /** Accepts consecutive messages with the same role, which OpenAI allows and Codex and Pi send. */
  public void allowRepeatedRoles() {
    requireAlternatingRoles = false;
  }

  /** Answers {@code route}, such as {@code GET /v1/models}, with JSON from {@code response}. */
  public void serveMetadata(String route, Supplier<String> response) {
    metadataByRoute.put(route, response);
  }

  /** Returns the request line of the last request other than for metadata. */
  public String getLastRequestLine() {
    return lastRequestLine;
  }

  /** Sets the default handler of all subsequent calls. */
  public void setHandler(CallHandler handler) {
    this.handler = handler;
  }

  /** Queues subsequent calls for {@link #awaitNextCall}. This is the initial behaviour. */
  public void holdCalls() {
    handler = pendingCalls::add;
  }

  /**
   * Uses each of {@code handlers} for one call, in order, before the default handler applies again.
   */
  public void enqueueHandlers(CallHandler... handlers) {
    oneTimeHandlers.addAll(List.of(handlers));
  }

  /** Removes and returns the oldest pending call, waiting up to 60 seconds for one. */
  public ModelCall awaitNextCall() throws InterruptedException {
    ModelCall call = pendingCalls.poll(60, TimeUnit.SECONDS);
    if (call == null) {
      throw new AssertionError("No model call within 60 s. Validation errors: " + violations);
    }
    return call;
  }

  /** Returns the number of valid requests received. */
  public int getCallCount() {
    return callCount.get();
  }

  /** Returns the number of accepted TCP connections. */
  public int getConnectionCount() {
    return connectionCount.get();
  }

  /** Returns the validation error of each rejected request. */
  public List<String> getViolations() {
    return List.copyOf(violations);
  }

  private void acceptConnections() {
    try {
      while (true) {
        Socket socket = server.accept();
        connectionCount.incrementAndGet();
        connections.add(socket);
        Thread.startVirtualThread(() -> serveConnection(socket));
      }
    } catch (IOException e) {
      connections.forEach(FakeModelExchange::closeSocket);
    }
  }

  private void serveConnection(Socket socket) {
    FakeModelExchange exchange = null;
    try {
      socket.setTcpNoDelay(true);
      var in = new BufferedInputStream(socket.getInputStream());
      while (true) {
        String requestLine = readLine(in);
        Map<String, String> headers = new HashMap<>();
        for (String line = readLine(in); !line.isEmpty(); line = readLine(in)) {
          String[] parts = line.split(":", 2);
          headers.put(parts[0].toLowerCase(Locale.ROOT), parts[1].strip());
        }
        byte[] body = new byte[Integer.parseInt(headers.getOrDefault("content-length", "0"))];
        // Throws EOFException for a truncated body, so that an incomplete request is not counted.
        new DataInputStream(in).readFully(body);
        exchange = new FakeModelExchange(socket);
        routeRequest(requestLine, headers, new String(body, StandardCharsets.UTF_8), exchange);
      }
    } catch (IOException e) {
      if (exchange != null) {
        exchange.handleClientDisconnect();
      }
    } finally {
      FakeModelExchange.closeSocket(socket);
      connections.remove(socket);
    }
  }

  private void routeRequest(
      String requestLine, Map<String, String> headers, String body, FakeModelExchange exchange) {
    String route = requestLine.replaceFirst("(\\?\\S*)? HTTP/\\S+$", "");
    Supplier<String> metadata = metadataByRoute.get(route);
    if (metadata != null) {
      exchange.sendResponse(200, Map.of(), metadata.get());
      return;
    }
    lastRequestLine = requestLine;
    WireFormat format;
    if (route.matches("POST /(v1|openai/deployments/[^/]+)/chat/completions")) {
      format = new OpenAiFormat();
    } else if (route.equals("POST /v1/responses")) {
      format = new ResponsesFormat();
    } else if (route.equals("POST /v1/messages")) {
      format = new AnthropicFormat();
    } else {
      exchange.sendResponse(404, Map.of(), "{\"error\":{\"message\":\"no such route\"}}");
      return;
    }
    ModelCall call;
    try {
      call = new ModelCall(format, headers, Json.parse(body), exchange);
      ModelRequestValidator.validateRequest(
          call.getBody(), call.getAllMessages(), call.getToolNames(), requireAlternatingRoles);
    } catch (IllegalArgumentException | UncheckedIOException e) {
      violations.add(String.valueOf(e.getMessage()));
      exchange.sendResponse(
          400, Map.of(), WireFormat.encodeErrorBody(String.valueOf(e.getMessage())));
      return;
    }
    callCount.incrementAndGet();
    CallHandler selectedHandler = requireNonNullElse(oneTimeHandlers.poll(), handler);
    Thread.startVirtualThread(() -> {
      try {
        selectedHandler.handleCall(call);
      } catch (InterruptedException e) {
        call.disconnect();
      }
    });
  }

  private static String readLine(InputStream in) throws IOException {
    var line = new ByteArrayOutputStream();
    for (int nextValue = in.read(); nextValue != '\n'; nextValue = in.read()) {
      if (nextValue < 0) {
        throw new EOFException();
      }
      line.write(nextValue);
    }
    return line.toString(StandardCharsets.ISO_8859_1).strip();
  }

  @Override
  public void close() {
    FakeModelExchange.closeSocket(server);
    // The kernel accepts connections until the blocked accept call has returned.
    acceptLoopExit.join();
    connections.forEach(FakeModelExchange::closeSocket);
  }
}
