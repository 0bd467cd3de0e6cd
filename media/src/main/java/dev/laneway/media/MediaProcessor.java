package dev.laneway.media;

import dev.laneway.pipeline.api.AttachmentProcessor.Result;
import dev.laneway.pipeline.api.AttachmentProcessor.Transcript;
import dev.laneway.pipeline.api.AttachmentProcessor.Unreadable;
import dev.laneway.pipeline.api.AttachmentProcessor.Usable;
import dev.laneway.plugin.FileData;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends audio to the agent's transcribers, and every other attachment to a worker process. */
public final class MediaProcessor {
  private static final Logger log = LoggerFactory.getLogger(MediaProcessor.class);

  /** Transcription servers select the decoder by extension, and know only these spellings. */
  private static final Map<String, String> EXTENSIONS_BY_SUBTYPE =
      Map.of(
          "mpeg",
          "mp3",
          "mp4",
          "m4a",
          "opus",
          "ogg",
          "vorbis",
          "ogg",
          "wave",
          "wav",
          "vnd.wave",
          "wav");

  private static final Pattern AUDIO_TYPE =
      Pattern.compile("audio/(?:x-)?([a-z0-9][a-z0-9.]{0,19}).*");

  private final WorkerPool workers;
  private final MediaConfig config;
  private final Supplier<List<Transcriber>> transcriberSupplier;

  public MediaProcessor(
      WorkerPool workers, MediaConfig config, Supplier<List<Transcriber>> transcriberSupplier) {
    this.workers = workers;
    this.config = config;
    this.transcriberSupplier = transcriberSupplier;
  }

  public Result processFile(FileData file) throws InterruptedException {
    if (file.bytes().length == 0) {
      return new Unreadable("it is empty", false);
    }
    if (file.mediaType().startsWith("audio/")) {
      return transcribeAudio(file.mediaType(), file.bytes());
    }
    WorkerProtocol.Response response;
    try {
      response = workers.convertFile(file, config.parser());
    } catch (IOException e) {
      log.warn("A media worker failed: {}", e.getMessage());
      return new Unreadable("the parser process failed", true);
    }
    var converted = new FileData(file.name(), response.mediaType(), response.content());
    return switch (response.kind()) {
      case TEXT -> new Usable(converted, null, response.notice());
      case PDF ->
          new Usable(
              new FileData(file.name(), "application/pdf", file.bytes()),
              converted,
              response.notice());
      case IMAGE ->
          new Usable(
              response.content().length > 0
                  ? converted
                  : new FileData(file.name(), response.mediaType(), file.bytes()),
              null,
              response.notice());
      case AUDIO -> transcribeAudio(response.mediaType(), file.bytes());
      case UNREADABLE -> new Unreadable(response.notice(), false);
    };
  }

  private Result transcribeAudio(String mediaType, byte[] bytes) throws InterruptedException {
    if (!config.audio().enabled()) {
      return new Unreadable("transcription is disabled by `tools.media.audio.enabled`", false);
    }
    List<Transcriber> transcribers = transcriberSupplier.get();
    if (transcribers.isEmpty()) {
      return new Unreadable("no transcription model is configured in `tools.media.models`", false);
    }
    Matcher matcher = AUDIO_TYPE.matcher(mediaType.toLowerCase(Locale.ROOT));
    String subtype = matcher.matches() ? matcher.group(1) : "ogg";
    var audio =
        new FileData(
            "audio." + EXTENSIONS_BY_SUBTYPE.getOrDefault(subtype, subtype),
            "audio/" + subtype,
            bytes);
    boolean retryable = false;
    for (Transcriber transcriber : transcribers) {
      try {
        String text = transcriber.transcribeAudio(audio).strip();
        return text.isEmpty()
            ? new Unreadable("no speech was recognized in it", false)
            : new Transcript(text);
      } catch (IOException e) {
        log.warn("Transcription failed: {}", e.getMessage());
        retryable |= e instanceof Transcriber.TransientException;
      }
    }
    return new Unreadable(
        "its transcription failed (see `tools.media.models` and the gateway's log)", retryable);
  }
}
