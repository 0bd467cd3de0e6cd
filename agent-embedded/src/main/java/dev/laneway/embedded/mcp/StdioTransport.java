package dev.laneway.embedded.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.support.process.Command;
import dev.laneway.support.process.JsonProcess;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCMessage;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * The MCP stdio transport, on a child process that the gateway manages. The SDK's transport would
 * pass on the entire environment, not report the process's exit, and leave it running after a
 * gateway crash.
 */
final class StdioTransport implements McpClientTransport {
  private static final Logger log = LoggerFactory.getLogger(StdioTransport.class);

  private final McpJsonMapper jsonMapper;
  private final JsonProcess process;

  /** Completed by {@link #connect}, which is how the SDK supplies its message handler. */
  private final CompletableFuture<Function<Mono<JSONRPCMessage>, Mono<JSONRPCMessage>>>
      messageHandler;

  StdioTransport(Command command, McpJsonMapper jsonMapper, Consumer<String> onExit)
      throws IOException {
    var messageHandler =
        new CompletableFuture<Function<Mono<JSONRPCMessage>, Mono<JSONRPCMessage>>>();
    this.messageHandler = messageHandler;
    this.jsonMapper = jsonMapper;
    this.process =
        JsonProcess.start(
            command,
            line -> dispatchMessage(line, jsonMapper, messageHandler.getNow(Function.identity())));
    process.exit().thenAccept(onExit);
  }

  private static void dispatchMessage(
      JsonNode line,
      McpJsonMapper jsonMapper,
      Function<Mono<JSONRPCMessage>, Mono<JSONRPCMessage>> handler) {
    handler
        .apply(
            Mono.fromCallable(
                () -> McpSchema.deserializeJsonRpcMessage(jsonMapper, line.toString())))
        .subscribe(
            _ -> {},
            failure -> log.debug("Ignoring a line that is not a valid MCP message", failure));
  }

  @Override
  public Mono<Void> connect(Function<Mono<JSONRPCMessage>, Mono<JSONRPCMessage>> handler) {
    messageHandler.complete(handler);
    return Mono.empty();
  }

  @Override
  public Mono<Void> sendMessage(JSONRPCMessage message) {
    return Mono.fromRunnable(() ->
        process.send(jsonMapper.convertValue(message, new TypeRef<Map<String, Object>>() {})));
  }

  @Override
  public Mono<Void> closeGracefully() {
    return Mono.fromRunnable(process::close);
  }

  @Override
  public <T> T unmarshalFrom(Object data, TypeRef<T> type) {
    return jsonMapper.convertValue(data, type);
  }
}
