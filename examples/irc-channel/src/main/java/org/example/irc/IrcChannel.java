package org.example.irc;

import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.CommandInfo;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.support.Backoff;
import dev.laneway.support.ConnectionProblem;
import dev.laneway.support.Reconnector;
import dev.laneway.support.intake.OrderedIntake;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the connection, and passes its private and channel messages to the inbox. */
final class IrcChannel implements Channel {
  private static final Logger log = LoggerFactory.getLogger(IrcChannel.class);
  private static final Backoff RECONNECT_BACKOFF =
      new Backoff(Duration.ofMillis(250), Duration.ofMinutes(1));
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);

  private final IrcPlugin.Config config;
  private final ChannelContext context;
  private final IrcMessageMapper mapper;
  private final IrcOutlet outlet;
  private final OrderedIntake intake;
  private Reconnector reconnector;

  IrcChannel(IrcPlugin.Config config, ChannelContext context) {
    this.config = config;
    this.context = context;
    List<String> commandNames = context.commands().stream().map(CommandInfo::name).toList();
    this.mapper = new IrcMessageMapper(config.nick(), commandNames);
    this.outlet = new IrcOutlet(config.sendInterval(), commandNames);
    this.intake = new OrderedIntake(context.time());
  }

  @Override
  public synchronized void start() {
    reconnector = Reconnector.of("irc", context, RECONNECT_BACKOFF, this::runConnection);
    reconnector.start();
  }

  /** Runs on a virtual thread, whose interruption closes the socket. */
  private void runConnection(Runnable onAlive) throws IOException, ConnectionProblem {
    try (IrcConnection connection = IrcConnection.open(config, context.network())) {
      if (config.password() != null) {
        connection.writeLines("PASS :" + config.password().value());
      }
      connection.writeLines("NICK " + config.nick(), "USER laneway 0 * :Laneway");
      while (true) {
        handleLine(connection, connection.readLine(), onAlive);
      }
    } finally {
      outlet.detachConnection();
    }
  }

  private void handleLine(IrcConnection connection, IrcLine line, Runnable onAlive)
      throws IOException, ConnectionProblem {
    switch (line.command()) {
      case "001" -> {
        for (String name : config.join()) {
          connection.writeLines("JOIN " + name);
        }
        // The server answers in order, so this PONG follows the result of every JOIN.
        connection.writeLines("PING :joined");
      }
      case "PING" -> connection.writeLines("PONG :" + line.getText());
      case "PONG" -> {
        if (line.getText().equals("joined")) {
          outlet.attachConnection(connection);
        }
        onAlive.run();
        outlet.handleReply(line);
      }
      case "PRIVMSG" ->
          // IRC never redelivers, so the intake retries each write until it is stored.
          mapper
              .toMessage(line)
              .ifPresent(message ->
                  intake.submit(message.address().chat(), () -> context.inbox().receive(message)));
      case "432", "433" ->
          throw new ConnectionProblem(
              "the server rejected the nickname: " + line.getText(), "Change channels.irc.nick.");
      case "464" ->
          throw new ConnectionProblem(
              "the server rejected the password", "Correct channels.irc.password.");
      case "ERROR" ->
          throw new ConnectionProblem("the server ended the connection: " + line.getText(), "");
      case "403", "405", "471", "473", "474", "475" -> {
        log.warn("IRC channel {} is not accessible: {}", line.getParameter(1), line.getText());
        outlet.handleReply(line);
      }
      default -> outlet.handleReply(line);
    }
  }

  @Override
  public Optional<Outlet> outlet() {
    return Optional.of(outlet);
  }

  @Override
  public synchronized void close() {
    if (reconnector != null) {
      reconnector.close();
    }
    intake.closeAfter(CLOSE_TIMEOUT);
  }
}
