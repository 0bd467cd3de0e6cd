package dev.laneway.runtime.why;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Accumulates the events of a trace. Operator-only details are omitted if the audience is the
 * sender.
 */
final class TraceTimeline {
  /** The recipient of the trace. */
  enum Audience {
    OPERATOR,
    SENDER
  }

  private final Audience audience;
  private final List<MessageTrace.Event> events = new ArrayList<>();
  private final Set<String> remediations = new LinkedHashSet<>();
  private String summary = "";

  TraceTimeline(Audience audience) {
    this.audience = audience;
  }

  void addEvent(@Nullable Instant at, String type, String detail, Severity severity) {
    events.add(
        new MessageTrace.Event(at == null ? null : at.toEpochMilli(), type, detail, severity));
  }

  void addEvent(@Nullable Instant at, String type, String detail) {
    addEvent(at, type, detail, Severity.NEUTRAL);
  }

  /** Returns {@code text} if the audience is an operator, otherwise an empty string. */
  String showToOperator(String text) {
    return audience == Audience.OPERATOR ? text : "";
  }

  void addRemediation(String remediation) {
    if (!showToOperator(remediation).isEmpty()) {
      remediations.add(remediation);
    }
  }

  /** Sets the summary, replacing that of an earlier stage. */
  void setSummary(String clause) {
    this.summary = TextFormats.toSentence(clause);
  }

  MessageTrace toTrace(MessageSummary message) {
    return new MessageTrace(message, summary, List.copyOf(events), List.copyOf(remediations));
  }
}
