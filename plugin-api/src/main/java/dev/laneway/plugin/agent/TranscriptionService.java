package dev.laneway.plugin.agent;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.context.PluginContext;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Converts speech to text with the model providers that a plugin knows. */
public interface TranscriptionService {
  /** Returns true if {@link #transcribeAudio} accepts {@code provider}. */
  default boolean supportsProvider(String provider) {
    return true;
  }

  /** Returns the model to use if the configuration names only {@code provider}. */
  Optional<String> findDefaultModel(String provider);

  /**
   * Returns the transcript, which is blank if the audio has no speech.
   *
   * @throws IOException with a message for the operator
   */
  String transcribeAudio(TranscriptionRequest request, PluginContext context)
      throws IOException, InterruptedException;

  /** Returns true if the request that failed with {@code error} may succeed when repeated. */
  default boolean isTransient(IOException error) {
    return false;
  }

  /**
   * One transcription.
   *
   * @param language null to detect the language
   */
  record TranscriptionRequest(
      String provider, String model, FileData audio, @Nullable String language, Duration timeout) {}
}
