package dev.laneway.config.source;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads configuration and secret files, with a size limit. */
public final class ConfigFileReader {
  private static final int MAX_FILE_SIZE_MB = 4;

  private ConfigFileReader() {}

  /**
   * Returns the content of {@code file}.
   *
   * @throws ConfigException if it is unreadable or exceeds {@link #MAX_FILE_SIZE_MB}
   */
  public static byte[] readBytes(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes((MAX_FILE_SIZE_MB << 20) + 1);
      if (bytes.length > MAX_FILE_SIZE_MB << 20) {
        throw createException(file, "is larger than " + MAX_FILE_SIZE_MB + " MB");
      }
      return bytes;
    } catch (NoSuchFileException e) {
      throw createException(file, "does not exist");
    } catch (AccessDeniedException e) {
      throw createException(file, "cannot be read by this user");
    } catch (IOException e) {
      throw createException(file, "cannot be read: " + e.getMessage());
    }
  }

  /** Returns the content of {@code file} as UTF-8 text, without byte-order marks. */
  public static String readText(Path file) {
    return new String(readBytes(file), StandardCharsets.UTF_8).replace("\uFEFF", "");
  }

  /**
   * Resolves {@code input} against {@code baseDirectory}, expanding a leading {@code ~} to the home
   * directory.
   */
  public static Path resolvePath(Path baseDirectory, String input) {
    boolean isHomeRelative = input.equals("~") || input.startsWith("~/");
    String path = isHomeRelative ? System.getProperty("user.home") + input.substring(1) : input;
    return baseDirectory.resolve(path).toAbsolutePath().normalize();
  }

  private static ConfigException createException(Path file, String message) {
    return new ConfigException(SourceLocation.of(file.toString()), "", "the file " + message);
  }
}
