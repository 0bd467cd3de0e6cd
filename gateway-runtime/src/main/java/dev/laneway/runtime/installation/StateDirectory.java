package dev.laneway.runtime.installation;

import static java.util.Objects.requireNonNull;

import dev.laneway.config.source.ConfigFileReader;
import dev.laneway.plugin.config.Secret;
import dev.laneway.support.PrivateFiles;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The directory that holds the database, the generated token and the plugins. Only its owner has
 * access.
 */
public record StateDirectory(Path root) {
  /** The prefix of the database that a restore replaced. */
  public static final String RESTORE_BACKUP_PREFIX = "before-restore-";

  private static final String TOKEN_FILE = "gateway-token";
  private static final int TOKEN_BYTES = 24;

  public Path resolve(String name) {
    return root.resolve(name);
  }

  /** Returns the parent of each plugin's private directory. */
  public Path getPluginDataDirectory() {
    return resolve("plugin-data");
  }

  public Path getDatabaseFile() {
    return resolve("laneway.db");
  }

  /** Creates the directory if it does not exist. */
  public void create() {
    try {
      PrivateFiles.createDirectory(root);
    } catch (IOException e) {
      throw new OperatorException(
          "Cannot create the state directory %s: %s. Set LANEWAY_STATE_DIR to a writable directory."
              .formatted(root, describeError(e)),
          e);
    }
  }

  private Optional<Secret> readToken() {
    return Optional.of(resolve(TOKEN_FILE))
        .filter(Files::exists)
        .map(file -> ConfigFileReader.readText(file).strip())
        .filter(token -> !token.isEmpty())
        .map(Secret::new);
  }

  /** Returns the generated token. The first call generates and stores it. */
  public Secret getOrCreateToken() {
    return readToken()
        .orElseGet(() -> {
          byte[] randomBytes = new byte[TOKEN_BYTES];
          new SecureRandom().nextBytes(randomBytes);
          String token = HexFormat.of().formatHex(randomBytes);
          writePrivateFile(resolve(TOKEN_FILE), token + "\n");
          return new Secret(token);
        });
  }

  /** Returns the port of the gateway that uses this directory, or empty if none is running. */
  public OptionalInt findRunningPort() {
    return new PortLockFile(this).readPort();
  }

  /** Atomically replaces {@code file} with one that only its owner can read. */
  public static void writePrivateFile(Path file, String text) {
    try {
      Path directory = requireNonNull(file.getParent());
      PrivateFiles.createDirectory(directory);
      Path temporaryFile = Files.createTempFile(directory, ".draft", null);
      try {
        Files.writeString(temporaryFile, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        Files.move(temporaryFile, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(temporaryFile);
      }
    } catch (IOException e) {
      throw new OperatorException("Cannot write " + file + ": " + describeError(e) + ".", e);
    }
  }

  static String describeError(IOException e) {
    return switch (e) {
      case AccessDeniedException _ -> "permission denied";
      case FileAlreadyExistsException _ -> "a file with that path already exists";
      default -> String.valueOf(e.getMessage());
    };
  }
}
