package org.example.irc;

import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Rate;
import dev.laneway.support.NetworkFailures;
import dev.laneway.support.markdown.Dialect;
import dev.laneway.support.markdown.Markdown;
import dev.laneway.support.markdown.Measure;
import dev.laneway.support.markdown.Style;
import dev.laneway.support.markdown.StyledText;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;

/**
 * Sends one line per chunk. IRC has no receipts, so the reply to a following {@code PING} confirms
 * it.
 */
final class IrcOutlet implements Outlet {
  /** A relayed line has at most 512 bytes, including the bot's address and the recipient. */
  private static final int MAX_TEXT_BYTES = 350;

  /** The lines of a longer answer are joined, because servers disconnect a client that floods. */
  private static final int MAX_LINE_COUNT = 20;

  private static final int TIMEOUT_SECONDS = 20;
  private static final Duration RETRY_AFTER = Duration.ofSeconds(2);

  /** Text without markup, measured in bytes. */
  private record ByteDialect() implements Dialect {
    @Override
    public Measure measure() {
      return Measure.RAW_BYTES;
    }

    @Override
    public boolean shows(Style style) {
      return false;
    }

    @Override
    public String format(StyledText text) {
      return text.text();
    }
  }

  private final Duration sendInterval;
  private final List<String> commandNames;
  private final ReentrantLock sendLock = new ReentrantLock();
  private final BlockingQueue<IrcLine> replies = new ArrayBlockingQueue<>(64);
  private volatile CompletableFuture<IrcConnection> connection = new CompletableFuture<>();

  IrcOutlet(Duration sendInterval, List<String> commandNames) {
    this.sendInterval = sendInterval;
    this.commandNames = commandNames;
  }

  void attachConnection(IrcConnection registered) {
    connection.complete(registered);
  }

  void detachConnection() {
    if (connection.isDone()) {
      connection = new CompletableFuture<>();
      replies.offer(IrcLine.parse("ERROR :the connection was closed"));
    }
  }

  /** Receives the server's lines that can be the result of a send. */
  void handleReply(IrcLine line) {
    if (line.isError() || line.command().equals("263") || line.command().equals("PONG")) {
      replies.offer(line);
    }
  }

  @Override
  public Capabilities capabilities() {
    return new Capabilities(
        Set.of(),
        MAX_TEXT_BYTES,
        0,
        Duration.ZERO,
        commandNames.stream().collect(Collectors.toMap(name -> name, name -> "!" + name)));
  }

  @Override
  public Rate chatRate(String chat) {
    return accountRate();
  }

  @Override
  public Rate accountRate() {
    return new Rate(4, sendInterval);
  }

  @Override
  public List<Chunk> render(String markdown, int limit) {
    List<Chunk> chunks = Markdown.render(markdown, new ByteDialect(), limit);
    List<Chunk> lines =
        chunks.stream()
            .flatMap(chunk -> chunk.plain().lines())
            .filter(line -> !line.isBlank())
            .map(Chunk::ofPlain)
            .toList();
    return lines.size() <= MAX_LINE_COUNT ? lines : chunks;
  }

  @Override
  public String send(Envelope envelope, Chunk chunk) throws ChannelException, InterruptedException {
    String target = envelope.address().chat();
    if (!IrcLine.isTarget(target)) {
      throw new ChannelException(
          new Failure.Rejected(), "the chat is not an IRC nickname or channel");
    }
    IrcConnection current = awaitConnection();
    // A line break would start a command, and other control characters are formatting codes.
    String text = chunk.plain().replaceAll("\\p{Cntrl}", " ");
    String token = UUID.randomUUID().toString();
    // Error replies name no message, so only one send is in flight.
    sendLock.lockInterruptibly();
    try {
      replies.clear();
      current.writeLines("PRIVMSG " + target + " :" + text, "PING :" + token);
      awaitResult(token);
      return "";
    } catch (IOException e) {
      throw NetworkFailures.classify("the IRC server", e);
    } finally {
      sendLock.unlock();
    }
  }

  private IrcConnection awaitConnection() throws ChannelException, InterruptedException {
    try {
      return connection.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw new ChannelException(new Failure.Unavailable(), "the IRC server is not connected", e);
    }
  }

  private void awaitResult(String token) throws ChannelException, InterruptedException {
    while (true) {
      IrcLine reply = replies.poll(TIMEOUT_SECONDS, TimeUnit.SECONDS);
      if (reply == null || reply.command().equals("ERROR")) {
        throw new ChannelException(
            new Failure.Uncertain(), "the IRC server did not confirm the message");
      } else if (reply.command().equals("263")) {
        throw new ChannelException(new Failure.RateLimited(RETRY_AFTER, true), reply.getText());
      } else if (reply.isError()) {
        throw new ChannelException(new Failure.Rejected(), reply.getText());
      } else if (reply.getText().equals(token)) {
        return;
      }
    }
  }
}
