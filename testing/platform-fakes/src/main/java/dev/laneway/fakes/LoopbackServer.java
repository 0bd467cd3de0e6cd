package dev.laneway.fakes;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * An HTTP server on a free loopback port. Each request runs on its own virtual thread and may
 * block.
 */
public abstract class LoopbackServer implements StrictFake {
  private static final int BACKLOG = 2048;

  static {
    // The JDK reads these once. nodelay avoids a 40 ms delayed ACK per response; maxIdleConnections
    // prevents closing keep-alive connections beyond the default of 200.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    System.setProperty("sun.net.httpserver.maxIdleConnections", String.valueOf(BACKLOG));
  }

  private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();
  private final List<String> violations = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  protected LoopbackServer() {
    try {
      server =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), BACKLOG);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(executor);
    server.createContext("/", this::serveExchange);
    server.start();
  }

  /**
   * Handles a request. An unchecked exception produces status 500 and is recorded as a violation.
   */
  protected abstract FakeResponse handle(FakeRequest request) throws InterruptedException;

  /**
   * Lets a subclass stream the response, as for server-sent events. Returns true if it handled
   * {@code request}.
   */
  protected boolean handleStreaming(FakeRequest request, HttpExchange exchange) throws IOException {
    return false;
  }

  public final int getPort() {
    return server.getAddress().getPort();
  }

  /** Returns the base URL, without a trailing slash. */
  public final URI url() {
    return URI.create("http://127.0.0.1:" + getPort());
  }

  @Override
  public final List<String> violations() {
    return List.copyOf(violations);
  }

  protected final void violation(String description) {
    violations.add(description);
  }

  private void serveExchange(HttpExchange exchange) throws IOException {
    try (exchange) {
      FakeRequest request = FakeRequest.from(exchange);
      if (handleStreaming(request, exchange)) {
        return;
      }
      FakeResponse response = handleCatching(request);
      if (response.status() != FakeResponse.HANG_UP.status()) {
        response.headers().forEach(exchange.getResponseHeaders()::set);
        byte[] body = response.body();
        exchange.sendResponseHeaders(response.status(), body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }

  private FakeResponse handleCatching(FakeRequest request) {
    try {
      return handle(request);
    } catch (InterruptedException e) {
      return FakeResponse.HANG_UP;
    } catch (RuntimeException e) {
      violation(request.method() + " " + request.path() + ": " + e);
      return FakeResponse.empty(500);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    executor.shutdownNow();
  }
}
