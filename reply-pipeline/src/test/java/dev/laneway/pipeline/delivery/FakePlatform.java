package dev.laneway.pipeline.delivery;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Draft;
import dev.laneway.plugin.channel.DraftContent;
import dev.laneway.plugin.channel.DraftOutlet;
import dev.laneway.plugin.channel.DraftRequest;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Rate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An outlet that records its calls and the messages that are visible in each chat. It splits
 * Markdown at each {@code |}.
 */
final class FakePlatform implements Outlet, Channel {
  record Call(
      long timeMillis, String kind, Address address, String text, @Nullable Envelope envelope) {
    @Override
    public String toString() {
      return (kind + " " + text).strip();
    }
  }

  /** Returns the failure for a call, or null if the call succeeds. */
  interface FaultInjector {
    @Nullable Failure getFailure(Call call);
  }

  enum DraftKind {
    NONE,
    /** The platform has drafts, but not at any address. */
    DECLINED,
    EPHEMERAL,
    PERSISTENT
  }

  private record VisibleMessage(Address address, String text) {}

  final List<Call> calls = new ArrayList<>();
  final Map<String, String> commandSpellings = new HashMap<>();
  final Set<Capability> capabilities = EnumSet.allOf(Capability.class);
  FaultInjector faultInjector = _ -> null;
  Rate chatRate = new Rate(3, Duration.ofSeconds(1));
  Rate draftRate = new Rate(10, Duration.ofMillis(100));
  @Nullable Rate editRate;
  DraftKind draftKind = DraftKind.NONE;
  boolean deduplicates;
  long charactersRendered;

  private final Map<String, VisibleMessage> messages = new LinkedHashMap<>();
  private final Map<String, String> idsByKey = new HashMap<>();
  private final LongSupplier clock;

  FakePlatform(LongSupplier clock) {
    this.clock = clock;
  }

  /** Fails the next call of {@code kind}. A call that fails as uncertain still takes effect. */
  void failOnce(String kind, Failure failure) {
    AtomicBoolean used = new AtomicBoolean();
    faultInjector = call -> call.kind().equals(kind) && !used.getAndSet(true) ? failure : null;
  }

  List<String> listVisibleTexts(String chat) {
    return messages.values().stream()
        .filter(message -> message.address().chat().equals(chat))
        .map(VisibleMessage::text)
        .toList();
  }

  List<String> listCallLog() {
    return calls.stream().map(Call::toString).toList();
  }

  List<Call> listCalls(String kind) {
    return calls.stream().filter(call -> call.kind().equals(kind)).toList();
  }

  void deleteAll() {
    messages.clear();
  }

  private void performCall(
      String kind, Address address, String text, @Nullable Envelope envelope, Runnable effect)
      throws ChannelException {
    Call call = new Call(clock.getAsLong(), kind, address, text, envelope);
    calls.add(call);
    Failure failure = faultInjector.getFailure(call);
    if (failure == null || failure instanceof Failure.Uncertain) {
      effect.run();
    }
    if (failure != null) {
      throw new ChannelException(failure, failure.getClass().getSimpleName());
    }
  }

  @Override
  public Capabilities capabilities() {
    return new Capabilities(capabilities, 1000, 0, Duration.ofSeconds(4), commandSpellings);
  }

  @Override
  public List<Chunk> render(String markdown, int limit) {
    if (markdown.contains("unrenderable")) {
      throw new IllegalStateException();
    }
    if (markdown.contains("recursive")) {
      throw new StackOverflowError();
    }
    charactersRendered += markdown.length();
    return Pattern.compile("[^|]{1," + limit + "}")
        .matcher(markdown)
        .results()
        .map(match -> match.group().strip())
        .filter(text -> !text.isEmpty())
        .map(text -> new Chunk(text, "plain " + text))
        .toList();
  }

  private static String getText(Chunk chunk) {
    return requireNonNullElse(chunk.formatted(), chunk.plain());
  }

