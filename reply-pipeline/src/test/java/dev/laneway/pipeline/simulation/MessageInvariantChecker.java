package dev.laneway.pipeline.simulation;

import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.queue.Mode;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.StoredMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks each message's lifecycle against the committed rows, the history and the events. */
final class MessageInvariantChecker {
  private static final String ONE_OUTCOME = "one outcome per message";
  private static final String ONE_EVENT = "one terminal event per message";
  private static final String REMOVED_NOT_IN_PROMPT =
      "cancelled, dropped and refused messages never enter a prompt";
  private static final String VALID_HISTORY = "the history is valid for a strict provider";

  /**
   * Matches a message id. Each text starts with its id, so the message can be found in a summary.
   */
  private static final Pattern MESSAGE_ID = Pattern.compile("<\\d+>");

  /** The observed state of one stored message. */
  static final class TrackedMessage {
    StoredMessage row;
    boolean aggregated;
    boolean edited;
    boolean everInHistory;

    /** True if the message is in the history for its current or next turn. */
    boolean inHistory;

    boolean endPublished;
    boolean endEventLost;

    /** The last worker whose prompt contained the message. */
    @Nullable SimulatedRun worker;

    TrackedMessage(StoredMessage row) {
      this.row = row;
      this.aggregated = row.state().phase() == Phase.ASSEMBLING;
    }

    boolean hasEnded() {
      return row.state().outcome() != null;
    }
  }

  private final SimulationContext context;
  private final MemoryTables tables;
  private final MemoryCluster cluster;
  private final Set<String> unfencedDeltas = new HashSet<>();
  private final Set<String> forwardedIds = new TreeSet<>();
  private final Map<String, TrackedMessage> trackedById = new LinkedHashMap<>();
  private final Map<String, Set<String>> openCalls = new HashMap<>();

  MessageInvariantChecker(SimulationContext context, MemoryTables tables, MemoryCluster cluster) {
    this.cluster = cluster;
    this.context = context;
    this.tables = tables;
  }

  void onCommit(List<MemoryTables.Write> writes, boolean hooksRun) {
    for (MemoryTables.Write write : writes) {
      switch (write) {
        case MemoryTables.Write.Message(var before, var after) ->
            onMessageWritten(before, after, hooksRun);
        case MemoryTables.Write.Appended(var session, var item) ->
            onHistoryAppended(session, item.entry());
      }
    }
  }

  private void onMessageWritten(
      @Nullable StoredMessage before, StoredMessage after, boolean hooksRun) {
    String id = after.source().id();
    ProcessingState state = after.state();
    context.trace("stored", id, "as", after.number(), "in", after.sessionKey(), state);
    if (before == null) {
      context.checkInvariant(
          trackedById.put(id, new TrackedMessage(after)) == null,
          "redeliveries are deduplicated",
          id);
      return;
    }
    TrackedMessage message = trackedById.get(id);
    context.checkInvariant(!message.hasEnded(), ONE_OUTCOME, before, "became", state);
    message.row = after;
    message.inHistory &= state.inHistory() || !before.state().inHistory();
    if (before.state().startedAt() == null && state.startedAt() != null) {
      checkOrder(message);
    }
    if (state.outcome() != null) {
      message.endEventLost = !hooksRun;
      checkOutcome(message, state.outcome());
    }
  }

  private void checkOutcome(TrackedMessage message, OutcomeRecord outcome) {
    StoredMessage row = message.row;
    context.checkInvariant(!outcome.reason().isBlank(), "every outcome has a reason", row);
    switch (outcome.outcome()) {
      case ANSWERED, SUMMARIZED -> {
        if (outcome.outcome() == Outcome.ANSWERED || appearsInSummary(row)) {
          boolean wasInPrompt = message.inHistory && message.worker != null;
          context.checkInvariant(
              wasInPrompt && message.worker.isAnswering(),
              "answered messages were in a prompt",
              row);
        }
      }
      case DROPPED, REFUSED ->
          context.checkInvariant(!message.everInHistory, REMOVED_NOT_IN_PROMPT, row);
      case CANCELLED ->
          context.checkInvariant(
              row.state().startedAt() != null || !message.everInHistory,
              REMOVED_NOT_IN_PROMPT,
              row);
      case SUPERSEDED ->
          context.checkInvariant(
              message.everInHistory
                  || row.options().kind() == ExecutionOptions.Kind.COMPACT
                  || (row.state().inHistory() && !appearsInSummary(row)),
              "superseded messages remain in the history",
              row);
      case HANDLED, FAILED -> {}
    }
  }

