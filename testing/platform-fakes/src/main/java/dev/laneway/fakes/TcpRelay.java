package dev.laneway.fakes;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * A TCP proxy for a request-response server on loopback. It adds latency and counts round trips.
 */
public final class TcpRelay implements AutoCloseable {
  private final ServerSocket serverSocket =
      new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicLong roundTripCount = new AtomicLong();
  private final int serverPort;
  private final Duration delay;
  private volatile long maxRequestBytes = Long.MAX_VALUE;

  /**
   * Starts a relay.
   *
   * @param delay the latency added to each round trip
   */
  public TcpRelay(int serverPort, Duration delay) throws IOException {
    this.serverPort = serverPort;
    this.delay = delay;
    Thread.ofPlatform().daemon().start(this::acceptConnections);
  }

  public int getPort() {
    return serverSocket.getLocalPort();
  }

  /** Returns the number of client writes that opened a connection or followed a server write. */
  public long getRoundTripCount() {
    return roundTripCount.get();
  }

  /** Drops the part of a request beyond {@code bytes} and leaves the connection open. */
  public void stallAfterBytes(long bytes) {
    maxRequestBytes = bytes;
  }

  private void acceptConnections() {
    try {
      while (true) {
        Socket client = serverSocket.accept();
        sockets.add(client);
        Thread.ofPlatform().daemon().start(() -> relayRequests(client));
      }
    } catch (IOException _) {
      // The relay was closed.
    }
  }

  private void relayRequests(Socket client) {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      var requestBytes = new AtomicLong();
      Thread.ofPlatform().daemon().start(() -> relayResponses(server, client, requestBytes));
      byte[] buffer = new byte[1 << 16];
      for (int bytesRead; (bytesRead = client.getInputStream().read(buffer)) >= 0; ) {
        long previousBytes = requestBytes.getAndAdd(bytesRead);
        if (previousBytes == 0) {
          roundTripCount.incrementAndGet();
          LockSupport.parkNanos(delay.toNanos());
        }
        server
            .getOutputStream()
            .write(buffer, 0, Math.clamp(maxRequestBytes - previousBytes, 0, bytesRead));
      }
    } catch (IOException _) {
      // One peer disconnected. Closing both sockets propagates that to the other.
    } finally {
      sockets.remove(client);
    }
  }

  private static void relayResponses(Socket server, Socket client, AtomicLong requestBytes) {
    try (client) {
      byte[] buffer = new byte[1 << 16];
      for (int bytesRead; (bytesRead = server.getInputStream().read(buffer)) >= 0; ) {
        requestBytes.set(0);
        client.getOutputStream().write(buffer, 0, bytesRead);
      }
    } catch (IOException _) {
      // One peer disconnected. Closing the client socket propagates that to the other.
    }
  }

  @Override
  public void close() throws IOException {
    serverSocket.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
