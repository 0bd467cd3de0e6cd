package dev.laneway.plugin.server;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP response.
 *
 * @param streamedBody writes the body in chunks instead of {@code body}; null if there is none
 */
public record WebResponse(
    int status, Map<String, String> headers, byte[] body, @Nullable StreamedBody streamedBody) {
  public WebResponse(int status, Map<String, String> headers, byte[] body) {
    this(status, headers, body, null);
  }

  /** A body whose length is not known in advance. */
  @FunctionalInterface
  public interface StreamedBody {
    /**
     * Called once, on a virtual thread. Each write is sent immediately, and throws if the client
     * has disconnected.
     */
    void writeTo(OutputStream output) throws IOException, InterruptedException;
  }

  public static WebResponse text(int status, String text) {
    return new WebResponse(
        status,
        Map.of("content-type", "text/plain; charset=utf-8"),
        text.getBytes(StandardCharsets.UTF_8));
  }
}
