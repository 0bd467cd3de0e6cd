package dev.laneway.runtime.installation;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The file from which CLI commands read the gateway's port. It is valid only while the gateway
 * holds its lock. A lock is used because it ends with the process, whereas process ids are reused,
 * especially in containers.
 */
public final class PortLockFile implements AutoCloseable {
  private final Path file;
  private @Nullable FileChannel lockedChannel;

  public PortLockFile(StateDirectory stateDirectory) {
    this.file = stateDirectory.resolve("gateway-running");
  }

  /** Writes {@code port} and locks the file until {@link #close} or process exit. */
  public void publishPort(int port) throws IOException {
    Path temporaryFile = Files.createTempFile(file.getParent(), ".draft", null);
    try {
      Files.writeString(temporaryFile, port + "\n");
      lockedChannel = FileChannel.open(temporaryFile, StandardOpenOption.WRITE);
      lockedChannel.lock();
      Files.move(temporaryFile, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporaryFile);
    }
  }

  OptionalInt readPort() {
    if (!Files.exists(file)) {
      return OptionalInt.empty();
    }
    try (FileChannel channel = FileChannel.open(file)) {
      if (!isLocked(channel)) {
        return OptionalInt.empty();
      }
      String port = Channels.newReader(channel, StandardCharsets.UTF_8).readAllAsString();
      return OptionalInt.of(Integer.parseInt(port.strip()));
    } catch (IOException e) {
      throw new OperatorException(
          "Cannot read " + file + ": " + StateDirectory.describeError(e) + ".", e);
    }
  }

  private static boolean isLocked(FileChannel channel) throws IOException {
    try {
      return channel.tryLock(0, Long.MAX_VALUE, /* shared= */ true) == null;
    } catch (OverlappingFileLockException _) {
      return true; // This process holds the lock.
    }
  }

  @Override
  public void close() throws IOException {
    if (lockedChannel != null) {
      lockedChannel.close();
    }
  }
}
