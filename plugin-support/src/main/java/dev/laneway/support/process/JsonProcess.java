package dev.laneway.support.process;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A child process that exchanges newline-delimited JSON, such as JSON-RPC. It is thread-safe, and
 * sending never blocks, even if the child stops reading.
 *
 * <p>Pipe I/O would block a virtual thread's carrier, so it runs on platform threads.
 */
public final class JsonProcess implements AutoCloseable {
  /** The maximum line length, sufficient for a 20 MB image in Base64. Longer lines are skipped. */
  public static final int MAX_LINE_BYTES = 32 << 20;

  private static final Logger log = LoggerFactory.getLogger(JsonProcess.class);
  private static final int MAX_PENDING_WRITES = 1024;
  private static final int METHOD_NOT_FOUND = -32601;

  private final ChildProcess child;
  private final ThreadPoolExecutor writer;
  private final AtomicLong lastId = new AtomicLong();
  private final Map<String, CompletableFuture<JsonNode>> pendingRequests =
      new ConcurrentHashMap<>();
  private final CompletableFuture<String> exit = new CompletableFuture<>();

  private JsonProcess(ChildProcess child) {
    this.child = child;
    this.writer =
        new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(MAX_PENDING_WRITES),
            Thread.ofPlatform().daemon().name(child.name() + "-stdin").factory(),
            (_, _) -> Thread.startVirtualThread(child::close));
  }

  /**
   * Starts {@code command}.
   *
   * @param listener receives, in order, every message that is not a response. It runs on the reader
   *     thread, so blocking it delays all responses
   */
  public static JsonProcess start(Command command, Consumer<JsonNode> listener) throws IOException {
    var process = new JsonProcess(ChildProcess.start(command));
    Thread.ofPlatform()
        .daemon()
        .name(process.child.name() + "-stdout")
        .start(() -> process.readStdout(listener));
    return process;
  }

  /**
   * Waits up to {@code timeout} for {@code response}, and cancels the request if it does not
   * arrive.
   *
   * @throws RpcException if the process returned an error
   * @throws IOException if the process exited or {@code timeout} expired
   */
  public JsonNode await(CompletableFuture<JsonNode> response, Duration timeout)
      throws IOException, InterruptedException {
    try {
      return response.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      throw new IOException(
          child.name() + " did not respond within " + timeout.toSeconds() + " s", e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    } finally {
      response.cancel(false);
    }
  }

  /** Calls the JSON-RPC {@code method}. The future fails with the exceptions of {@link #await}. */
  public CompletableFuture<JsonNode> call(String method, Map<String, ?> params) {
    return request(Map.of("jsonrpc", "2.0", "method", method, "params", params), "result");
  }

  /**
   * Sends {@code message} with a new {@code id}. The response is the message with that id and no
   * {@code method}.
   *
   * @param resultField the response field that contains the result
   */
  public CompletableFuture<JsonNode> request(Map<String, ?> message, String resultField) {
    String id = Long.toString(lastId.incrementAndGet());
    var response = new CompletableFuture<JsonNode>();
    pendingRequests.put(id, response);
    if (exit.isDone()) {
      response.completeExceptionally(new IOException(exit.join()));
    }
    enqueueWrite(JsonLines.toObjectNode(message).put("id", id));
    CompletableFuture<JsonNode> result = response.thenApply(envelope -> envelope.path(resultField));
    result.whenComplete((_, _) -> pendingRequests.remove(id));
    return result;
  }

  /** Sends {@code message} unmodified. Any response is passed to the listener. */
  public void send(Map<String, ?> message) {
    enqueueWrite(JsonLines.toObjectNode(message));
  }

  /** Sends a JSON-RPC notification. */
  public void tell(String method, Map<String, ?> params) {
    enqueueWrite(
        JsonLines.toObjectNode(Map.of("jsonrpc", "2.0", "method", method, "params", params)));
  }

  /** Sends the {@code result} of a JSON-RPC {@code request} from the process. */
  public void respond(JsonNode request, Map<String, ?> result) {
    writeResponse(request, "result", result);
  }

  /** Rejects a JSON-RPC {@code request} from the process with error -32601 (method not found). */
  public void refuse(JsonNode request) {
    writeResponse(request, "error", Map.of("code", METHOD_NOT_FOUND, "message", "Not supported"));
  }

  /**
   * Returns a future that completes with {@link ChildProcess#describeExit} after the last message.
   */
  public CompletableFuture<String> exit() {
    return exit;
  }

  @Override
  public void close() {
    child.close();
  }

  private void writeResponse(JsonNode request, String field, Map<String, ?> value) {
    enqueueWrite(
        JsonLines.toObjectNode(Map.of("jsonrpc", "2.0", "id", request.path("id"), field, value)));
  }

  private void enqueueWrite(ObjectNode message) {
    writer.execute(() -> {
      try {
        child.stdin().write(JsonLines.encodeLine(message));
        child.stdin().flush();
      } catch (IOException e) {
        log.debug("Cannot write to the standard input of {}", child.name(), e);
        child.close();
      }
    });
  }

  private void readStdout(Consumer<JsonNode> listener) {
    try (InputStream stdout = child.stdout()) {
      JsonLines.readMessages(
          child.name(), stdout, MAX_LINE_BYTES, message -> dispatchMessage(message, listener));
    } catch (IOException | RuntimeException e) {
      log.warn("Stopped reading from {}", child.name(), e);
    } finally {
      child.close();
      writer.shutdownNow();
      String reason = child.describeExit();
      exit.complete(reason);
      pendingRequests
          .values()
          .forEach(pending -> pending.completeExceptionally(new IOException(reason)));
    }
  }

  private void dispatchMessage(JsonNode message, Consumer<JsonNode> listener) {
    CompletableFuture<JsonNode> response =
        message.has("method") ? null : pendingRequests.get(message.path("id").asText());
    if (response == null) {
      listener.accept(message);
    } else if (message.hasNonNull("error")) {
      response.completeExceptionally(toRpcException(message.path("error")));
    } else {
      response.complete(message);
    }
  }

  private static RpcException toRpcException(JsonNode error) {
    String text = error.isTextual() ? error.asText() : error.path("message").asText();
    String data = error.hasNonNull("data") ? " " + error.path("data") : "";
    return new RpcException(
        error.path("code").asInt(), text + data, error.at("/data/retry_safe").asBoolean());
  }
}
