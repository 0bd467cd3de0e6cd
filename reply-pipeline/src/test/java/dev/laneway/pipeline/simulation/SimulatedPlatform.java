package dev.laneway.pipeline.simulation;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A chat platform that injects every type of {@link Failure} and does not deduplicate sends. */
final class SimulatedPlatform implements Outlet {
  static final int PASTE_LIMIT = 24;
  static final String OUTAGE_NOTICE = "The model is unavailable";

  /** The suffix of a chat's id after its migration. */
  static final String MIGRATED_SUFFIX = "+";

  private static final Capabilities CAPABILITIES =
      new Capabilities(Set.of(Capability.values()), 4000, PASTE_LIMIT, Duration.ofSeconds(4));

  private final SimulationContext context;
  private final int faultsPerMille;
  private final DeliveryInvariantChecker checker;
  private final Set<String> migratedChats = new HashSet<>();
  private int noticeCount;

  SimulatedPlatform(
      SimulationContext context, Scenario scenario, DeliveryInvariantChecker checker) {
    this.context = context;
    this.faultsPerMille = scenario.sendFaultRate();
    this.checker = checker;
  }

  /** Assigns {@code chat} a new id. Returns false if it had already migrated. */
  boolean migrateChat(String chat) {
    return migratedChats.add(chat);
  }

  String getCurrentId(String chat) {
    return migratedChats.contains(chat) ? chat + MIGRATED_SUFFIX : chat;
  }

  @Override
  public Capabilities capabilities() {
    return CAPABILITIES;
  }

  /**
   * Renders one chunk for each paragraph of an answer. Notices are numbered, so that each row's
   * text is unique.
   */
  @Override
  public List<Chunk> render(String markdown, int limit) {
    return markdown.startsWith(SimulatedRun.ANSWER_PREFIX)
        ? Stream.of(markdown.split(SimulatedRun.PARAGRAPH_SEPARATOR))
            .map(text -> new Chunk(text, text))
            .toList()
        : List.of(
            Chunk.ofPlain(
                "notice "
                    + ++noticeCount
                    + (markdown.contains(OUTAGE_NOTICE) ? " " + OUTAGE_NOTICE : "")));
  }

  @Override
  public String send(Envelope envelope, Chunk chunk) throws ChannelException {
    context.trace("send", chunk.plain(), envelope);
    checker.checkSend(envelope, chunk.plain());
    maybeFailBeforeEffect(envelope.address());
    String id = checker.onMessageDelivered(envelope, chunk.plain());
    maybeFailAfterEffect();
    return id;
  }

  @Override
  public String sendFile(Envelope envelope, FileData file) throws ChannelException {
    return send(envelope, Chunk.ofPlain(file.name()));
  }

  @Override
  public void edit(Address address, String messageId, Chunk chunk) throws ChannelException {
    context.trace("edit", messageId, "to", chunk.plain());
    maybeFailBeforeEffect(address);
    if (!checker.onMessageEdited(address, messageId, chunk.plain())) {
      throw createException(new Failure.MessageGone());
    }
    maybeFailAfterEffect();
  }

  @Override
  public void delete(Address address, String messageId) throws ChannelException {
    context.trace("delete", messageId);
    maybeFailBeforeEffect(address);
    checker.onMessageDeleted(messageId);
    maybeFailAfterEffect();
  }

  @Override
  public void typing(Address address, String messageId) throws ChannelException {
    maybeFailBeforeEffect(address);
  }

  @Override
  public void react(Address address, String messageId, Reaction reaction) throws ChannelException {
    maybeFailBeforeEffect(address);
  }

  byte[] download() throws ChannelException {
    if (context.shouldInjectFault(faultsPerMille)) {
      throw createException(
          context.nextChance(50) ? new Failure.Rejected() : new Failure.Unavailable());
    }
    return context.nextChance(80) ? new byte[] {'a'} : new byte[] {0};
  }

  private void maybeFailBeforeEffect(Address address) throws ChannelException {
    if (migratedChats.contains(address.chat())) {
      throw createException(new Failure.ChatMoved(address.chat() + MIGRATED_SUFFIX));
    }
    if (context.shouldInjectFault(faultsPerMille)) {
      throw createException(
          switch (context.random.nextInt(8)) {
            case 0, 1 ->
                new Failure.RateLimited(
                    Duration.ofMillis(context.pickOne(0, 3000)), context.nextChance(30));
            case 2, 3 -> new Failure.Unavailable();
            case 4 -> new Failure.Uncertain();
            case 5 -> new Failure.BadFormat();
            case 6 -> new Failure.MessageGone();
            default -> new Failure.Rejected();
          });
    }
  }

  private void maybeFailAfterEffect() throws ChannelException {
    if (context.shouldInjectFault(faultsPerMille / 3)) {
      throw createException(new Failure.Uncertain());
    }
  }

  private ChannelException createException(Failure failure) {
    context.trace("the platform reports", failure);
    return new ChannelException(failure, failure.getClass().getSimpleName());
  }
}
