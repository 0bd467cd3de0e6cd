package dev.laneway.runtime.why;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.api.ApprovalTable;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.StoredMessage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Adds one event to a trace for each tool call and each approval of the message's run. */
final class ToolTraceBuilder {
  private static final int PAGE_SIZE = 50;
  private static final int MAX_EXCERPT_LENGTH = 200;

  private record Event(Instant at, String type, String detail, Severity severity) {}

  private final Tables tables;
  private final TraceTimeline timeline;
  private final StoredMessage message;

  /** The numbers of the messages under which the run stored its calls and approvals. */
  private final List<Long> runNumbers;

  private final List<ApprovalTable.Row> approvals;

  ToolTraceBuilder(Tables tables, TraceTimeline timeline, StoredMessage message) {
    this.tables = tables;
    this.timeline = timeline;
    this.message = message;
    this.runNumbers =
        Stream.of(message.getGroupNumber(), message.state().answerMessageNumber())
            .filter(number -> number != 0)
            .distinct()
            .toList();
    this.approvals =
        runNumbers.stream()
            .flatMap(number -> tables.approvals().listForMessage(number).stream())
            .toList();
  }

  boolean isAwaitingApproval() {
    return approvals.stream().anyMatch(approval -> approval.state() == ApprovalTable.State.PENDING);
  }

  void addToolEvents() {
    List<Event> events = new ArrayList<>();
    List<ApprovalTable.Row> unmatchedApprovals = new ArrayList<>(approvals);
    List<HistoryItem> items = readRunHistory();
    Set<String> messageIds = new HashSet<>();
    runNumbers.forEach(number ->
        tables.messages().find(number).ifPresent(stored -> messageIds.add(stored.source().id())));
    for (int i = 0; i < items.size(); i++) {
      if (items.get(i).entry() instanceof Entry.Assistant assistant
          && messageIds.contains(assistant.messageId())) {
        for (ToolCall call : assistant.calls()) {
          Optional<ApprovalTable.Row> approval =
              unmatchedApprovals.stream()
                  .filter(row -> row.request().callId().equals(call.id()))
                  .findFirst();
          approval.ifPresent(unmatchedApprovals::remove);
          events.add(describeCall(items.get(i).at(), call, findResult(items, i, call), approval));
        }
      }
    }
    unmatchedApprovals.forEach(row -> events.add(describeApproval(row)));
    events.sort(Comparator.comparing(Event::at));
    events.forEach(
        event -> timeline.addEvent(event.at(), event.type(), event.detail(), event.severity()));
    approvals.stream()
        .filter(row -> row.state() == ApprovalTable.State.PENDING)
        .forEach(row ->
            timeline.addRemediation(
                "An owner can send `/approve %d` or `/deny %d`.".formatted(row.id(), row.id())));
  }

  private Event describeCall(
      Instant at,
      ToolCall call,
      Optional<Entry.ToolResult> result,
      Optional<ApprovalTable.Row> approval) {
    boolean started = approval.map(row -> row.state() == ApprovalTable.State.APPROVED).orElse(true);
    String detail =
        truncate(call.name())
            + timeline.showToOperator(" " + truncate(call.arguments()))
            + approval.map(row -> "; " + describeDecision(row)).orElse("")
            + (started
                ? result
                    .map(ended -> ended.error() ? "; failed" : "; succeeded")
                    .orElse("; no result yet")
                : "");
    return new Event(at, "tool", detail, result.isEmpty() ? Severity.PENDING : Severity.NEUTRAL);
  }

  private Event describeApproval(ApprovalTable.Row row) {
    String request = truncate((row.request().tool() + " " + row.request().text()).strip());
    return new Event(
        row.createdAt(),
        "approval",
        timeline.showToOperator(request + "; ") + describeDecision(row),
        row.state() == ApprovalTable.State.PENDING ? Severity.PENDING : Severity.NEUTRAL);
  }

  private String describeDecision(ApprovalTable.Row row) {
    String owner = timeline.showToOperator(row.decidedBy());
    String decider = owner.isEmpty() ? "an owner" : owner;
    return switch (row.state()) {
      case PENDING -> "waits for an owner's approval";
      case APPROVED -> "approved by " + decider;
      case DENIED ->
          row.decidedBy().isEmpty()
              ? "denied, because no owner could be asked"
              : "denied by " + decider;
      case EXPIRED -> "denied, because no owner answered in time";
      case CANCELLED -> "cancelled before an owner answered";
    };
  }

  /** A call's result is among the results that directly follow its entry. */
  private static Optional<Entry.ToolResult> findResult(
      List<HistoryItem> items, int callIndex, ToolCall call) {
    return items.subList(callIndex + 1, items.size()).stream()
        .map(HistoryItem::entry)
        .takeWhile(Entry.ToolResult.class::isInstance)
        .map(Entry.ToolResult.class::cast)
        .filter(result -> result.callId().equals(call.id()))
        .findFirst();
  }

  /** Returns the session's entries from the message's arrival to its outcome, oldest first. */
  private List<HistoryItem> readRunHistory() {
    if (!message.state().inHistory()) {
      return List.of();
    }
    List<HistoryItem> newestFirst = new ArrayList<>();
    for (long end = findEndPosition(); end > 1; end -= PAGE_SIZE) {
      List<HistoryItem> page = tables.history().listBefore(message.sessionKey(), end, PAGE_SIZE);
      page.reversed().stream()
          .filter(item -> !item.at().isBefore(message.receivedAt()))
          .forEach(newestFirst::add);
      if (page.isEmpty() || page.getFirst().at().isBefore(message.receivedAt())) {
        break;
      }
    }
    return newestFirst.reversed();
  }

  /** Finds the first position after the outcome by binary search, because time has no index. */
  private long findEndPosition() {
    long low = 1;
    long high =
        tables.sessions().find(message.sessionKey()).map(SessionRow::lastPosition).orElse(0L) + 1;
    Instant endedAt = message.state().endedAt();
    while (endedAt != null && low < high) {
      long middle = (low + high) >>> 1;
      if (tables.history().listBefore(message.sessionKey(), middle + 1, 1).stream()
          .anyMatch(item -> item.at().isAfter(endedAt))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return high;
  }

  private static String truncate(String text) {
    return Excerpts.truncateToLine(text, MAX_EXCERPT_LENGTH);
  }
}
