package dev.laneway.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;

/** Creates files and directories with owner-only permissions, on POSIX file systems. */
public final class PrivateFiles {
  private static final String FILE_PERMISSIONS = "rw-------";
  private static final String DIRECTORY_PERMISSIONS = "rwx------";

  private PrivateFiles() {}

  /**
   * Creates {@code directory} and any missing parents. An existing directory or a link to one is
   * not modified.
   */
  public static Path createDirectory(Path directory) throws IOException {
    return Files.isDirectory(directory)
        ? directory
        : Files.createDirectories(directory, toAttributes(directory, DIRECTORY_PERMISSIONS));
  }

  /** Creates the empty {@code file}, which must not exist. */
  public static void createFile(Path file) throws IOException {
    Files.createFile(file, toAttributes(file, FILE_PERMISSIONS));
  }

  /** Sets the permissions of {@code file} to 0600 if it exists. */
  public static void restrictPermissions(Path file) throws IOException {
    if (isPosix(file) && Files.exists(file)) {
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(FILE_PERMISSIONS));
    }
  }

  private static FileAttribute<?>[] toAttributes(Path path, String permissions) {
    return isPosix(path)
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
        }
        : new FileAttribute<?>[0];
  }

  private static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
