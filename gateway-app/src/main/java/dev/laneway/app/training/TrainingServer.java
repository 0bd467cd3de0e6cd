package dev.laneway.app.training;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A loopback server that acts as the model provider and the Telegram Bot API during training. */
final class TrainingServer implements AutoCloseable {
  private static final String FIRST_MODEL_EVENT =
      """
      data: {"choices":[{"index":0,"delta":{"role":"assistant","content":"Hello, "},"finish_reason":null}]}

      """;
  private static final String REMAINING_MODEL_EVENTS =
      """
      data: {"choices":[{"index":0,"delta":{"content":"this is an **answer**."},"finish_reason":null}]}

      data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}],"usage":{"prompt_tokens":9,"completion_tokens":9}}

      data: [DONE]

      """;

  /** Long enough for the gateway to send a draft and a typing indicator. */
  private static final Duration MODEL_DELAY = Duration.ofMillis(150);

  private final HttpServer server;
  private final BlockingQueue<String> updates = new LinkedBlockingQueue<>();
  private final AtomicInteger lastId = new AtomicInteger();
  private final Runnable onAnswer;

  private TrainingServer(HttpServer server, Runnable onAnswer) {
    this.server = server;
    this.onAnswer = onAnswer;
  }

  /** Starts a server that runs {@code onAnswer} for each {@code sendMessage}. */
  static TrainingServer start(Runnable onAnswer) throws IOException {
    var server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    var trainingServer = new TrainingServer(server, onAnswer);
    server.createContext("/", trainingServer::handleRequest);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.start();
    return trainingServer;
  }

  String getUrl() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Queues a private message. {@code text} must not need escaping in JSON. */
  void enqueueMessage(String text) {
    updates.add(
        """
        {"update_id":%1$d,"message":{"message_id":%1$d,"date":%2$d,"text":"%3$s",
         "from":{"id":2,"is_bot":false,"first_name":"User"},"chat":{"id":2,"type":"private"}}}\
        """
            .formatted(lastId.incrementAndGet(), Instant.now().getEpochSecond(), text));
  }

  private void handleRequest(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      exchange.getRequestBody().readAllBytes();
      exchange.sendResponseHeaders(200, 0);
      if (path.endsWith("/chat/completions")) {
        writeText(exchange, FIRST_MODEL_EVENT);
        Thread.sleep(MODEL_DELAY);
        writeText(exchange, REMAINING_MODEL_EVENTS);
      } else {
        String result = callBotMethod(path.substring(path.lastIndexOf('/') + 1));
        writeText(exchange, "{\"ok\":true,\"result\":" + result + "}");
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private static void writeText(HttpExchange exchange, String text) throws IOException {
    exchange.getResponseBody().write(text.getBytes(UTF_8));
    exchange.getResponseBody().flush();
  }

  private String callBotMethod(String method) throws InterruptedException {
    if (method.equalsIgnoreCase("getMe")) {
      return "{\"id\":1,\"is_bot\":true,\"username\":\"training_bot\"}";
    }
    if (method.equalsIgnoreCase("sendMessage")) {
      onAnswer.run();
      return "{\"message_id\":" + lastId.incrementAndGet() + "}";
    }
    return method.equalsIgnoreCase("getUpdates") ? awaitUpdates() : "true";
  }

  private String awaitUpdates() throws InterruptedException {
    return "[" + requireNonNullElse(updates.poll(1, TimeUnit.SECONDS), "") + "]";
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
