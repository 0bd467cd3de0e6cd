package dev.laneway.pipeline.simulation;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.OutboxRow.Payload;
import dev.laneway.store.model.MessageSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks the platform's visible messages against the outbox rows and the runs' reply addresses. */
final class DeliveryInvariantChecker {
  private static final String CORRECT_ADDRESS = "replies go to the source address";
  private static final String NO_UNRECORDED_DUPLICATES =
      "a duplicate send requires a recorded unknown result";

  private final SimulationContext context;
  private final MemoryTables tables;
  private final Map<String, String> visibleTextById = new HashMap<>();
  private final Map<String, MessageSource> sourceByText = new HashMap<>();
  private final Map<String, String> deliveredKeyByText = new HashMap<>();
  private final List<String> committedTexts = new ArrayList<>();
  private final Set<String> unorderedChats = new HashSet<>();
  private final Set<List<Object>> stopsWithCallInFlight = new HashSet<>();
  private final Set<String> staleEditedIds = new HashSet<>();
  private boolean callerIsFormerOwner;
  private int lastMessageId;

  DeliveryInvariantChecker(SimulationContext context, MemoryTables tables) {
    this.context = context;
    this.tables = tables;
  }

  /** Records that an agent generated the chunk or file {@code text} for {@code source}. */
  void onTextGenerated(String text, MessageSource source) {
    sourceByText.put(text, source);
  }

  /**
   * Records that a reply was committed, so the outbox must contain the chunk or file {@code text}.
   */
  void onReplyCommitted(String text) {
    committedTexts.add(text);
  }

  /**
   * Exempts {@code newChat} from the order check: it was used before the gateway received the
   * migration.
   */
  void onUnreportedMigration(String newChat) {
    unorderedChats.add(newChat);
  }

  /**
   * Runs a platform call of a node that has lost its account's lock. Platforms have no fencing, so
   * the call can take effect after the next owner's calls.
   */
  void runAsFormerOwner(Runnable call) {
    callerIsFormerOwner = true;
    call.run();
    callerIsFormerOwner = false;
  }

  void checkSend(Envelope envelope, String text) {
    checkAddress(envelope.address(), text);
    if (isPreview(envelope)) {
      return;
    }
    OutboxRow row = null;
    boolean outOfOrder = false;
    for (OutboxRow candidate : tables.outbox.rowsInSendOrder.values()) {
      if (text.equals(getText(candidate))) {
        row = candidate;
        break;
      }
      outOfOrder |=
          candidate.status().state().isUnsent() && candidate.address().equals(envelope.address());
    }
    if (callerIsFormerOwner) {
      context.checkInvariant(
          row == null
              || !envelope.idempotencyKey().equals(deliveredKeyByText.get(text))
              || row.status().unknownResultCount() > 0,
          NO_UNRECORDED_DUPLICATES,
          row);
      return;
    }
    if (row == null) {
      context.checkInvariant(false, "only committed rows are sent", text);
      return;
    }
    context.checkInvariant(
        !outOfOrder || unorderedChats.contains(envelope.address().chat()),
        "order within a reply address",
        text,
        "precedes an earlier unsent row");
    // A stop cannot recall the one call that its chat has in flight.
    boolean inFlightAtStop =
        row.status().discarded()
            && stopsWithCallInFlight.add(
                List.of(envelope.address().chat(), row.status().updatedAt()));
    context.checkInvariant(
        row.status().state().isUnsent() || inFlightAtStop,
        NO_UNRECORDED_DUPLICATES,
        "a finished row is sent:",
        row);
    if (row.messageNumber() != 0) {
      MessageSource source = tables.messages.rows.get(row.messageNumber()).source();
      context.checkInvariant(
          isReplyAddress(source, envelope.address()), CORRECT_ADDRESS, text, envelope, source);
    }
    String earlierKey = deliveredKeyByText.get(text);
    if (earlierKey != null) {
      context.trace("a duplicate of", text);
      context.checkInvariant(
          row.status().unknownResultCount() > 0 && envelope.repeat(),
          NO_UNRECORDED_DUPLICATES,
          row);
      context.checkInvariant(
          earlierKey.equals(envelope.idempotencyKey()), "a retry keeps its idempotency key", row);
    }
  }

  /** Adds a visible message and returns its id. */
  String onMessageDelivered(Envelope envelope, String text) {
    if (!isPreview(envelope)) {
      deliveredKeyByText.put(text, envelope.idempotencyKey());
    }
    String id = "p" + ++lastMessageId;
    visibleTextById.put(id, text);
    return id;
  }

  /** Replaces a visible message's text. Returns false if the message does not exist. */
  boolean onMessageEdited(Address address, String id, String text) {
    checkAddress(address, text);
    if (callerIsFormerOwner) {
      staleEditedIds.add(id);
    }
    return visibleTextById.replace(id, text) != null;
  }

  void onMessageDeleted(String id) {
    visibleTextById.remove(id);
  }

  void checkDrained() {
    Set<String> stored = new HashSet<>();
    for (OutboxRow row : tables.outbox.rowsInSendOrder.values()) {
      OutboxRow.Status status = row.status();
      String text = getText(row);
      context.checkInvariant(
          stored.add(text) || text.isEmpty(), NO_UNRECORDED_DUPLICATES, "two rows have", text);
      context.checkInvariant(
          !status.state().isUnsent(), "all work completes after faults stop", row);
      if (status.state() == OutboxRow.State.SENT && row.account().equals(SimulatedGateway.CHAT)) {
        String visibleText = visibleTextById.get(status.platformId());
        context.checkInvariant(
            text.equals(visibleText) || staleEditedIds.contains(status.platformId()),
            "sent rows are visible in the chat",
            row,
            visibleText);
      } else if (status.state() == OutboxRow.State.UNDELIVERABLE) {
        context.trace("undeliverable:", status.lastError());
        context.checkInvariant(!status.lastError().isEmpty(), "every outcome has a reason", row);
      }
    }
    for (String text : committedTexts) {
      context.checkInvariant(
          stored.stream().anyMatch(row -> row.contains(text)), "no answer is lost", text);
    }
    context.checkInvariant(
        tables.previews.rows.isEmpty(), "no state remains after draining", "previews");
  }

  private void checkAddress(Address address, String text) {
    MessageSource source = sourceByText.get(text);
    context.checkInvariant(
        source == null || isReplyAddress(source, address), CORRECT_ADDRESS, text, address, source);
  }

  private boolean isPreview(Envelope envelope) {
    return tables.previews.rows.containsKey(envelope.idempotencyKey());
  }

  private static boolean isReplyAddress(MessageSource source, Address address) {
    Address sourceAddress = source.address();
    return source.account().equals(SimulatedGateway.CHAT)
        && (address.equals(sourceAddress)
            || address.equals(
                new Address(
                    sourceAddress.chat() + SimulatedPlatform.MIGRATED_SUFFIX,
                    sourceAddress.thread())));
  }

  private static String getText(OutboxRow row) {
    return switch (row.payload()) {
      case Payload.Text(Chunk chunk) -> chunk.plain();
      case Payload.File file -> file.name();
      case Payload.WithButtons _, Payload.ButtonRemoval _ ->
          throw new AssertionError("the simulated platform has no buttons: " + row);
      case Payload.Unrendered(String markdown) ->
          markdown.startsWith(SimulatedRun.ANSWER_PREFIX) ? markdown : "";
    };
  }
}
