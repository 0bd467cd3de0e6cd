package dev.laneway.mediaworker;

import dev.laneway.media.TemporaryDirectory;
import dev.laneway.support.process.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Converts HEIC and AVIF images with a system program. The worker's timeout also ends that program.
 */
final class HeifConverter {
  private static final List<List<String>> COMMANDS =
      List.of(
          List.of("heif-dec", "input.heic", "output.jpg"),
          List.of("heif-convert", "input.heic", "output.jpg"),
          List.of("sips", "-s", "format", "jpeg", "input.heic", "--out", "output.jpg"),
          List.of("magick", "heic:input.heic[0]", "output.jpg"));

  private HeifConverter() {}

  static boolean supportsType(String mediaType) {
    return Stream.of("image/heic", "image/heif", "image/avif").anyMatch(mediaType::startsWith);
  }

  /**
   * Returns the first image as JPEG, or empty if no converter is installed.
   *
   * @throws IOException if every installed converter fails
   */
  static Optional<byte[]> convertToJpeg(byte[] bytes) throws IOException, InterruptedException {
    try (var directory = TemporaryDirectory.create()) {
      List<List<String>> installed =
          COMMANDS.stream()
              .filter(arguments ->
                  new Command(arguments, directory.path(), Map.of()).locate().isPresent())
              .toList();
      if (installed.isEmpty()) {
        return Optional.empty();
      }
      Files.write(directory.path().resolve("input.heic"), bytes);
      for (List<String> arguments : installed) {
        Process process =
            new ProcessBuilder(arguments)
                .directory(directory.path().toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        process.getOutputStream().close();
        if (process.waitFor() == 0) {
          // libheif numbers its output files if the input has several images.
          Path single = directory.path().resolve("output.jpg");
          return Optional.of(
              Files.readAllBytes(
                  Files.exists(single) ? single : directory.path().resolve("output-1.jpg")));
        }
      }
      throw new IOException("no converter could decode the image: " + installed);
    }
  }
}
