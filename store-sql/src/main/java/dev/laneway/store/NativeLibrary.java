package dev.laneway.store;

import static java.util.Objects.requireNonNull;

import dev.laneway.support.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteJDBCLoader;
import org.sqlite.util.LibraryLoaderUtil;

/**
 * Caches the SQLite driver's native library in the database's directory. By default the driver
 * extracts it at every start, which is slow, fails on a full disk, and leaks a file after each
 * kill. The driver falls back to that if the cached library is missing or does not load.
 */
final class NativeLibrary {
  private static final Logger log = LoggerFactory.getLogger(NativeLibrary.class);

  // The driver reads the library's path only from this system property.
  private static final String LIBRARY_PATH_PROPERTY = "org.sqlite.lib.path";

  private NativeLibrary() {}

  /** Extracts the library unless it is cached, and configures the driver to load it. */
  static void install(Path database) {
    if (System.getProperty(LIBRARY_PATH_PROPERTY) == null
        && !Files.exists(getLibraryPath(database))) {
      try {
        extractLibrary(getLibraryPath(database));
      } catch (IOException e) {
        log.debug("Failed to extract the SQLite native library for {}: {}", database, e.toString());
      }
    }
    useIfInstalled(database);
  }

  static void useIfInstalled(Path database) {
    if (System.getProperty(LIBRARY_PATH_PROPERTY) == null
        && Files.exists(getLibraryPath(database))) {
      System.setProperty(
          LIBRARY_PATH_PROPERTY, String.valueOf(getLibraryPath(database).getParent()));
    }
  }

  private static Path getLibraryPath(Path database) {
    String build = "sqlite-" + SQLiteJDBCLoader.getVersion() + "-" + System.getProperty("os.arch");
    return database
        .toAbsolutePath()
        .resolveSibling("native")
        .resolve(build)
        .resolve(LibraryLoaderUtil.getNativeLibName());
  }

  private static void extractLibrary(Path library) throws IOException {
    String resource =
        LibraryLoaderUtil.getNativeLibResourcePath() + "/" + LibraryLoaderUtil.getNativeLibName();
    try (InputStream content = SQLiteJDBCLoader.class.getResourceAsStream(resource)) {
      if (content == null) {
        return;
      }
      Path directory = PrivateFiles.createDirectory(requireNonNull(library.getParent()));
      Path temporaryFile = Files.createTempFile(directory, "partial", null);
      try {
        // A truncated library can crash the process that loads it, so sync before the rename.
        Files.write(temporaryFile, content.readAllBytes(), StandardOpenOption.SYNC);
        Files.move(temporaryFile, library, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(temporaryFile);
      }
    }
  }
}
