package org.example.irc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;

/** Relays the bot's connections to the server, and can fail its next message. */
final class FaultProxy implements AutoCloseable {
  enum Fault {
    NONE,
    RATE_LIMIT,
    DISCONNECT
  }

  final AtomicReference<Fault> nextFault = new AtomicReference<>(Fault.NONE);
  private final ServerSocket listener = Ngircd.openServerSocket();

  private FaultProxy() throws IOException {}

  static FaultProxy start(int serverPort) throws IOException {
    var proxy = new FaultProxy();
    startThread(() -> {
      while (true) {
        Socket bot = proxy.listener.accept();
        startThread(() -> proxy.relayConnection(bot, serverPort));
      }
    });
    return proxy;
  }

  int getPort() {
    return listener.getLocalPort();
  }

  private Void relayConnection(Socket bot, int serverPort) throws IOException {
    try (bot;
        var server = new Socket(Ngircd.HOST, serverPort)) {
      server.setTcpNoDelay(true);
      bot.setTcpNoDelay(true);
      startThread(() -> {
        try (bot) {
          return server.getInputStream().transferTo(bot.getOutputStream());
        }
      });
      var reader = new BufferedReader(new InputStreamReader(bot.getInputStream(), UTF_8));
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        switch (line.startsWith("PRIVMSG") ? nextFault.getAndSet(Fault.NONE) : Fault.NONE) {
          case NONE -> server.getOutputStream().write((line + "\r\n").getBytes(UTF_8));
          case RATE_LIMIT ->
              bot.getOutputStream().write("263 bot PRIVMSG :Try again\r\n".getBytes(UTF_8));
          case DISCONNECT -> {
            return null;
          }
        }
      }
      return null;
    }
  }

  /** Runs {@code task} until it returns or its socket is closed. */
  private static void startThread(Callable<?> task) {
    Thread.startVirtualThread(new FutureTask<>(task));
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