  @Override
  public String send(Envelope envelope, Chunk chunk) throws ChannelException {
    String key = envelope.idempotencyKey();
    assertThat(key).matches("[A-Za-z0-9]{1,25}");
    performCall(
        "send",
        envelope.address(),
        getText(chunk),
        envelope,
        () -> {
          if (!deduplicates || !idsByKey.containsKey(key)) {
            idsByKey.put(key, "m" + calls.size());
            messages.put(idsByKey.get(key), new VisibleMessage(envelope.address(), getText(chunk)));
          }
        });
    return idsByKey.get(key);
  }

  @Override
  public String locate(Envelope envelope) {
    return deduplicates ? idsByKey.getOrDefault(envelope.idempotencyKey(), "") : "";
  }

  @Override
  public String sendFile(Envelope envelope, FileData file) throws ChannelException {
    return send(envelope, Chunk.ofPlain("file " + file.name()));
  }

  @Override
  public void edit(Address address, String id, Chunk chunk) throws ChannelException {
    performCall(
        "edit",
        address,
        getText(chunk),
        null,
        () -> messages.replace(id, new VisibleMessage(address, getText(chunk))));
    if (!messages.containsKey(id)) {
      throw new ChannelException(new Failure.MessageGone(), "gone");
    }
  }

  @Override
  public void delete(Address address, String id) throws ChannelException {
    performCall("delete", address, "", null, () -> messages.remove(id));
  }

  @Override
  public void typing(Address address, String id) throws ChannelException {
    performCall("typing", address, "", null, () -> {});
  }

  @Override
  public void stopTyping(Address address, String id) throws ChannelException {
    performCall("stopTyping", address, "", null, () -> {});
  }

  @Override
  public void react(Address address, String id, Reaction reaction) throws ChannelException {
    performCall("react", address, reaction.name(), null, () -> {});
  }

  @Override
  public Rate chatRate(String chat) {
    return chatRate;
  }

  @Override
  public Optional<Rate> editRate() {
    return Optional.ofNullable(editRate);
  }

  @Override
  public Optional<DraftOutlet> drafts() {
    return draftKind == DraftKind.NONE ? Optional.empty() : Optional.of(new FakeDrafts());
  }

  private final class FakeDrafts implements DraftOutlet {
    @Override
    public Optional<Draft> createDraft(DraftRequest request) {
      assertThat(request.key()).matches("[A-Za-z0-9]{1,25}");
      assertThat(request.senderId()).isEqualTo("1");
      return switch (draftKind) {
        case NONE, DECLINED -> Optional.empty();
        case EPHEMERAL -> Optional.of(new EphemeralDraft(request.address()));
        case PERSISTENT -> Optional.of(new PersistentDraft(request.address(), request.key()));
      };
    }

    @Override
    public void deleteDraft(Address address, String key, @Nullable String draftId)
        throws ChannelException {
      performCall(
          "deleteDraft",
          address,
          draftId == null ? "by lookup" : "",
          null,
          () -> messages.remove(key));
    }

    @Override
    public Rate getUpdateRate() {
      return draftRate;
    }
  }

  private final class EphemeralDraft implements Draft.Ephemeral {
    private final Address address;

    EphemeralDraft(Address address) {
      this.address = address;
    }

    @Override
    public String update(DraftContent content) throws ChannelException {
      performCall("draft", address, content.toMarkdownWithStatus(), null, () -> {});
      return "";
    }

    @Override
    public Duration getRenewalInterval() {
      return Duration.ofSeconds(20);
    }
  }

  private final class PersistentDraft implements Draft.Persistent {
    private final Address address;
    private final String key;

    PersistentDraft(Address address, String key) {
      this.address = address;
      this.key = key;
    }

    @Override
    public String update(DraftContent content) throws ChannelException {
      return display("draft", content.toMarkdownWithStatus());
    }

    @Override
    public String complete(Chunk chunk, @Nullable String markdown) throws ChannelException {
      return display(markdown == null ? "completePart" : "complete", getText(chunk));
    }

    private String display(String kind, String text) throws ChannelException {
      performCall(
          kind, address, text, null, () -> messages.put(key, new VisibleMessage(address, text)));
      return key;
    }
  }

  @Override
  public Optional<Outlet> outlet() {
    return Optional.of(this);
  }

  @Override
  public void start() {}

  @Override
  public void close() {}
}
