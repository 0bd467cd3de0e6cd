package dev.laneway.media;

import dev.laneway.plugin.config.Setting;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code tools.media} section. */
public record MediaConfig(
    @Setting("Transcription models, tried in order; those of the agent's own providers if absent.")
        List<Model> models,
    @Setting("Voice notes and other audio.") Audio audio,
    @Setting("The processes that parse documents and scale images.") Parser parser) {

  /** A provider's transcription model, or a local command. */
  public record Model(
      @Setting("Whether it is a provider or a command; inferred if absent.") @Nullable Type type,
      @Setting(
              "A built-in provider or a key of models.providers, with an OpenAI-compatible"
                  + " /audio/transcriptions.")
          @Nullable String provider,
      @Setting("The model's name; optional for openai, groq, mistral and together.")
          @Nullable String model,
      @Setting("The media that it handles; it is skipped if this is set and lacks audio.")
          List<Capability> capabilities,
      @Setting("An executable that prints the transcript.") @Nullable String command,
      @Setting("Its arguments, in which `{{MediaPath}}` is the audio file.") List<String> args,
      @Setting("Overrides audio.language.") @Nullable String language,
      @Setting("Overrides audio.timeoutSeconds.") @Nullable Duration timeoutSeconds) {
    public Model {
      if ((provider == null) == (command == null) || (command != null && command.isBlank())) {
        throw new IllegalArgumentException("set exactly one of provider and command");
      }
      if (type != null && (type == Type.CLI) != (command != null)) {
        throw new IllegalArgumentException(
            "type cli requires command, and type provider requires provider");
      }
      requirePositive(timeoutSeconds);
    }
  }

  /** The kind of a {@link Model}. */
  public enum Type {
    PROVIDER,
    CLI
  }

  /** OpenClaw's media kinds. Only audio is handled by these models. */
  public enum Capability {
    AUDIO,
    IMAGE,
    VIDEO
  }

  /** The {@code tools.media.audio} section. */
  public record Audio(
      @Setting(value = "Whether audio is transcribed.", byDefault = "true") boolean enabled,
      @Setting("Models that are tried before tools.media.models.") List<Model> models,
      @Setting("The spoken language, as an ISO 639-1 code; detected if absent.")
          @Nullable String language,
      @Setting(value = "The timeout of one transcription.", byDefault = "60s")
          Duration timeoutSeconds) {
    public Audio {
      requirePositive(timeoutSeconds);
    }
  }

  /** The {@code tools.media.parser} section. */
  public record Parser(
      @Setting(value = "The timeout for one file.", byDefault = "60s") Duration timeoutSeconds,
      @Setting(
              value = "The maximum heap of each of the two processes, in megabytes.",
              byDefault = "512",
              min = 64)
          int memoryMb) {
    public Parser {
      requirePositive(timeoutSeconds);
    }
  }

  /** Returns the configured entries that handle audio, in order. */
  public List<Model> listAudioModels() {
    return Stream.concat(audio.models().stream(), models.stream())
        .filter(entry ->
            entry.capabilities().isEmpty() || entry.capabilities().contains(Capability.AUDIO))
        .toList();
  }

  private static void requirePositive(@Nullable Duration timeout) {
    if (timeout != null && !timeout.isPositive()) {
      throw new IllegalArgumentException("timeoutSeconds must be greater than 0");
    }
  }
}
