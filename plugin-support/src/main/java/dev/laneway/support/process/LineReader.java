package dev.laneway.support.process;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Splits a stream at line feeds, in bounded memory. No other character ends a line, because JSON
 * strings may contain an unescaped U+2028.
 */
final class LineReader {
  private final InputStream input;
  private final int maxLineBytes;
  private final byte[] buffer = new byte[8192];
  private int start;
  private int end;

  /**
   * A line without its line feed.
   *
   * @param truncated true if the line exceeded {@code maxLineBytes} and {@code bytes} is only its
   *     prefix
   */
  record Line(byte[] bytes, boolean truncated) {}

  LineReader(InputStream input, int maxLineBytes) {
    this.input = input;
    this.maxLineBytes = maxLineBytes;
  }

  /** Returns the next line, or null at the end of the stream. The final line feed is optional. */
  @Nullable Line readLine() throws IOException {
    var line = new ByteArrayOutputStream();
    boolean truncated = false;
    while (start < end || fillBuffer()) {
      int lineEnd = start;
      while (lineEnd < end && buffer[lineEnd] != '\n') {
        lineEnd++;
      }
      int copyLength = Math.min(lineEnd - start, maxLineBytes - line.size());
      line.write(buffer, start, copyLength);
      truncated |= copyLength < lineEnd - start;
      start = lineEnd + 1;
      if (lineEnd < end) {
        return new Line(line.toByteArray(), truncated);
      }
    }
    return line.size() == 0 ? null : new Line(line.toByteArray(), truncated);
  }

  private boolean fillBuffer() throws IOException {
    start = 0;
    end = input.read(buffer);
    return end >= 0;
  }
}
