package dev.laneway.fakes;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Selects loopback ports for programs that cannot report the port that they were assigned. */
public final class Ports {
  private static final int MIN_PORT = 10_000;
  private static final int FIRST_EPHEMERAL_PORT = 32_768;
  private static final int MAX_ATTEMPTS = 100;

  private Ports() {}

  /**
   * Returns an unused port below the ephemeral range, so that the kernel cannot assign it to
   * another socket while the program starts or restarts.
   */
  public static int findFreePort() {
    for (int attempt = 1; ; attempt++) {
      int port = ThreadLocalRandom.current().nextInt(MIN_PORT, FIRST_EPHEMERAL_PORT);
      try (var _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return port;
      } catch (IOException e) {
        if (!(e instanceof BindException) || attempt == MAX_ATTEMPTS) {
          throw new UncheckedIOException(e);
        }
      }
    }
  }
}
