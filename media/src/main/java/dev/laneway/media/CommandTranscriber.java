package dev.laneway.media;

import com.google.common.io.MoreFiles;
import dev.laneway.plugin.FileData;
import dev.laneway.support.process.Command;
import dev.laneway.support.process.ProcessCalls;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Transcribes with a local command. The transcript is the text file that it writes to {@code
 * {{OutputDir}}}, or else its standard output.
 */
public record CommandTranscriber(
    String executable,
    List<String> arguments,
    @Nullable String language,
    Duration timeout,
    Map<String, String> environment)
    implements Transcriber {

  @Override
  public String transcribeAudio(FileData audio) throws IOException, InterruptedException {
    try (var directory = TemporaryDirectory.create()) {
      Path audioFile = Files.write(directory.path().resolve(audio.name()), audio.bytes());
      Path outputBase = directory.path().resolve(MoreFiles.getNameWithoutExtension(audioFile));
      List<String> commandLine = new ArrayList<>(List.of(executable));
      for (String argument : arguments) {
        commandLine.add(
            argument
                .replace("{{MediaPath}}", audioFile.toString())
                .replace("{{AttachmentPath}}", audioFile.toString())
                .replace("{{MediaDir}}", directory.path().toString())
                .replace("{{OutputDir}}", directory.path().toString())
                .replace("{{OutputBase}}", outputBase.toString())
                .replace("{{Language}}", language == null ? "auto" : language));
      }
      String output =
          ProcessCalls.runCommand(new Command(commandLine, directory.path(), environment), timeout);
      Path textFile = Path.of(outputBase + ".txt");
      if (!Files.isRegularFile(textFile)) {
        return output;
      }
      if (Files.size(textFile) > ProcessCalls.MAX_OUTPUT_BYTES) {
        throw new IOException("the transcript exceeds " + ProcessCalls.MAX_OUTPUT_BYTES + " bytes");
      }
      return new String(Files.readAllBytes(textFile), StandardCharsets.UTF_8);
    }
  }
}
