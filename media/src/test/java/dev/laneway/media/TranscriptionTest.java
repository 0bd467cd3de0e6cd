package dev.laneway.media;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.AttachmentProcessor.Result;
import dev.laneway.pipeline.api.AttachmentProcessor.Transcript;
import dev.laneway.plugin.FileData;
import dev.laneway.support.SettingDefaults;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TranscriptionTest {
  private static Result transcribeWith(Transcriber... transcribers) throws InterruptedException {
    try (var workers = new WorkerPool()) {
      var config =
          new MediaConfig(
              List.of(),
              SettingDefaults.of(MediaConfig.Audio.class),
              SettingDefaults.of(MediaConfig.Parser.class));
      return new MediaProcessor(workers, config, () -> List.of(transcribers))
          .processFile(
              new FileData(
                  "../$(a).oga",
                  "audio/ogg; codecs=opus",
                  "léeks".getBytes(StandardCharsets.UTF_8)));
    }
  }

  private static Transcriber createScript(String script, Duration timeout) {
    return new CommandTranscriber(
        "sh",
        List.of("-c", script, "sh", "{{MediaPath}}", "{{OutputBase}}"),
        null,
        timeout,
        Map.of());
  }

  private static Transcriber createScript(String script) {
    return createScript(script, Duration.ofMinutes(1));
  }

  @Test
  void processFile_command_readsOutputOrTextFile() throws Exception {
    assertThat(transcribeWith(createScript("basename \"$1\"; cat \"$1\"")))
        .isEqualTo(new Transcript("audio.ogg\nléeks"));
    assertThat(transcribeWith(createScript("echo progress; cp \"$1\" \"$2.txt\"")))
        .isEqualTo(new Transcript("léeks"));
  }

  @Test
  void processFile_failureOrTimeout_triesNextTranscriber() throws Exception {
    assertThat(
            transcribeWith(
                createScript("echo partial; exit 1"),
                createScript("sleep 60", Duration.ofMillis(1)),
                _ -> "last"))
        .isEqualTo(new Transcript("last"));
  }

  @Test
  void processFile_transientFailure_isRetryable() throws Exception {
    assertThat(
            transcribeWith(_ -> {
              throw new Transcriber.TransientException("HTTP 503", new IOException());
            }))
        .extracting("retryable")
        .isEqualTo(true);
    assertThat(transcribeWith(createScript("exit 1"))).extracting("retryable").isEqualTo(false);
  }

  @Test
  void processFile_noTranscriber_namesSetting() throws Exception {
    assertThat(transcribeWith()).extracting("reason").asString().contains("tools.media.models");
  }
}
