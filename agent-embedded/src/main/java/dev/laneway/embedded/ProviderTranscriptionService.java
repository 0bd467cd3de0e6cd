package dev.laneway.embedded;

import dev.laneway.embedded.provider.AudioTranscription;
import dev.laneway.embedded.provider.ProviderRegistry;
import dev.laneway.plugin.agent.TranscriptionService;
import dev.laneway.plugin.context.PluginContext;
import java.io.IOException;
import java.util.Optional;

/** Transcribes audio with the providers of the {@code models} section. */
final class ProviderTranscriptionService implements TranscriptionService {
  @Override
  public Optional<String> findDefaultModel(String provider) {
    return AudioTranscription.findDefaultModel(provider);
  }

  @Override
  public String transcribeAudio(TranscriptionRequest request, PluginContext context)
      throws IOException {
    try (var providers =
        new ProviderRegistry(
            context.getSection(EmbeddedPlugin.MODELS),
            context.environment(),
            context.network(),
            context.time())) {
      return providers
          .getModel(request.provider() + "/" + request.model())
          .transcribeAudio(request.audio(), request.language(), request.timeout());
    } catch (IllegalArgumentException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public boolean isTransient(IOException error) {
    return AudioTranscription.isTransient(error);
  }
}
