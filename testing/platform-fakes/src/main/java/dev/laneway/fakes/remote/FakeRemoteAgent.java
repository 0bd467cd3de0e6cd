package dev.laneway.fakes.remote;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.LoopbackServer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A server with an A2A agent card, which answers every POST with scripted JSON. Scripts may use
 * single quotes.
 */
public final class FakeRemoteAgent extends LoopbackServer {
  /** Writes the response to one request. */
  @FunctionalInterface
  public interface Script {
    void respond(HttpExchange exchange) throws IOException;
  }

  private final Queue<Script> scripts = new ConcurrentLinkedQueue<>();
  private final List<JsonNode> requests = new CopyOnWriteArrayList<>();
  private final AtomicReference<String> card =
      new AtomicReference<>(
          "{'capabilities':{'streaming':true},'supportedInterfaces':[{'url':'/rpc','protocolBinding':'JSONRPC','protocolVersion':'1.0'}]}");

  /** Adds the responses to the next requests. A request without a script gets status 400. */
  public void enqueueScripts(Script... next) {
    scripts.addAll(List.of(next));
  }

  public void replaceCard(String json) {
    card.set(json);
  }

  /** Returns the bodies of the POST requests so far. */
  public List<JsonNode> getRequests() {
    return List.copyOf(requests);
  }

  public static Script sendDocument(int status, String json) {
    return exchange -> {
      exchange.getResponseHeaders().set("content-type", "application/json");
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(encodeText(json));
    };
  }

  /** Sends each of {@code events} as a server-sent event, and ends the stream. */
  public static Script sendEvents(String... events) {
    return exchange -> {
      exchange.getResponseHeaders().set("content-type", "text/event-stream");
      exchange.sendResponseHeaders(200, 0);
      for (String event : events) {
        exchange.getResponseBody().write(encodeText("data: " + event + "\n\n"));
        exchange.getResponseBody().flush();
      }
    };
  }

  /**
   * Sends {@code firstEvent}, and then the raw text {@code fragment} until the client disconnects
   * or 256 MiB are sent.
   */
  public static Script sendEndlessly(String firstEvent, String fragment) {
    return exchange -> {
      sendEvents(firstEvent).respond(exchange);
      byte[] block = encodeText(fragment.repeat(1000));
      for (long sent = 0; sent < 256 << 20; sent += block.length) {
        exchange.getResponseBody().write(block);
      }
    };
  }

  private static byte[] encodeText(String text) {
    return text.replace('\'', '"').getBytes(StandardCharsets.UTF_8);
  }

  @Override
  protected boolean handleStreaming(FakeRequest request, HttpExchange exchange) throws IOException {
    if (!request.method().equals("POST")) {
      return false;
    }
    requests.add(request.json());
    Objects.requireNonNullElse(scripts.poll(), sendDocument(400, "no script")).respond(exchange);
    return true;
  }

  @Override
  protected FakeResponse handle(FakeRequest request) {
    return request.path().equals("/.well-known/agent-card.json")
        ? FakeResponse.ofBytes(200, "application/json", encodeText(card.get()))
        : FakeResponse.empty(404);
  }
}
