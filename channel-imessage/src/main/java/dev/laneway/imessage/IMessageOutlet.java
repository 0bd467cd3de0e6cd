package dev.laneway.imessage;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Rate;
import dev.laneway.support.intake.PlatformTimestamps;
import dev.laneway.support.markdown.Markdown;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends through Messages. Typing, edits and reactions would require disabling System Integrity
 * Protection.
 */
final class IMessageOutlet implements Outlet {
  private static final int MAX_TEXT_LENGTH = 4000;
  private static final Capabilities CAPABILITIES =
      new Capabilities(Set.of(Capability.FILES), MAX_TEXT_LENGTH, 0, Duration.ZERO);
  private static final int HISTORY_LIMIT = 200;
  private static final Pattern CHAT_ID = Pattern.compile("\\d{1,9}");
  private static final Logger log = LoggerFactory.getLogger(IMessageOutlet.class);

  private final ImsgRpcClient client;
  private final IMessageMarkup dialect = new IMessageMarkup();

  private final InstantSource clock;

  /** For each chat, the text send whose result is unknown. */
  private final Map<String, UncertainSend> uncertainSends = new ConcurrentHashMap<>();

  private record UncertainSend(String idempotencyKey, Instant startedAt) {}

  IMessageOutlet(ImsgRpcClient client, InstantSource clock) {
    this.client = client;
    this.clock = clock;
  }

  @Override
  public Capabilities capabilities() {
    return CAPABILITIES;
  }

  @Override
  public List<Chunk> render(String markdown, int limit) {
    return Markdown.render(markdown, dialect, limit);
  }

  @Override
  public String send(Envelope envelope, Chunk chunk) throws ChannelException, InterruptedException {
    String chat = envelope.address().chat();
    String text = dialect.escape(chunk.plain());
    var attempt =
        new UncertainSend(
            envelope.idempotencyKey(), clock.instant().truncatedTo(ChronoUnit.MILLIS));
    UncertainSend previous = uncertainSends.get(chat);
    if (previous != null && previous.idempotencyKey().equals(attempt.idempotencyKey())) {
      Optional<String> guid = findSentMessage(chat, text, previous.startedAt());
      if (guid.isPresent()) {
        uncertainSends.remove(chat);
        return guid.get();
      }
      attempt = previous;
    }
    try {
      String guid = callSend(envelope.address(), "text", text);
      uncertainSends.remove(chat);
      return guid;
    } catch (ChannelException e) {
      if (e.failure() instanceof Failure.Uncertain && CHAT_ID.matcher(chat).matches()) {
        uncertainSends.put(chat, attempt);
      }
      throw e;
    }
  }

  /** Returns the guid of an outbound row with {@code text} that is not older than {@code since}. */
  private Optional<String> findSentMessage(String chat, String text, Instant since)
      throws ChannelException, InterruptedException {
    return client
        .callMethod(
            "messages.history", Map.of("chat_id", Long.parseLong(chat), "limit", HISTORY_LIMIT))
        .path("messages")
        .valueStream()
        .filter(row -> row.path("is_from_me").asBoolean() && row.path("text").asText().equals(text))
        .filter(row -> {
          Instant createdAt = PlatformTimestamps.parseIso(row.path("created_at").asText());
          return createdAt != null && !createdAt.isBefore(since);
        })
        .map(row -> row.path("guid").asText())
        .findFirst();
  }

  /**
   * Writes a temporary file. imsg copies it to a directory that Messages can read before it
   * responds.
   */
  @Override
  public String sendFile(Envelope envelope, FileData file)
      throws ChannelException, InterruptedException {
    try {
      Path tempDirectory = Files.createTempDirectory("laneway-imessage");
      Path tempFile =
          tempDirectory.resolve(file.name().replaceAll("^\\.*$|[/\\\\\\p{Cntrl}]", "_"));
      try {
        return callSend(envelope.address(), "file", Files.write(tempFile, file.bytes()).toString());
      } finally {
        if (!(tempFile.toFile().delete() && tempDirectory.toFile().delete())) {
          log.warn("Could not remove {}", tempDirectory);
        }
      }
    } catch (IOException e) {
      throw new ChannelException(
          new Failure.Unavailable(), "cannot write the file for imsg: " + e, e);
    }
  }

  /**
   * {@code address} holds a chat id or, for an unsolicited message, a phone number or email
   * address.
   */
  private String callSend(Address address, String field, String value)
      throws ChannelException, InterruptedException {
    String chat = address.chat();
    Map<String, Object> params =
        CHAT_ID.matcher(chat).matches()
            ? Map.of("chat_id", Long.parseLong(chat), field, value)
            : Map.of("to", chat, field, value);
    return client.callMethod("send", params).path("guid").asText("");
  }

  /** Messages is driven by AppleScript, which sends about one message per second in total. */
  @Override
  public Rate accountRate() {
    return new Rate(5, Duration.ofMillis(500));
  }
}
