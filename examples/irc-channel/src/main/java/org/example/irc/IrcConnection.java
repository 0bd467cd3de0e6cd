package org.example.irc;

import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.TlsTrust;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** One socket to the server. One thread reads, and any thread may write. */
final class IrcConnection implements AutoCloseable {
  private static final int CONNECT_TIMEOUT_MILLIS = 15_000;
  private static final int IDLE_TIMEOUT_MILLIS = 60_000;
  private static final int MAX_LINE_BYTES = 8192;

  private final Socket socket;
  private final InputStream input;

  private IrcConnection(Socket socket) throws IOException {
    this.socket = socket;
    this.input = new BufferedInputStream(socket.getInputStream());
  }

  static IrcConnection open(IrcPlugin.Config config, NetworkSettings network) throws IOException {
    Socket socket = config.tls() ? createTlsSocket(network) : new Socket();
    try {
      socket.connect(new InetSocketAddress(config.host(), config.port()), CONNECT_TIMEOUT_MILLIS);
      socket.setSoTimeout(IDLE_TIMEOUT_MILLIS);
      socket.setTcpNoDelay(true);
      return new IrcConnection(socket);
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  private static Socket createTlsSocket(NetworkSettings network) throws IOException {
    var socket =
        (SSLSocket) TlsTrust.of(network.certificates()).context().getSocketFactory().createSocket();
    SSLParameters parameters = socket.getSSLParameters();
    // Without this, a valid certificate of any host is accepted.
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    return socket;
  }

  /** Reads a line. It pings a silent server once, and throws if that stays silent. */
  IrcLine readLine() throws IOException {
    var line = new ByteArrayOutputStream();
    boolean pinged = false;
    while (line.size() < MAX_LINE_BYTES) {
      try {
        int value = input.read();
        if (value < 0) {
          throw new EOFException("the server closed the connection");
        } else if (value == '\n') {
          return IrcLine.parse(line.toString(StandardCharsets.UTF_8));
        } else if (value != '\r') {
          line.write(value);
        }
      } catch (SocketTimeoutException e) {
        if (pinged) {
          throw e;
        }
        pinged = true;
        writeLines("PING :idle");
      }
    }
    throw new IOException("the server sent a line of more than " + MAX_LINE_BYTES + " bytes");
  }

  synchronized void writeLines(String... lines) throws IOException {
    socket
        .getOutputStream()
        .write((String.join("\r\n", lines) + "\r\n").getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
