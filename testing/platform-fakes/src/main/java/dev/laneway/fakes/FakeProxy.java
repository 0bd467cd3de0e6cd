package dev.laneway.fakes;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import okhttp3.Credentials;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;

/**
 * A TLS-inspecting HTTP proxy that requires Basic authentication. It serves only hosts in the
 * reserved {@code .test} domain, which have no DNS entry, by connecting to the requested port on
 * loopback. It terminates each tunnel's TLS with a certificate from its own authority, so a
 * cleartext fake can be reached as {@code https://name.test:port}.
 */
public final class FakeProxy implements AutoCloseable {
  public static final String USERNAME = "corp\\ada";
  public static final String PASSWORD = "p@ss:w+rd/0123";

  private static final String AUTHORIZATION_HEADER = "proxy-authorization:";
  private static final String END_OF_HEAD = "\r\n\r\n";

  private final HeldCertificate authority =
      new HeldCertificate.Builder().certificateAuthority(0).commonName("Test CA").build();
  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final List<String> requests = new CopyOnWriteArrayList<>();

  private FakeProxy() throws IOException {}

  public static FakeProxy start() throws IOException {
    var proxy = new FakeProxy();
    Thread.startVirtualThread(proxy::acceptConnections);
    return proxy;
  }

  /** Returns the proxy's URL with its credentials. */
  public String getUrl() {
    return "http://%s:%s@127.0.0.1:%d"
        .formatted(
            URLEncoder.encode(USERNAME, StandardCharsets.UTF_8),
            URLEncoder.encode(PASSWORD, StandardCharsets.UTF_8),
            getPort());
  }

  public int getPort() {
    return server.getLocalPort();
  }

  public X509Certificate getAuthority() {
    return authority.certificate();
  }

  /** Writes the authority's certificate to {@code ca.pem} in {@code directory}. */
  public Path writeCaFile(Path directory) throws IOException {
    return Files.writeString(directory.resolve("ca.pem"), authority.certificatePem());
  }

  /** Returns {@code <method> <host>} for each accepted connection. */
  public List<String> getRequests() {
    return List.copyOf(requests);
  }

  private void acceptConnections() {
    try {
      while (true) {
        Socket client = server.accept();
        sockets.add(client);
        Thread.startVirtualThread(() -> serveConnection(client));
      }
    } catch (IOException _) {
      // The proxy was closed.
    }
  }

  private void serveConnection(Socket client) {
    try (client) {
      client.setTcpNoDelay(true);
      String head = readHead(client.getInputStream());
      String[] requestLine = head.split(" ", 3);
      boolean isTunnel = requestLine[0].equals("CONNECT");
      URI target = URI.create(isTunnel ? "https://" + requestLine[1] : requestLine[1]);
      String host = String.valueOf(target.getHost());
      if (!isAuthorized(head)) {
        writeError(client, "407 Unauthorized\r\nProxy-Authenticate: Basic realm=test");
      } else if (!host.endsWith(".test") || target.getPort() < 0) {
        writeError(client, "403 Forbidden");
      } else {
        requests.add(requestLine[0] + " " + host);
        try (var origin = new Socket(InetAddress.getLoopbackAddress(), target.getPort())) {
          origin.setTcpNoDelay(true);
          if (isTunnel) {
            writeHead(client, "HTTP/1.1 200 OK");
            relayBytes(acceptTls(client, host), origin);
          } else {
            writeHead(
                origin,
                head.replaceFirst(" http://[^/]*", " ")
                    .replaceAll("(?i)\r\n" + AUTHORIZATION_HEADER + ".*", ""));
            relayBytes(client, origin);
          }
        }
      }
    } catch (IOException _) {
      // One peer disconnected. Closing both sockets propagates that to the other.
    } finally {
      sockets.remove(client);
    }
  }

  private static boolean isAuthorized(String head) {
    return head.lines()
        .anyMatch(line ->
            line.toLowerCase(Locale.ROOT).startsWith(AUTHORIZATION_HEADER)
                && line.endsWith(Credentials.basic(USERNAME, PASSWORD)));
  }

  private Socket acceptTls(Socket client, String host) throws IOException {
    HeldCertificate certificate =
        new HeldCertificate.Builder().addSubjectAlternativeName(host).signedBy(authority).build();
    return new HandshakeCertificates.Builder()
        .heldCertificate(certificate)
        .build()
        .sslSocketFactory()
        .createSocket(client, null, true);
  }

  private static void relayBytes(Socket client, Socket origin) throws IOException {
    Thread.startVirtualThread(() -> {
      try (client) {
        origin.getInputStream().transferTo(client.getOutputStream());
      } catch (IOException _) {
        // Closing the client socket ends the other direction.
      }
    });
    client.getInputStream().transferTo(origin.getOutputStream());
  }

  private static String readHead(InputStream input) throws IOException {
    var head = new StringBuilder();
    while (head.indexOf(END_OF_HEAD, head.length() - END_OF_HEAD.length()) < 0) {
      int nextByte = input.read();
      if (nextByte < 0) {
        throw new EOFException();
      }
      head.append((char) nextByte);
    }
    return head.toString().strip();
  }

  private static void writeError(Socket socket, String status) throws IOException {
    writeHead(
        socket,
        String.join("\r\n", "HTTP/1.1 " + status, "Connection: close", "Content-Length: 0"));
  }

  private static void writeHead(Socket socket, String head) throws IOException {
    socket.getOutputStream().write((head + END_OF_HEAD).getBytes(StandardCharsets.ISO_8859_1));
  }

  @Override
  public void close() throws IOException {
    server.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
