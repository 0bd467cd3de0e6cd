package dev.laneway.support;

import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import java.io.IOException;
import java.io.InputStream;

/** Reads size-limited downloads without trusting their declared size. */
public final class Downloads {
  private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

  private Downloads() {}

  /**
   * Reads and closes {@code body}, buffering at most {@code maxBytes}.
   *
   * @param declaredBytes the declared size, for early rejection; 0 or negative if unknown
   * @throws ChannelException with {@link Failure.Rejected} if the content exceeds {@code maxBytes}
   */
  public static byte[] read(InputStream body, long declaredBytes, long maxBytes)
      throws IOException, ChannelException {
    try (body) {
      if (declaredBytes <= maxBytes) {
        byte[] bytes = body.readNBytes((int) Math.min(maxBytes, MAX_ARRAY_LENGTH));
        if (body.read() < 0) {
          return bytes;
        }
      }
      throw tooLarge(maxBytes);
    }
  }

  /** Returns the exception for a file that exceeds {@code maxBytes}. */
  public static ChannelException tooLarge(long maxBytes) {
    return new ChannelException(
        new Failure.Rejected(), "the file is larger than the limit of " + maxBytes + " bytes");
  }
}
