package dev.laneway.remote;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.Json;
import dev.laneway.support.PlatformHttp;
import dev.laneway.support.agent.ReplyTooLargeException;
import dev.laneway.support.agent.SseReader;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import okhttp3.Call;
import okhttp3.MediaType;
import okhttp3.Response;
import okio.BufferedSource;
import org.jspecify.annotations.Nullable;

/** One HTTP request, whose response is a JSON document or a stream of JSON events. */
final class RemoteCall implements AutoCloseable {
  private static final long MAX_DOCUMENT_BYTES = 8 << 20;
  private static final long MAX_ERROR_BYTES = 4096;

  private final Call call;
  private @Nullable Response response;
  private @Nullable SseReader events;
  private boolean documentRead;
  private volatile boolean closed;

  RemoteCall(Call call) {
    this.call = call;
  }

  /** Returns the next JSON object, or null at the end. The first invocation sends the request. */
  @Nullable JsonNode readNext() throws RemoteFailure, InterruptedException {
    try {
      if (response == null) {
        response = call.execute();
        requireSuccess(response);
        MediaType type = response.body().contentType();
        events =
            type != null && type.subtype().equals("event-stream")
                ? new SseReader(response.body().source())
                : null;
      }
      return events == null ? readDocument(response.body().source()) : readEvent(events);
    } catch (ReplyTooLargeException e) {
      throw RemoteFailure.ofExcessiveOutput(String.valueOf(e.getMessage()));
    } catch (ProtocolException e) {
      // OkHttp also reports a body that is shorter than its declared length this way.
      throw response == null
          ? RemoteFailure.ofMalformedOutput(
              "The response is not HTTP: " + RemoteFailure.quoteText(e.toString()))
          : classifyError(e);
    } catch (IOException e) {
      throw classifyError(e);
    }
  }

  JsonNode readRequired() throws RemoteFailure, InterruptedException {
    JsonNode document = readNext();
    if (document == null) {
      throw RemoteFailure.ofMalformedOutput("The response is empty.");
    }
    return document;
  }

  private static RemoteFailure classifyError(IOException error) throws InterruptedException {
    ChannelException classified = PlatformHttp.failed("the agent's server", error);
    return RemoteFailure.ofTransient(
        classified.failure() instanceof Failure.Unavailable
            ? RemoteFailure.Kind.UNAVAILABLE
            : RemoteFailure.Kind.DISCONNECTED,
        String.valueOf(classified.getMessage()),
        Duration.ZERO);
  }

  private static void requireSuccess(Response response) throws RemoteFailure, IOException {
    if (response.isSuccessful()) {
      return;
    }
    int status = response.code();
    String detail =
        "HTTP %d from %s: %s"
            .formatted(
                status,
                response.request().url().encodedPath(),
                RemoteFailure.quoteText(response.peekBody(MAX_ERROR_BYTES).string()));
    if (status == 408 || status == 429 || status >= 500) {
      // A handler or a proxy can return any other 5xx status after the agent has started.
      boolean mayHaveStarted = status >= 500 && status != 503;
      throw RemoteFailure.ofTransient(
          mayHaveStarted ? RemoteFailure.Kind.DISCONNECTED : RemoteFailure.Kind.UNAVAILABLE,
          detail,
          PlatformHttp.retryAfter(response, Duration.ZERO));
    }
    boolean isMisconfigured = status < 400 || (status >= 401 && status <= 407);
    throw new RemoteFailure(
        isMisconfigured ? RemoteFailure.Kind.MISCONFIGURED : RemoteFailure.Kind.REQUEST,
        "the remote agent's server rejected the request (" + status + ")",
        isMisconfigured
            ? detail + " Check runtime.url and runtime.headers; redirects are not followed."
            : detail,
        status,
        Duration.ZERO);
  }

  private @Nullable JsonNode readDocument(BufferedSource source) throws IOException, RemoteFailure {
    if (documentRead) {
      return null;
    }
    documentRead = true;
    if (source.request(MAX_DOCUMENT_BYTES + 1)) {
      throw new ReplyTooLargeException("the response", MAX_DOCUMENT_BYTES, "bytes");
    }
    return parseObject(source.readUtf8());
  }

  private static @Nullable JsonNode readEvent(SseReader events)
      throws IOException, RemoteFailure, InterruptedException {
    SseReader.Event event;
    do {
      event = events.readEvent();
    } while (event != null && event.data().isBlank());
    return event == null ? null : parseObject(event.data());
  }

  private static JsonNode parseObject(String text) throws RemoteFailure {
    JsonNode json = Json.parseOrMissing(text.getBytes(StandardCharsets.UTF_8));
    if (!json.isObject()) {
      throw RemoteFailure.ofMalformedOutput(
          "Expected a JSON object, but received: " + RemoteFailure.quoteText(text));
    }
    return json;
  }

  /** Closes the connection. Any thread can call this. */
  void cancel() {
    call.cancel();
  }

  boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    closed = true;
    if (response != null) {
      // Closing waits up to 100 ms for the end of a stream, which must not delay the answer.
      Thread.startVirtualThread(response::close);
    }
  }
}
