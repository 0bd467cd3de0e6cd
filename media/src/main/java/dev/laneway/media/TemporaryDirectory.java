package dev.laneway.media;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A private directory that is deleted with its content on close. */
public record TemporaryDirectory(Path path) implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(TemporaryDirectory.class);

  public static TemporaryDirectory create() throws IOException {
    return new TemporaryDirectory(Files.createTempDirectory("laneway-media-").toAbsolutePath());
  }

  @Override
  public void close() {
    try {
      MoreFiles.deleteRecursively(path, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException e) {
      log.warn("Cannot delete the temporary directory {}: {}", path, e.toString());
    }
  }
}
