package dev.laneway.pipeline.session;

import dev.laneway.pipeline.api.SessionHandle;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.SessionTable;
import dev.laneway.store.model.StoredMessage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A loaded session. Modify it only after {@link SessionCache#touch}, which confines it to the
 * writer thread.
 */
public final class Session implements SessionHandle {
  private static final int TITLE_LENGTH = 80;

  private final String key;
  private final SessionEventBus events;
  private final Map<Long, MessageGroup> groups = new LinkedHashMap<>(2);
  private final List<ToolCall> openCalls = new ArrayList<>(0);

  /** The notices that were sent since the last run started, so that a burst gets each only once. */
  private Set<Object> notifiedTopics = Set.of();

  /** The open call that waits for an approval, so that no open call has started; or empty. */
  private String awaitedCallId = "";

  private SessionRow row;
  private long storedEpoch;
  private boolean dirty;
  private boolean discarded;
  @Nullable Transaction touchedIn;

  /** True once a transaction that used this instance has committed. */
  boolean committed;

  /** The number of instances that failed commits have discarded since the session was last idle. */
  int storeFailureCount;

  /** Its contribution to {@link SessionCache#getUnfinishedCount}. */
  int countedGroups;

  /** Its contribution to {@link SessionCache#getUnfinishedBytes}. */
  long countedBytes;

  Session(String key, @Nullable SessionRow stored, SessionEventBus events) {
    this.key = key;
    this.events = events;
    this.row = stored == null ? SessionRow.empty(key) : stored;
    this.storedEpoch = stored == null ? 0 : stored.epoch();
  }

  @Override
  public String key() {
    return key;
  }

  @Override
  public SessionRow row() {
    return row;
  }

  @Override
  public void updateRow(UnaryOperator<SessionRow> change) {
    row = change.apply(row);
    dirty = true;
  }

  /**
   * Forces a write of the row, so that the transaction fails if the session's epoch has changed.
   */
  void requireEpochCheck() {
    dirty = true;
  }

  /** Tells clients to read the session again once {@code transaction} commits. */
  public void publishUpdate(Transaction transaction) {
    events.publishChange(transaction, key, SessionChange.UPDATED);
  }

  void initializeTitle(String text) {
    if (row.title().isEmpty()) {
      updateRow(row -> row.withTitle(Excerpts.truncateToLine(text, TITLE_LENGTH)));
    }
  }

  /** Returns true if this instance was discarded, in which case nothing may be written for it. */
  public boolean isDiscarded() {
    return discarded;
  }

  void discard() {
    discarded = true;
    groups.values().forEach(MessageGroup::stopTyping);
  }

  /** Returns the unfinished message groups, oldest first. */
  public Collection<MessageGroup> groups() {
    return groups.values();
  }

  /** Returns the group that contains the message with this {@code number}. */
  public Optional<MessageGroup> findGroup(long number) {
    return groups.values().stream()
        .filter(group -> group.findFragment(number).isPresent())
        .findFirst();
  }

  @Override
  public List<StoredMessage> listUnfinished() {
    return groups.values().stream().map(MessageGroup::first).toList();
  }

  /** Returns the groups that have not entered a run, oldest first. */
  public List<MessageGroup> listWaiting() {
    return groups.values().stream().filter(group -> group.first().isWaiting()).toList();
  }

  void add(MessageGroup group) {
    groups.put(group.number(), group);
  }

  void remove(MessageGroup group) {
    groups.remove(group.number());
  }

  /**
   * Records a notice about {@code topic}. Returns false if one was recorded since the last run
   * started.
   */
  public boolean markNotified(Object topic) {
    if (notifiedTopics.isEmpty()) {
      notifiedTopics = new HashSet<>();
    }
    return notifiedTopics.add(topic);
  }

  public void clearNotifiedTopics() {
    notifiedTopics = Set.of();
  }

  @Override
  public void appendHistory(Transaction transaction, Entry entry) {
    if (entry instanceof Entry.ToolResult result) {
      Optional<ToolCall> call =
          openCalls.stream().filter(openCall -> openCall.id().equals(result.callId())).findFirst();
      if (call.isEmpty()) {
        return;
      }
      openCalls.remove(call.get());
    } else {
      closeOpenCalls(transaction);
    }
    HistoryItem item = new HistoryItem(row.lastPosition() + 1, transaction.now(), entry);
    updateRow(row -> row.withLastPosition(item.position()));
    transaction.tables().history().append(key, item);
    events.publish(transaction, new SessionEvent.Appended(key, item));
    if (entry instanceof Entry.Assistant assistant) {
      openCalls.addAll(assistant.calls());
    }
  }

  @Override
  public void resetContext(Transaction transaction) {
    appendHistory(transaction, new Entry.Reset());
    updateRow(row -> row.withContextFrom(row.lastPosition() + 1).withRuntimeState(""));
  }

  /** Returns the tool calls without a result, in order. */
  public List<ToolCall> listOpenCalls() {
    return List.copyOf(openCalls);
  }

  /** Records that the call {@code callId} waits for an approval; empty if none does. */
  public void markAwaitedCall(String callId) {
    awaitedCallId = callId;
  }

  /** Returns true if there are open calls, and the first one waits for an approval. */
  public boolean hasAwaitedCall() {
    return !openCalls.isEmpty()
        && !awaitedCallId.isEmpty()
        && openCalls.getFirst().id().equals(awaitedCallId);
  }

  /** Appends an error result for each tool call without a result, and returns those calls. */
  public List<ToolCall> closeOpenCalls(Transaction transaction) {
    List<ToolCall> interruptedCalls = listOpenCalls();
    String resultText =
        hasAwaitedCall()
            ? "The tool did not run: the run ended while it waited for an owner's approval."
            : "The outcome of this call is unknown: the run was interrupted before its result was"
                + " saved. It may have taken effect. Do not repeat it unless you are asked to.";
    awaitedCallId = "";
    for (ToolCall call : interruptedCalls) {
      appendHistory(transaction, new Entry.ToolResult(call.id(), call.name(), resultText, true));
    }
    return interruptedCalls;
  }

  /**
   * Loads the tool calls that an interrupted run left without a result at the end of the history.
   */
  public void loadOpenCalls(Transaction transaction) {
    List<String> answeredCallIds = new ArrayList<>();
    for (long end = row.lastPosition() + 1; end > 1; end--) {
      List<HistoryItem> lastItems = transaction.tables().history().listBefore(key, end, 1);
      Entry entry = lastItems.isEmpty() ? null : lastItems.getFirst().entry();
      if (entry instanceof Entry.ToolResult result) {
        answeredCallIds.add(result.callId());
        continue;
      }
      if (entry instanceof Entry.Assistant assistant) {
        assistant.calls().stream()
            .filter(call -> !answeredCallIds.remove(call.id()))
            .forEach(openCalls::add);
      }
      return;
    }
  }

  void save(Transaction transaction) {
    if (!dirty) {
      return;
    }
    dirty = false;
    row = row.withUpdatedAt(transaction.now());
    SessionTable table = transaction.tables().sessions();
    if (storedEpoch == 0) {
      table.insert(row);
    } else {
      table.update(row, storedEpoch);
    }
    storedEpoch = row.epoch();
  }
}
