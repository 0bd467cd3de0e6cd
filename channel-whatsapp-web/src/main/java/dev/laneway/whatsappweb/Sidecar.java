package dev.laneway.whatsappweb;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.support.process.Command;
import dev.laneway.support.process.JsonProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One sidecar process, which makes one connection to WhatsApp. */
final class Sidecar implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Sidecar.class);
  private static final Duration CALL_TIMEOUT = Duration.ofMinutes(3);
  private static final Duration PING_TIMEOUT = Duration.ofSeconds(30);

  /** Keeps the unread lines below the limit of {@link JsonProcess}. */
  private static final int MAX_CONCURRENT_CALLS = 128;

  private final JsonProcess process;
  private final BlockingQueue<ConnectionEvent> events;
  private final Semaphore callPermits = new Semaphore(MAX_CONCURRENT_CALLS, true);

  private Sidecar(JsonProcess process, BlockingQueue<ConnectionEvent> events) {
    this.process = process;
    this.events = events;
  }

  /** Starts the process, which connects with the credentials in {@code storage}, if any. */
  static Sidecar start(Command command, WhatsAppWebConfig config, SidecarStorage storage)
      throws IOException {
    var events = new LinkedBlockingQueue<ConnectionEvent>();
    var started = new CompletableFuture<JsonProcess>();
    JsonProcess process =
        JsonProcess.start(
            command,
            frame -> {
              if (frame.path("method").asText().equals("connection")) {
                events.add(ConnectionEvent.fromJson(frame.path("params")));
              } else if (frame.has("method")) {
                serveRequest(started.join(), frame, storage);
              }
            });
    started.complete(process);
    process.exit().thenAccept(reason -> events.add(new ConnectionEvent.Closed(0, reason)));
    process
        .call(
            "connect",
            config.webSocketUrl() == null
                ? Map.of()
                : Map.of("webSocketUrl", config.webSocketUrl()))
        .whenComplete((_, error) -> {
          if (error != null) {
            events.add(new ConnectionEvent.Closed(0, String.valueOf(error.getCause())));
          }
        });
    return new Sidecar(process, events);
  }

  private static void serveRequest(JsonProcess process, JsonNode request, SidecarStorage storage) {
    JsonNode params = request.path("params");
    CompletableFuture<? extends Map<String, ?>> result =
        switch (request.path("method").asText()) {
          case "state.get" -> {
            List<String> names = params.path("names").valueStream().map(JsonNode::asText).toList();
            yield CompletableFuture.supplyAsync(
                () -> Map.of("values", storage.readValues(names)), Thread::startVirtualThread);
          }
          case "state.set" -> {
            Map<String, String> entries = new LinkedHashMap<>();
            params
                .path("entries")
                .forEachEntry((name, value) -> entries.put(name, value.asText("")));
            yield storage.writeValues(entries).thenApply(_ -> Map.<String, Object>of());
          }
          case "message.store" ->
              storage.storeMessage(params).thenApply(_ -> Map.<String, Object>of());
          case "message.get" ->
              CompletableFuture.supplyAsync(
                  () ->
                      storage
                          .findMessage(params.path("key"))
                          .map(message -> Map.of("message", message))
                          .orElse(Map.of()),
                  Thread::startVirtualThread);
          default -> CompletableFuture.failedFuture(new IOException("unknown method"));
        };
    result.whenComplete((value, error) -> {
      if (error == null) {
        process.respond(request, value);
      } else {
        // Given an error response, Baileys would reject the message, and WhatsApp would discard it.
        log.warn(
            "Stopping the sidecar, because {} failed: {}",
            request.path("method"),
            error.toString());
        Thread.startVirtualThread(process::close);
      }
    });
  }

  /** Returns the next event, or null if {@code timeout} expires. */
  @Nullable ConnectionEvent pollEvent(Duration timeout) throws InterruptedException {
    return events.poll(timeout.toMillis(), TimeUnit.MILLISECONDS);
  }

  /**
   * Calls {@code method} and returns its result.
   *
   * @throws RpcException if the sidecar returned an error
   */
  JsonNode callMethod(String method, Map<String, ?> params)
      throws IOException, InterruptedException {
    callPermits.acquire();
    try {
      return process.await(process.call(method, params), CALL_TIMEOUT);
    } finally {
      callPermits.release();
    }
  }

  /**
   * Throws if the process is unresponsive. It needs no permit, so pending sends do not delay it.
   */
  void checkLiveness() throws IOException, InterruptedException {
    process.await(process.call("ping", Map.of()), PING_TIMEOUT);
  }

  /** Terminates the process, and waits until its last request has reached the storage. */
  @Override
  public void close() {
    process.close();
    process.exit().copy().completeOnTimeout("", 2, TimeUnit.SECONDS).join();
  }
}
