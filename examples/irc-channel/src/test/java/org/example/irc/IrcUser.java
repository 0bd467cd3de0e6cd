package org.example.irc;

import static org.awaitility.Awaitility.await;

import dev.laneway.plugin.network.NetworkSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A user's IRC client, which records what it receives. */
final class IrcUser implements AutoCloseable {
  private final IrcConnection connection;
  private final List<IrcLine> lines = new CopyOnWriteArrayList<>();

  private IrcUser(IrcConnection connection) {
    this.connection = connection;
  }

  static IrcPlugin.Config createConfig(int port, boolean tls, String nick, String channel) {
    return new IrcPlugin.Config(
        Ngircd.HOST, port, tls, nick, null, List.of(channel), Duration.ofMillis(1));
  }

  /** Connects, and returns once the user has joined {@code channel}. */
  static IrcUser connect(int port, String nick, String channel) throws IOException {
    var user =
        new IrcUser(
            IrcConnection.open(createConfig(port, false, nick, channel), NetworkSettings.DEFAULT));
    Thread.startVirtualThread(user::recordLines);
    user.connection.writeLines("NICK " + nick, "USER user 0 * :User", "JOIN " + channel);
    await()
        .pollInterval(Duration.ofMillis(10))
        .until(() -> user.lines.stream().anyMatch(line -> line.command().equals("JOIN")));
    return user;
  }

  private void recordLines() {
    try {
      while (true) {
        lines.add(connection.readLine());
      }
    } catch (IOException e) {
      // The test has closed the connection.
    }
  }

  void sendMessage(String target, String text) {
    try {
      connection.writeLines("PRIVMSG " + target + " :" + text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the texts of the received private messages, or of the channel's. */
  List<String> listTexts(boolean inChannel) {
    return lines.stream()
        .filter(line ->
            line.command().equals("PRIVMSG")
                && IrcLine.isChannel(line.getParameter(0)) == inChannel)
        .map(IrcLine::getText)
        .toList();
  }

  @Override
  public void close() throws IOException {
    connection.close();
  }
}
