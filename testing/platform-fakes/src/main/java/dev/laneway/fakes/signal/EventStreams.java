package dev.laneway.fakes.signal;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;

/** The open server-sent event streams, and the events buffered while none is open. */
final class EventStreams {
  private final Map<OutputStream, CountDownLatch> openStreams = new HashMap<>();
  private final Queue<String> pendingEvents = new ArrayDeque<>();

  /** Blocks until the stream is closed. */
  void serveStream(HttpExchange exchange) throws IOException {
    exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
    exchange.sendResponseHeaders(200, 0);
    var closedLatch = new CountDownLatch(1);
    synchronized (this) {
      openStreams.put(exchange.getResponseBody(), closedLatch);
      publishEvent(":\n");
    }
    try {
      closedLatch.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** As in signal-cli, an event written just after a client disconnects is lost. */
  synchronized void publishEvent(String text) {
    pendingEvents.add(text);
    while (!openStreams.isEmpty() && !pendingEvents.isEmpty()) {
      byte[] bytes = pendingEvents.remove().getBytes(StandardCharsets.UTF_8);
      for (OutputStream stream : List.copyOf(openStreams.keySet())) {
        try {
          stream.write(bytes);
          stream.flush();
        } catch (IOException e) {
          requireNonNull(openStreams.remove(stream)).countDown();
        }
      }
    }
  }

  /** Writes a comment first, because a disconnect is detected only by a failed write. */
  synchronized int countOpenStreams() {
    if (!openStreams.isEmpty()) {
      publishEvent(":\n");
    }
    return openStreams.size();
  }

  synchronized void closeStreams() {
    openStreams.values().forEach(CountDownLatch::countDown);
    openStreams.clear();
  }
}