  /**
   * Returns false for a paste's later fragments, which a summary may truncate, and for command
   * text, which has no id.
   */
  private static boolean appearsInSummary(StoredMessage row) {
    return row.state().groupNumber() == 0 && !row.content().text().startsWith("/");
  }

  /**
   * Checks that no earlier message with the same batching key is still waiting for its first run.
   */
  private void checkOrder(TrackedMessage entering) {
    StoredMessage row = entering.row;
    for (TrackedMessage other : trackedById.values()) {
      StoredMessage earlier = other.row;
      if (earlier.number() < row.number()
          && !other.hasEnded()
          && earlier.state().startedAt() == null
          && earlier.sessionKey().equals(row.sessionKey())
          && earlier.source().toBatchingKey().equals(row.source().toBatchingKey())) {
        context.checkInvariant(
            mayPrecede(entering, other), "order within a reply address", row, earlier);
      }
    }
  }

  private boolean mayPrecede(TrackedMessage later, TrackedMessage earlier) {
    boolean sameSender = later.row.source().senderId().equals(earlier.row.source().senderId());
    boolean bothPrompts =
        later.row.options().kind() == ExecutionOptions.Kind.PROMPT
            && earlier.row.options().kind() == ExecutionOptions.Kind.PROMPT;
    return getGroupModes(later).contains(Mode.INTERRUPT)
        // Its number precedes those of messages that were forwarded before it but stored after it.
        || cluster.isEnqueuedByRequest(earlier.row.number())
        || (later.row.state().steered() && !getGroupModes(earlier).equals(Set.of(Mode.STEER)))
        || ((earlier.aggregated || later.aggregated) && !(sameSender && bothPrompts))
        || later.row.state().phase() == Phase.FOLDED;
  }

  /**
   * Returns the modes of all fragments in the message's group, any of which can apply to the group.
   */
  private Set<Mode> getGroupModes(TrackedMessage message) {
    return trackedById.values().stream()
        .filter(fragment -> fragment.row.getGroupNumber() == message.row.getGroupNumber())
        .map(fragment -> fragment.row.options().settings().mode().value())
        .collect(Collectors.toSet());
  }

  private void onHistoryAppended(String session, Entry entry) {
    context.trace("history of", session, entry);
    Set<String> openCallIds = openCalls.computeIfAbsent(session, _ -> new TreeSet<>());
    if (entry instanceof Entry.ToolResult result) {
      context.checkInvariant(
          openCallIds.remove(result.callId()), VALID_HISTORY, "no open call for", result);
      return;
    }
    context.checkInvariant(
        openCallIds.isEmpty(), VALID_HISTORY, openCallIds, "have no result ahead of", entry);
    if (entry instanceof Entry.Assistant assistant) {
      assistant.calls().forEach(call -> openCallIds.add(call.id()));
    } else if (entry instanceof Entry.User user) {
      for (TrackedMessage message : findMessagesIn(user)) {
        StoredMessage row = message.row;
        context.checkInvariant(!message.hasEnded(), REMOVED_NOT_IN_PROMPT, row);
        context.checkInvariant(!message.inHistory, "a turn's message enters the history once", row);
        context.checkInvariant(
            row.sessionKey().equals(session), "no message in another session", row);
        context.checkInvariant(
            !message.edited
                || user.messageId().isEmpty()
                || user.text().contains(SimulatedUsers.EDITED),
            "prompts contain accepted edits",
            row);
        message.inHistory = true;
        message.everInHistory = true;
      }
    }
  }

  /** Checks the {@code entries} that {@code worker} is about to send to its model. */
  void onPrompt(SimulatedRun worker, List<Entry.User> entries) {
    MessageSource runSource = worker.getRunContext().message().source();
    for (Entry.User entry : entries) {
      for (TrackedMessage message : findMessagesIn(entry)) {
        MessageSource source = message.row.source();
        context.checkInvariant(!message.hasEnded(), REMOVED_NOT_IN_PROMPT, message.row);
        context.checkInvariant(
            source.account().equals(runSource.account())
                && source.address().equals(runSource.address())
                && source.role().isOwner() == worker.getRunContext().requester().owner(),
            "messages share a run only if address and role match",
            source,
            runSource);
        message.worker = worker;
      }
    }
  }

  void checkModelCall(String session) {
    Set<String> openCallIds = openCalls.getOrDefault(session, Set.of());
    context.checkInvariant(
        openCallIds.isEmpty(), VALID_HISTORY, openCallIds, "have no result at a model call");
  }

