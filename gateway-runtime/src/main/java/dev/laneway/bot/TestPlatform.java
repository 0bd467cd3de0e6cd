package dev.laneway.bot;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.config.Durations;
import dev.laneway.plugin.config.EmptyConfig;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.SessionEvent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The plugin behind a {@link TestChannel}, which records what the gateway sends. Thread-safe. */
final class TestPlatform implements ChannelPlugin<EmptyConfig> {
  private static final Capabilities CAPABILITIES =
      new Capabilities(Set.of(Capability.FILES), Integer.MAX_VALUE, 0, Duration.ofSeconds(5));

  private final Duration timeout;
  private final Map<String, BlockingQueue<String>> repliesByChat = new ConcurrentHashMap<>();
  private final Map<String, BlockingQueue<FileData>> filesByChat = new ConcurrentHashMap<>();
  private final Map<String, BlockingQueue<String>> previewsByMessage = new ConcurrentHashMap<>();
  private final Map<String, String> draftsByMessage = new ConcurrentHashMap<>();
  private final Map<String, CompletableFuture<MessageStatus>> outcomesByMessage =
      new ConcurrentHashMap<>();
  private volatile @Nullable Inbox inbox;

  TestPlatform(Duration timeout) {
    this.timeout = timeout;
  }

  @Override
  public String id() {
    return TestChannel.ID;
  }

  @Override
  public Class<EmptyConfig> configType() {
    return EmptyConfig.class;
  }

  /** With {@code session.dmScope}, its messages can be in sessions that it does not own. */
  @Override
  public boolean needsAllSessions() {
    return true;
  }

  @Override
  public Channel create(EmptyConfig config, ChannelContext context) {
    Registration subscription = context.conversations().watch(this::recordEvent);
    return new Channel() {
      @Override
      public void start() {
        inbox = context.inbox();
        context.health().alive();
      }

      @Override
      public Optional<Outlet> outlet() {
        return Optional.of(new RecordingOutlet());
      }

      @Override
      public void close() {
        inbox = null;
        subscription.close();
      }
    };
  }

  <T> T callInbox(Function<Inbox, CompletableFuture<T>> call) throws InterruptedException {
    Inbox current = inbox;
    if (current == null) {
      throw new IllegalStateException("the test channel does not belong to a running gateway");
    }
    return awaitResult(call.apply(current), "acknowledgement");
  }

  String awaitReply(String chat) throws InterruptedException {
    return awaitElement(repliesByChat, chat, "reply in the chat");
  }

  FileData awaitFile(String chat) throws InterruptedException {
    return awaitElement(filesByChat, chat, "file in the chat");
  }

  String awaitPreview(String messageId) throws InterruptedException {
    return awaitElement(previewsByMessage, messageId, "preview for the message");
  }

  List<String> getPreviews(String messageId) {
    return List.copyOf(getQueue(previewsByMessage, messageId));
  }

  MessageStatus awaitOutcome(String messageId) throws InterruptedException {
    return awaitResult(getOutcome(messageId), "outcome of the message " + messageId);
  }

  private void recordEvent(SessionEvent event) {
    if (event instanceof SessionEvent.MessageEnded ended) {
      getOutcome(ended.status().id()).complete(ended.status());
    } else if (event instanceof SessionEvent.Delta delta) {
      String draft =
          delta.offset() == 0
              ? delta.text()
              : draftsByMessage.getOrDefault(delta.messageId(), "") + delta.text();
      draftsByMessage.put(delta.messageId(), draft);
      getQueue(previewsByMessage, delta.messageId()).add(draft);
    }
  }

  private CompletableFuture<MessageStatus> getOutcome(String messageId) {
    return outcomesByMessage.computeIfAbsent(messageId, _ -> new CompletableFuture<>());
  }

  private static <T> BlockingQueue<T> getQueue(Map<String, BlockingQueue<T>> queues, String key) {
    return queues.computeIfAbsent(key, _ -> new LinkedBlockingQueue<>());
  }

  private <T> T awaitElement(Map<String, BlockingQueue<T>> queues, String key, String description)
      throws InterruptedException {
    T element = getQueue(queues, key).poll(timeout.toMillis(), TimeUnit.MILLISECONDS);
    if (element == null) {
      throw new AssertionError(
          "no %s %s within %s".formatted(description, key, Durations.format(timeout)));
    }
    return element;
  }

  private <T> T awaitResult(CompletableFuture<T> future, String description)
      throws InterruptedException {
    try {
      return future.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw new AssertionError("the gateway rejected the call", e);
    } catch (TimeoutException e) {
      throw new AssertionError(
          "no %s within %s".formatted(description, Durations.format(timeout)), e);
    }
  }

  private final class RecordingOutlet implements Outlet {
    @Override
    public Capabilities capabilities() {
      return CAPABILITIES;
    }

    @Override
    public List<Chunk> render(String markdown, int limit) {
      return markdown.isBlank() ? List.of() : List.of(Chunk.ofPlain(markdown));
    }

    @Override
    public String send(Envelope envelope, Chunk chunk) {
      getQueue(repliesByChat, envelope.address().chat()).add(chunk.plain());
      return envelope.idempotencyKey();
    }

    @Override
    public String sendFile(Envelope envelope, FileData file) {
      getQueue(filesByChat, envelope.address().chat()).add(file);
      return envelope.idempotencyKey();
    }
  }
}
