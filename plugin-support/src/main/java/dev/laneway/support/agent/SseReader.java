package dev.laneway.support.agent;

import java.io.IOException;
import okio.BufferedSource;
import org.jspecify.annotations.Nullable;

/**
 * Parses server-sent events on the calling thread. Unlike okhttp-sse, it limits the size of lines
 * and streams, and delivers a final event that lacks its terminating blank line.
 */
public final class SseReader {
  /** Far exceeds any model's output, and ends an endless stream that has no content. */
  private static final long MAX_STREAM_CHARS = 128 << 20;

  private static final long MAX_LINE_BYTES = 8 << 20;

  /** One event; {@code type} is its {@code event} field, or empty if it has none. */
  public record Event(String type, String data) {}

  private final BufferedSource source;
  private long totalChars;

  public SseReader(BufferedSource source) {
    this.source = source;
  }

  /** Receives the events of a stream. */
  public interface Listener {
    /**
     * Handles one event.
     *
     * @param type the {@code event} field, or empty if there is none
     */
    void onEvent(String type, String data) throws IOException, InterruptedException;
  }

  public static void readEvents(BufferedSource source, Listener listener)
      throws IOException, InterruptedException {
    var reader = new SseReader(source);
    for (Event event = reader.readEvent(); event != null; event = reader.readEvent()) {
      listener.onEvent(event.type(), event.data());
    }
  }

  /** Returns the next event, or null at the end of the stream. */
  public @Nullable Event readEvent() throws IOException, InterruptedException {
    String type = "";
    var data = new StringBuilder();
    String line;
    do {
      line = readLine(source);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      if (line == null || line.isEmpty()) {
        if (!data.isEmpty()) {
          return new Event(type, data.substring(1));
        }
        type = "";

      } else if (line.startsWith("data:")) {
        data.append('\n').append(parseFieldValue(line));
        if (data.length() > MAX_LINE_BYTES) {
          throw new ReplyTooLargeException("an event", MAX_LINE_BYTES, "characters");
        }
      } else if (line.startsWith("event:")) {
        type = parseFieldValue(line);
      }
      totalChars += line == null ? 0 : line.length() + 1;
      if (totalChars > MAX_STREAM_CHARS) {
        throw new ReplyTooLargeException("the event stream", MAX_STREAM_CHARS, "characters");
      }
    } while (line != null);
    return null;
  }

  /** Returns the next line without its terminator, or null at the end of the stream. */
  private static @Nullable String readLine(BufferedSource source) throws IOException {
    if (source.indexOf((byte) '\n', 0, MAX_LINE_BYTES) < 0
        && source.getBuffer().size() >= MAX_LINE_BYTES) {
      throw new ReplyTooLargeException("a line of the event stream", MAX_LINE_BYTES, "bytes");
    }
    return source.readUtf8Line();
  }

  private static String parseFieldValue(String line) {
    int valueStart = line.indexOf(':') + 1;
    return line.substring(line.startsWith(" ", valueStart) ? valueStart + 1 : valueStart);
  }
}
