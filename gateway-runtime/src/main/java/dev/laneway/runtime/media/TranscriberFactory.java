package dev.laneway.runtime.media;

import dev.laneway.media.CommandTranscriber;
import dev.laneway.media.MediaConfig;
import dev.laneway.media.Transcriber;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.TranscriptionService;
import dev.laneway.runtime.config.AgentsConfig;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.extension.PluginContextFactory;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.plugin.LoadedPlugin;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Creates an agent's transcribers from the current configuration. */
final class TranscriberFactory {
  private final LoadedConfig loaded;
  private final Installation installation;
  private final Time time;
  private final MediaConfig media;

  TranscriberFactory(LoadedConfig loaded, Installation installation, Time time) {
    this.installation = installation;
    this.loaded = loaded;
    this.time = time;
    this.media = loaded.config().tools().media();
  }

  /** Returns the configured transcribers or, if there are none, those of the agent's providers. */
  List<Transcriber> createTranscribers(String agentId) {
    List<MediaConfig.Model> entries = media.listAudioModels();
    if (!entries.isEmpty()) {
      return entries.stream().map(this::createTranscriber).toList();
    }
    AgentsConfig agents = loaded.config().agents();
    return agents
        .resolveAgentsById()
        .getOrDefault(agentId, agents.defaults().agent())
        .listModels()
        .stream()
        .map(reference -> reference.split("/", 2)[0].strip())
        .distinct()
        .filter(provider ->
            findService(provider)
                .flatMap(found -> found.service().findDefaultModel(provider))
                .isPresent())
        .map(provider ->
            createProviderTranscriber(
                provider, null, media.audio().language(), media.audio().timeoutSeconds()))
        .toList();
  }

  private Transcriber createTranscriber(MediaConfig.Model entry) {
    String language = entry.language() != null ? entry.language() : media.audio().language();
    Duration timeout =
        Objects.requireNonNullElse(entry.timeoutSeconds(), media.audio().timeoutSeconds());
    if (entry.command() == null) {
      return createProviderTranscriber(
          Objects.requireNonNull(entry.provider()), entry.model(), language, timeout);
    }
    // Speech recognizers keep their model files under the home directory.
    return new CommandTranscriber(
        entry.command(),
        entry.args(),
        language,
        timeout,
        Map.of(
            "HOME",
            loaded
                .environment()
                .variables()
                .getOrDefault("HOME", System.getProperty("user.home"))));
  }

  private Transcriber createProviderTranscriber(
      String provider, @Nullable String model, @Nullable String language, Duration timeout) {
    return audio -> {
      PluginService found =
          findService(provider)
              .orElseThrow(() ->
                  new IOException("no plugin transcribes audio with the provider " + provider));
      TranscriptionService service = found.service();
      String name =
          Optional.ofNullable(model)
              .or(() -> service.findDefaultModel(provider))
              .orElseThrow(() ->
                  new IOException(
                      "the entry of tools.media.models for the provider "
                          + provider
                          + " needs a model"));
      try {
        return service.transcribeAudio(
            new TranscriptionService.TranscriptionRequest(provider, name, audio, language, timeout),
            PluginContextFactory.createContext(
                found.plugin(), loaded, installation.getStateDirectory(), time));
      } catch (IOException e) {
        throw service.isTransient(e) ? new Transcriber.TransientException(e.toString(), e) : e;
      }
    };
  }

  private record PluginService(LoadedPlugin plugin, TranscriptionService service) {}

  /**
   * Prefers the plugin that was loaded last, because the bundled service accepts every provider.
   */
  private Optional<PluginService> findService(String provider) {
    return installation.getPlugins().getPlugins().reversed().stream()
        .flatMap(plugin ->
            plugin.transcriptionServices().stream()
                .map(service -> new PluginService(plugin, service)))
        .filter(found -> found.service().supportsProvider(provider))
        .findFirst();
  }
}
