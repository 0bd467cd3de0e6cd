package dev.laneway.embedded.mcp;

import dev.laneway.support.process.JsonProcess;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.time.Duration;
import okio.BufferedSource;
import org.jspecify.annotations.Nullable;

/**
 * Reads server-sent events, and keeps the {@code id} and {@code retry} fields that resuming needs.
 * OkHttp's reader discards both for the empty event with which an MCP server announces them.
 */
final class ResumableEventStream {
  private static final int MAX_EVENT_BYTES = JsonProcess.MAX_LINE_BYTES;
  private static final long MIN_RETRY_MILLIS = 100;
  private static final long MAX_RETRY_MILLIS = 60_000;

  private String lastEventId = "";
  private Duration retryDelay = Duration.ofSeconds(1);

  /** Returns the id of the last complete event, or an empty string. */
  String getLastEventId() {
    return lastEventId;
  }

  Duration getRetryDelay() {
    return retryDelay;
  }

  /**
   * Returns the data of the next non-empty event, or null at the end of {@code source}.
   *
   * @throws ProtocolException if the event is too large
   */
  @Nullable String readEvent(BufferedSource source) throws IOException {
    var data = new StringBuilder();
    String eventId = lastEventId;
    while (!source.exhausted()) {
      String line = readLine(source, MAX_EVENT_BYTES - data.length());
      String value = line.substring(line.indexOf(':') + 1).strip();
      if (line.isEmpty()) {
        lastEventId = eventId;
        if (!data.isEmpty()) {
          return data.toString();
        }
      } else if (line.startsWith("data:") && !value.isEmpty()) {
        data.append(value).append('\n');
      } else if (line.startsWith("id:")) {
        eventId = value;
      } else if (line.startsWith("retry:") && value.matches("\\d{1,9}")) {
        retryDelay =
            Duration.ofMillis(
                Math.clamp(Long.parseLong(value), MIN_RETRY_MILLIS, MAX_RETRY_MILLIS));
      }
    }
    return null;
  }

  private static String readLine(BufferedSource source, int maxBytes) throws IOException {
    try {
      return source.readUtf8LineStrict(maxBytes);
    } catch (EOFException e) {
      throw source.getBuffer().size() > maxBytes
          ? new ProtocolException("an event exceeds " + MAX_EVENT_BYTES + " bytes")
          : e;
    }
  }
}
