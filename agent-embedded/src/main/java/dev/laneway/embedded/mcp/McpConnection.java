package dev.laneway.embedded.mcp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.laneway.embedded.config.McpServerConfig;
import dev.laneway.embedded.model.ModelTexts;
import dev.laneway.support.process.Command;
import io.modelcontextprotocol.client.McpAsyncClient;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** One MCP session with a server. A closed connection cannot be reused. */
final class McpConnection implements AutoCloseable {
  private static final Duration PING_TIMEOUT = Duration.ofSeconds(10);

  /** Progress restarts the timeout of a call, up to this multiple of it in total. */
  private static final int MAX_TIMEOUT_FACTOR = 10;

  private final McpServerConfig config;
  private final CancellingTransport transport;
  private final Consumer<ToolListing> toolsListener;
  private final AtomicReference<String> instructions;
  private final McpCloseState closeState;
  private final Map<Object, Runnable> progressListeners;
  private final McpAsyncClient client;

  /** A server's tools, and its instructions for using them, which may be empty. */
  record ToolListing(List<McpSchema.Tool> tools, String instructions) {}

  private McpConnection(
      McpServerConfig config,
      CancellingTransport transport,
      Consumer<ToolListing> toolsListener,
      McpCloseState closeState) {
    Map<Object, Runnable> progressListeners = new ConcurrentHashMap<>();
    var instructions = new AtomicReference<>("");
    this.instructions = instructions;
    this.config = config;
    this.transport = transport;
    this.toolsListener = toolsListener;
    this.closeState = closeState;
    this.progressListeners = progressListeners;
    this.client =
        McpClient.async(transport)
            .clientInfo(McpSchema.Implementation.builder("laneway", "1").build())
            // awaitResponse enforces the timeouts; these longer ones only release SDK state.
            .initializationTimeout(Duration.ofSeconds(config.connectTimeout() + 5L))
            .requestTimeout(
                Duration.ofSeconds(
                        Math.max(
                            (long) config.timeout() * MAX_TIMEOUT_FACTOR, config.connectTimeout()))
                    .plus(PING_TIMEOUT))
            .toolsChangeConsumer(tools ->
                Mono.fromRunnable(
                    () -> toolsListener.accept(new ToolListing(tools, instructions.get()))))
            .progressConsumer(notification ->
                Mono.fromRunnable(
                    progressListeners.getOrDefault(notification.progressToken(), () -> {})))
            .build();
  }

  /**
   * Creates a connection, starting the server's process if it uses stdio.
   *
   * @param toolsListener receives the tool list after initialization and after each change
   * @param onClose runs once, before pending calls fail because the connection closed
   */
  static McpConnection open(
      McpServerConfig config, McpHost host, Consumer<ToolListing> toolsListener, Runnable onClose)
      throws IOException {
    var closeState = new McpCloseState(onClose);
    McpJsonMapper jsonMapper = new JacksonMcpJsonMapper(new ObjectMapper());
    URI url = config.url();
    McpClientTransport transport =
        url != null
            ? new HttpTransport(
                new McpHttpClient(url, config, host.network()),
                jsonMapper,
                host.time(),
                closeState::markClosed)
            : new StdioTransport(createCommand(config, host), jsonMapper, closeState::markClosed);
    return new McpConnection(config, new CancellingTransport(transport), toolsListener, closeState);
  }

  private static Command createCommand(McpServerConfig config, McpHost host) {

    Map<String, String> variables = new HashMap<>(host.environment());
    variables.keySet().retainAll(McpPlugin.INHERITED_VARIABLES);
    variables.putAll(host.network().toEnvironment(config.env().keySet()));
    config.env().forEach((name, value) -> variables.put(name, value.value()));
    return new Command(
        Stream.concat(Stream.of(requireNonNull(config.command())), config.args().stream()).toList(),
        requireNonNullElse(config.cwd(), Path.of("").toAbsolutePath()),
        variables);
  }

