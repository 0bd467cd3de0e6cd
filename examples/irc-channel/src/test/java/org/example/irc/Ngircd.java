package org.example.irc;

import static org.awaitility.Awaitility.await;

import dev.laneway.fakes.process.ProcessTree;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import okhttp3.tls.HeldCertificate;

/** A real ngircd on loopback, with a plain port and a TLS port. */
record Ngircd(Process process, int port, int tlsPort, X509Certificate certificate)
    implements AutoCloseable {
  static final String HOST = "127.0.0.1";

  private static final String CONFIG =
      """
      [Global]
      Name = irc.test
      Info = test
      Listen = 127.0.0.1
      Ports = %1$d
      MotdPhrase = test
      [Limits]
      MaxConnectionsIP = 0
      MaxPenaltyTime = 0
      [Options]
      DNS = no
      Ident = no
      PAM = no
      IncludeDir = %3$s/none
      [SSL]
      Ports = %2$d
      CertFile = %3$s/certificate.pem
      KeyFile = %3$s/key.pem
      """;

  static Ngircd start(Path directory) throws IOException {
    HeldCertificate held =
        new HeldCertificate.Builder().rsa2048().addSubjectAlternativeName(HOST).build();
    Files.writeString(directory.resolve("certificate.pem"), held.certificatePem());
    Files.writeString(directory.resolve("key.pem"), held.privateKeyPkcs8Pem());
    int port;
    int tlsPort;
    try (ServerSocket first = openServerSocket();
        ServerSocket second = openServerSocket()) {
      port = first.getLocalPort();
      tlsPort = second.getLocalPort();
    }
    Path config =
        Files.writeString(
            directory.resolve("ngircd.conf"), CONFIG.formatted(port, tlsPort, directory));
    Path log = directory.resolve("ngircd.log");
    // Debian installs it outside an ordinary user's PATH.
    String executable =
        Files.isExecutable(Path.of("/usr/sbin/ngircd")) ? "/usr/sbin/ngircd" : "ngircd";
    var server =
        new Ngircd(
            new ProcessBuilder(executable, "--nodaemon", "--config", config.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start(),
            port,
            tlsPort,
            held.certificate());
    try {
      await()
          .atMost(Duration.ofSeconds(30))
          .ignoreExceptions()
          .untilAsserted(() -> new Socket(HOST, server.tlsPort()).close());
    } catch (RuntimeException e) {
      server.close();
      throw new IOException("ngircd did not start: " + Files.readString(log), e);
    }
    return server;
  }

  static ServerSocket openServerSocket() throws IOException {
    return new ServerSocket(0, 50, InetAddress.getByName(HOST));
  }

  @Override
  public void close() {
    ProcessTree.killTree(process);
  }
}
