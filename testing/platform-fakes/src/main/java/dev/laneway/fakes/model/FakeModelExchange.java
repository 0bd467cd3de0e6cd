package dev.laneway.fakes.model;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The HTTP response to one request. Writes after the client has disconnected are discarded. */
final class FakeModelExchange {
  private static final String STREAM_HEADERS =
      """
      HTTP/1.1 200 OK\r
      content-type: text/event-stream\r
      transfer-encoding: chunked\r
      \r
      """;

  private final Socket socket;
  private final CompletableFuture<Void> cancellation = new CompletableFuture<>();
  private boolean streaming;
  private volatile boolean responseEnded;

  FakeModelExchange(Socket socket) {
    this.socket = socket;
  }

  void sendResponse(int status, Map<String, String> headers, String json) {
    responseEnded = true;
    var head =
        new StringBuilder("HTTP/1.1 " + status + " Scripted\r\ncontent-type: application/json\r\n");
    headers.forEach((name, value) -> head.append(name).append(": ").append(value).append("\r\n"));
    write(head + "content-length: " + countUtf8Bytes(json) + "\r\n\r\n" + json);
  }

  synchronized void sendEvents(String events, boolean isLast) {
    responseEnded |= isLast;
    String head = streaming ? "" : STREAM_HEADERS;
    streaming = true;
    String chunk =
        events.isEmpty()
            ? ""
            : Integer.toHexString(countUtf8Bytes(events)) + "\r\n" + events + "\r\n";
    write(head + chunk + (isLast ? "0\r\n\r\n" : ""));
  }

  void disconnect() {
    responseEnded = true;
    closeSocket(socket);
  }

  void handleClientDisconnect() {
    if (!responseEnded) {
      cancellation.complete(null);
    }
  }

  CompletableFuture<Void> getCancellation() {
    return cancellation;
  }

  private static int countUtf8Bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8).length;
  }

  private void write(String text) {
    try {
      socket.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      handleClientDisconnect();
    }
  }

  static void closeSocket(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
