package dev.laneway.runtime.why;

import dev.laneway.plugin.session.Outcome;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.StoredMessage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Adds one event to a trace for each outbox row of the message. */
final class DeliveryTraceBuilder {
  private final Tables tables;
  private final TraceTimeline timeline;
  private final StoredMessage message;

  /** The message's own rows that are not in the trace yet. */
  private final List<OutboxRow> ownRows;

  DeliveryTraceBuilder(Tables tables, TraceTimeline timeline, StoredMessage message) {
    this.tables = tables;
    this.timeline = timeline;
    this.message = message;
    this.ownRows = new ArrayList<>(tables.outbox().listForMessage(message.number()));
  }

  /** Returns the rows that carry the answer to {@code message}; empty if it has no answer. */
  static List<OutboxRow> listAnswerRows(Tables tables, StoredMessage message) {
    Instant endedAt = message.state().endedAt();
    if (endedAt == null || !isAnswered(message)) {
      return List.of();
    }
    // An answer is stored with the outcome, so older rows are notices or belong to a failed
    // attempt.
    long answerNumber = message.state().answerMessageNumber();
    return tables
        .outbox()
        .listForMessage(answerNumber == 0 ? message.number() : answerNumber)
        .stream()
        .filter(row -> !row.createdAt().isBefore(endedAt))
        .toList();
  }

  /** Returns the severity of the least delivered of {@code rows}, or empty if all were sent. */
  static Optional<Severity> findDeliveryProblem(List<OutboxRow> rows) {
    return Stream.of(Severity.BAD, Severity.PENDING)
        .filter(severity -> rows.stream().anyMatch(row -> getSeverity(row.status()) == severity))
        .findFirst();
  }

  private static boolean isAnswered(StoredMessage message) {
    OutcomeRecord outcome = message.state().outcome();
    return outcome != null
        && (message.state().answerMessageNumber() != 0 || outcome.outcome() == Outcome.HANDLED);
  }

  /** Adds the notices of the attempt that ended at {@code failedAt}. */
  void addFailedAttemptEvents(Instant failedAt) {
    List<OutboxRow> notices =
        ownRows.stream().filter(row -> !row.createdAt().isAfter(failedAt)).toList();
    ownRows.removeAll(notices);
    addSendEvents(notices, "notice");
  }

  void addDeliveryEvents() {
    List<OutboxRow> answerRows = listAnswerRows(tables, message);
    Set<Long> answerRowNumbers =
        answerRows.stream().map(OutboxRow::number).collect(Collectors.toSet());
    addSendEvents(
        ownRows.stream().filter(row -> !answerRowNumbers.contains(row.number())).toList(),
        "notice");
    long answerNumber = message.state().answerMessageNumber();
    addSendEvents(
        answerRows,
        answerNumber == 0 || answerNumber == message.number() ? "reply" : "shared answer");
    findDeliveryProblem(answerRows).ifPresent(severity -> summarizeDelivery(answerRows, severity));
  }

  private void addSendEvents(List<OutboxRow> rows, String label) {
    for (int i = 0; i < rows.size(); i++) {
      OutboxRow row = rows.get(i);
      OutboxRow.Status status = row.status();
      String part = rows.size() == 1 ? label : "%s %d of %d".formatted(label, i + 1, rows.size());
      timeline.addEvent(
          status.updatedAt(), "send", part + " " + describeStatus(status), getSeverity(status));
      if (status.state() == OutboxRow.State.UNDELIVERABLE && !status.discarded()) {
        timeline.addRemediation(
            "After correcting the cause, run `laneway outbox retry " + row.number() + "`.");
      } else if (status.state().isUnsent() && !status.lastError().isEmpty()) {
        timeline.addRemediation(
            "It is retried automatically. `laneway status` shows whether "
                + row.account().channel()
                + " is connected.");
      }
    }
  }

  private String describeStatus(OutboxRow.Status status) {
    String error =
        status.lastError().isEmpty() ? "" : timeline.showToOperator(": " + status.lastError());
    String attempts = TextFormats.formatCount(status.attemptCount(), "attempt");
    return switch (status.state()) {
      case SENT ->
          "sent"
              + (status.attemptCount() > 1 ? " after " + attempts : "")
              + (status.unknownResultCount() > 0 ? "; it may have arrived twice" : "")
              + timeline.showToOperator(" (id " + status.platformId() + ")");
      case PENDING ->
          "is queued for sending"
              + (status.attemptCount() > 0 ? ", after " + attempts : "")
              + error;
      case UNCERTAIN -> "may or may not have arrived, and will be repeated" + error;
      case UNDELIVERABLE -> describeUndeliverable(status) + error;
    };
  }

  private static String describeUndeliverable(OutboxRow.Status status) {
    return status.discarded() ? "was discarded" : "could not be delivered";
  }

  private static Severity getSeverity(OutboxRow.Status status) {
    return switch (status.state()) {
      case SENT -> Severity.GOOD;
      case PENDING, UNCERTAIN -> Severity.PENDING;
      case UNDELIVERABLE -> Severity.BAD;
    };
  }

  /** An unsent or undeliverable reply overrides the "Answered" summary. */
  private void summarizeDelivery(List<OutboxRow> rows, Severity severity) {
    List<OutboxRow> affected =
        rows.stream().filter(row -> getSeverity(row.status()) == severity).toList();
    String error = affected.getFirst().status().lastError();
    timeline.setSummary(
        "Answered, but "
            + (affected.size() < rows.size() ? "part of the reply" : "the reply")
            + (severity == Severity.BAD
                ? " " + describeUndeliverable(affected.getFirst().status())
                : " has not been sent yet")
            + (error.isEmpty() ? "" : timeline.showToOperator(": " + error)));
  }
}