  /** Performs the MCP handshake and lists the tools, within {@code connectTimeout}. */
  void initializeSession() throws IOException, InterruptedException {
    try {
      List<McpSchema.Tool> tools =
          awaitResponse(
                  client
                      .initialize()
                      .doOnNext(
                          result -> instructions.set(requireNonNullElse(result.instructions(), "")))
                      .then(Mono.defer(client::listTools)),
                  Duration.ofSeconds(config.connectTimeout()),
                  new AtomicLong(System.nanoTime()))
              .tools();
      toolsListener.accept(new ToolListing(tools, instructions.get()));
    } catch (TimeoutException e) {
      throw new IOException("initialization timed out after " + config.connectTimeout() + " s");
    }
  }

  /** Calls {@code tool} once. On an interrupt or a timeout, the call is cancelled on the server. */
  McpSchema.CallToolResult callTool(
      String tool, Map<String, Object> arguments, Map<String, Object> metadata, Runnable onProgress)
      throws IOException, TimeoutException, InterruptedException {
    String token = UUID.randomUUID().toString();
    var lastProgressNanos = new AtomicLong(System.nanoTime());
    progressListeners.put(
        token,
        () -> {
          lastProgressNanos.set(System.nanoTime());
          onProgress.run();
        });
    Map<String, Object> requestMetadata = new HashMap<>(metadata);
    requestMetadata.put(CancellingTransport.PROGRESS_TOKEN_KEY, token);
    try {
      return awaitResponse(
          client.callTool(new McpSchema.CallToolRequest(tool, arguments, requestMetadata)),
          Duration.ofSeconds(config.timeout()),
          lastProgressNanos);
    } catch (InterruptedException e) {
      transport.cancelRequest(token);
      throw e;
    } catch (IOException | TimeoutException e) {
      if (e instanceof RequestNotExecutedException rejection && rejection.isSessionExpired()) {
        closeState.markClosed("the server no longer has the session");
        throw e;
      }
      transport.cancelRequest(token);
      // Only a ping distinguishes a failed call from an unresponsive or unreachable server.
      client
          .ping()
          .timeout(PING_TIMEOUT)
          .onErrorComplete(McpError.class)
          .subscribe(_ -> {}, failure -> closeState.markClosed(describeError(failure)));
      throw e;
    } finally {
      progressListeners.remove(token);
      transport.removeRequest(token);
    }
  }

  private <T> T awaitResponse(Mono<T> request, Duration timeout, AtomicLong lastProgressNanos)
      throws IOException, TimeoutException, InterruptedException {
    CompletableFuture<@Nullable T> response = closeState.failOnClose(request).single().toFuture();
    try {
      long startNanos = System.nanoTime();
      Duration totalTimeout = timeout.multipliedBy(MAX_TIMEOUT_FACTOR);
      while (true) {
        long nowNanos = System.nanoTime();
        Duration untilIdle = timeout.minusNanos(nowNanos - lastProgressNanos.get());
        Duration untilLimit = totalTimeout.minusNanos(nowNanos - startNanos);
        if (!untilIdle.isPositive() || !untilLimit.isPositive()) {
          throw new TimeoutException(
              untilIdle.isPositive()
                  ? "did not finish in " + totalTimeout.toSeconds() + " s"
                  : "made no progress for " + timeout.toSeconds() + " s");
        }
        try {
          return requireNonNull(
              response.get(
                  Math.min(untilIdle.toMillis(), untilLimit.toMillis()) + 1,
                  TimeUnit.MILLISECONDS));
        } catch (TimeoutException _) {
          // Progress may have extended the deadline.
        }
      }
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RequestNotExecutedException rejection) {
        throw rejection;
      }
      throw e.getCause() instanceof McpError
          ? new McpErrorException(describeError(e))
          : new IOException(closeState.getReason().orElseGet(() -> describeError(e)));
    } finally {
      response.cancel(false);
    }
  }

  /** Blocks until the connection closes, and returns the reason. */
  String awaitClose() throws InterruptedException {
    return closeState.awaitReason();
  }

  static String describeError(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null && !(cause instanceof IOException)) {
      cause = cause.getCause();
    }
    return ModelTexts.truncateMiddle(
        requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName()), 1000);
  }

  @Override
  public void close() {
    closeState.markClosed("the connection was closed");
    client.closeGracefully().onErrorComplete().subscribe();
  }

  /** A JSON-RPC error response from the server. */
  static final class McpErrorException extends IOException {
    McpErrorException(String message) {
      super(message);
    }
  }
}
