package dev.laneway.imessage;

import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.Downloads;
import dev.laneway.support.process.Command;
import dev.laneway.support.process.ProcessCalls;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Converts HEIC and HEIF photos, which models do not accept, to JPEG with macOS's {@code sips}. */
final class HeicConverter {
  static final Path SIPS = Path.of("/usr/bin/sips");
  static final String OUTPUT_TYPE = "image/jpeg";
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /**
   * The length of the output's longer side, which keeps a camera photo within providers' limits.
   */
  private static final int MAX_PIXELS = 2048;

  private final Path executable;

  HeicConverter(Path executable) {
    this.executable = executable;
  }

  /** Returns {@code attachment} with the name and media type that it has after conversion. */
  static Attachment.Remote describeOutput(Attachment.Remote attachment) {
    return attachment.mediaType().matches("(?i)image/hei[cf](-sequence)?")
        ? new Attachment.Remote(
            attachment.name().replaceFirst("(?i)\\.hei[cf]$", "") + ".jpg",
            OUTPUT_TYPE,
            attachment.size(),
            attachment.locator())
        : attachment;
  }

  /**
   * Returns true if {@code attachment} is declared as JPEG and {@code bytes} is a HEIF container.
   */
  static boolean needsConversion(Attachment.Remote attachment, byte[] bytes) {
    return attachment.mediaType().equals(OUTPUT_TYPE)
        && bytes.length >= 8
        && new String(bytes, 4, 4, StandardCharsets.US_ASCII).equals("ftyp");
  }

  byte[] convertToJpeg(Path input, long maxBytes) throws ChannelException, InterruptedException {
    try {
      Path output = Files.createTempFile("laneway-imessage", ".jpg");
      try {
        runSips(input, output);
        return Downloads.read(Files.newInputStream(output), Files.size(output), maxBytes);
      } finally {
        Files.deleteIfExists(output);
      }
    } catch (IOException e) {
      throw new ChannelException(
          new Failure.Rejected(), "cannot convert the HEIC photo: " + e.getMessage(), e);
    }
  }

  private void runSips(Path input, Path output) throws IOException, InterruptedException {
    List<String> arguments =
        List.of(
            executable.toString(),
            "-s",
            "format",
            "jpeg",
            "-Z",
            Integer.toString(MAX_PIXELS),
            input.toAbsolutePath().toString(),
            "--out",
            output.toString());
    ProcessCalls.runCommand(
        new Command(arguments, Path.of("").toAbsolutePath(), Map.of()), TIMEOUT);
    if (Files.size(output) == 0) {
      throw new IOException("sips wrote no image");
    }
  }
}