  private List<TrackedMessage> findMessagesIn(Entry.User entry) {
    List<String> ids =
        entry.messageId().isEmpty()
            ? MESSAGE_ID.matcher(entry.text()).results().map(MatchResult::group).toList()
            : List.of(entry.messageId());
    List<TrackedMessage> found = new ArrayList<>();
    for (String id : ids) {
      context.checkInvariant(
          trackedById.containsKey(id), REMOVED_NOT_IN_PROMPT, id, "was never recorded");
      found.add(trackedById.get(id));
    }
    return found;
  }

  void checkAcknowledged(String id, Receipt receipt) {
    if (receipt instanceof Receipt.Forwarded) {
      forwardedIds.add(id);
      context.checkInvariant(
          cluster.hasForwardedMessage(id) || isRecorded(id),
          "acknowledged messages are committed",
          id);
      return;
    }
    context.checkInvariant(
        receipt instanceof Receipt.TurnedAway
            ? tables.rejections.byMessageId.containsKey(id)
            : trackedById.containsKey(id),
        "acknowledged messages are committed",
        id);
  }

  private boolean isRecorded(String id) {
    return trackedById.containsKey(id) || tables.rejections.byMessageId.containsKey(id);
  }

  void onEditAccepted(String id) {
    trackedById.get(id).edited = true;
  }

  /**
   * Checks that a confirmed stop ended every message up to {@code lastNumber} that {@code
   * requester} may cancel.
   */
  void checkStopped(String session, Requester requester, long lastNumber) {
    for (TrackedMessage message : trackedById.values()) {
      StoredMessage row = message.row;
      boolean ownAndWaiting =
          row.source().senderId().equals(requester.id())
              && row.state().startedAt() == null
              && !isSteer(message);
      if (row.number() <= lastNumber
          && row.sessionKey().equals(session)
          && (requester.owner() || ownAndWaiting)) {
        context.checkInvariant(
            message.hasEnded(), "stop cancels messages in every phase", requester, row);
      }
    }
  }

  /**
   * Returns true if another sender's run may have taken the message as a steer, which its sender
   * cannot stop.
   */
  private boolean isSteer(TrackedMessage message) {
    return getGroupModes(message).contains(Mode.STEER)
        && message.row.state().phase() != Phase.ASSEMBLING;
  }

  void checkCancelled(Requester requester, List<String> ids) {
    for (String id : ids) {
      TrackedMessage message = trackedById.get(id);
      context.checkInvariant(
          message.hasEnded(), ONE_OUTCOME, id, "was reported as cancelled but has no outcome");
      context.checkInvariant(
          requester.owner() || message.row.source().senderId().equals(requester.id()),
          "members cancel only their own messages",
          requester,
          message.row);
    }
  }

  /**
   * Records a delta from a node that has lost its locks. Deltas are not stored, so nothing fences
   * it.
   */
  void onUnfencedDelta(String text) {
    unfencedDeltas.add(text);
  }

  /** Returns a listener that checks the events of one process. */
  Consumer<SessionEvent> createEventListener() {
    Set<String> endedIds = new HashSet<>();
    return event -> onEvent(event, endedIds);
  }

  private void onEvent(SessionEvent event, Set<String> endedIds) {
    if (event instanceof SessionEvent.MessageEnded ended) {
      TrackedMessage message = trackedById.get(ended.status().id());
      context.checkInvariant(
          message != null && message.hasEnded(), ONE_EVENT, "uncommitted:", event);
      context.checkInvariant(endedIds.add(ended.status().id()), ONE_EVENT, "duplicate:", event);
      message.endPublished = true;
    } else if (event instanceof SessionEvent.Delta delta) {
      context.checkInvariant(
          !endedIds.contains(delta.messageId()) || unfencedDeltas.contains(delta.text()),
          ONE_EVENT,
          "delta after the terminal event:",
          event);
    }
  }

  void checkDrained() {
    forwardedIds.forEach(id ->
        context.checkInvariant(
            isRecorded(id), "all work completes after faults stop", id, "is still forwarded"));
    for (TrackedMessage message : trackedById.values()) {
      context.checkInvariant(
          message.hasEnded(), "all work completes after faults stop", message.row);
      context.checkInvariant(message.endPublished || message.endEventLost, ONE_EVENT, message.row);
    }
    openCalls.keySet().forEach(this::checkModelCall);
  }
}
