package dev.laneway.media;

import dev.laneway.plugin.FileData;
import java.io.IOException;

/** Converts speech to text. */
public interface Transcriber {
  /**
   * Returns the transcript of {@code audio}, which is blank if it has no speech.
   *
   * @param audio has a generated name, whose extension matches its format
   * @throws IOException with a message for the operator; a {@link TransientException} if a retry
   *     may succeed
   */
  String transcribeAudio(FileData audio) throws IOException, InterruptedException;

  /** A failure that a retry may not repeat, such as a rate limit or a connection error. */
  final class TransientException extends IOException {
    private static final long serialVersionUID = 1;

    public TransientException(String message, Throwable cause) {
      super(message, cause);
    }
  }
}
