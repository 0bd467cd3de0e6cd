package dev.laneway.runtime.why;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.api.PairingControl;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.session.SessionView;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.store.api.RejectionLog;
import dev.laneway.store.api.SearchQueries;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.StoredMessage;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/** Builds a {@link MessageTrace} from one snapshot of the store. */
public final class MessageTraceBuilder {
  /** The number of rejection log entries that are searched for an earlier rejection. */
  private static final int MAX_SCANNED_MESSAGES = 25;

  private final Tables tables;
  private final Instant now;
  private final TraceTimeline timeline;

  private MessageTraceBuilder(Tables tables, Instant now, TraceTimeline.Audience audience) {
    this.tables = tables;
    this.now = now;
    this.timeline = new TraceTimeline(audience);
  }

  public static MessageTrace buildForOperator(Tables tables, Instant now, MessageRecord record) {
    return new MessageTraceBuilder(tables, now, TraceTimeline.Audience.OPERATOR).buildTrace(record);
  }

  /** Omits underlying errors, remediations, session keys and other senders' messages. */
  static MessageTrace buildForSender(Tables tables, Instant now, MessageRecord record) {
    return new MessageTraceBuilder(tables, now, TraceTimeline.Audience.SENDER).buildTrace(record);
  }

  private MessageTrace buildTrace(MessageRecord record) {
    switch (record) {
      case MessageRecord.Rejected(SearchQueries.RejectedMessage entry) ->
          addRejectionEvents(entry.rejection());
      case MessageRecord.Admitted(StoredMessage message) -> {
        addAdmissionEvents(message);
        var waits = new WaitTraceBuilder(tables, now, timeline, message);
        var deliveries = new DeliveryTraceBuilder(tables, timeline, message);
        var tools = new ToolTraceBuilder(tables, timeline, message);
        if (message.options().kind() != ExecutionOptions.Kind.COMMAND) {
          addModeEvent(message);
          waits.addAttachmentNotices();
          waits.addFailedAttempts(retry -> deliveries.addFailedAttemptEvents(retry.failedAt()));
          waits.addCurrentAttempt(() -> addRunEvent(message));
          tools.addToolEvents();
        }
        addOutcomeEvent(
            message,
            DeliveryTraceBuilder.findDeliveryProblem(
                    DeliveryTraceBuilder.listAnswerRows(tables, message))
                .orElse(record.severity()),
            waits,
            tools);
        deliveries.addDeliveryEvents();
      }
    }
    return timeline.toTrace(MessageSummary.of(tables, record));
  }

  private void addRejectionEvents(RejectionLog.Rejection rejection) {
    addReceivedEvent(rejection.at(), rejection.source());
    timeline.addEvent(null, "gate", "rejected: " + rejection.reason(), Severity.BAD);
    timeline.setSummary("Rejected: " + rejection.reason());
    timeline.addRemediation(
        rejection.reason().equals(PairingControl.NOT_PAIRED)
            ? getPairingRemediation(rejection)
            : rejection.remediation());
  }

  /** The logged remediation contains a pairing code, which may since have been used or expired. */
  private String getPairingRemediation(RejectionLog.Rejection rejection) {
    MessageSource source = rejection.source();
    if (tables.pairing().isPaired(source.account(), source.senderId())) {
      return "The sender is paired now, but this message was not stored. Ask them to send it"
          + " again.";
    }
    return tables.pairing().listRequests().stream()
        .filter(request -> request.expiresAt().isAfter(now))
        .filter(request -> request.firstMessage().source().account().equals(source.account()))
        .filter(request -> request.firstMessage().source().senderId().equals(source.senderId()))
        .findFirst()
        .map(request -> "Run `laneway pairing approve " + request.code() + "`.")
        .orElse(
            "The pairing code is no longer valid. The sender's next message creates a new one.");
  }

  private void addReceivedEvent(Instant at, MessageSource source) {
    String thread = source.address().thread();
    String ids =
        " (chat %s%s, id %s)"
            .formatted(
                source.address().chat(), thread == null ? "" : ", thread " + thread, source.id());
    AccountId account = source.account();
    timeline.addEvent(
        at,
        "received",
        (source.isGroup() ? "in a group chat on " : "in a private chat on ")
            + (account.name().equals("default") ? account.channel() : account)
            + timeline.showToOperator(ids));
  }

  private void addAdmissionEvents(StoredMessage message) {
    MessageSource source = message.source();
    String session =
        timeline.showToOperator(
            message.sessionKey().isEmpty()
                ? "; its session has since been deleted"
                : ", to session " + message.sessionKey());
    if (!message.options().kind().isFromUser()) {
      timeline.addEvent(message.receivedAt(), "received", "from a background task" + session);
      return;
    }
    Optional<RejectionLog.Rejection> initialRejection = findFirstRejection(source);
    addReceivedEvent(
        initialRejection.map(RejectionLog.Rejection::at).orElse(message.receivedAt()), source);
    initialRejection.ifPresent(
        logged -> timeline.addEvent(null, "gate", "initially rejected: " + logged.reason()));
    String roleSuffix =
        switch (source.role()) {
          case MEMBER -> "";
          case OWNER -> " as an owner";
          case ADMIN -> " as an admin";
        };
    timeline.addEvent(
        initialRejection.isPresent() ? message.receivedAt() : null,
        "gate",
        "admitted" + roleSuffix + session);
  }

  private Optional<RejectionLog.Rejection> findFirstRejection(MessageSource source) {
    return tables
        .search()
        .findRejected(SearchQueries.Field.PLATFORM_ID, source.id(), MAX_SCANNED_MESSAGES)
        .reversed()
        .stream()
        .map(SearchQueries.RejectedMessage::rejection)
        .filter(logged -> logged.source().account().equals(source.account()))
        .filter(logged -> logged.source().address().equals(source.address()))
        .findFirst();
  }

  private void addModeEvent(StoredMessage message) {
    Map<String, SessionView.Resolved> settings =
        message.options().settings().describe(message.source().account().channel());
    OutcomeRecord outcome = message.state().outcome();
    boolean overflowed =
        message.state().phase() == Phase.FOLDED
            || (outcome != null
                && Set.of(Outcome.SUMMARIZED, Outcome.DROPPED, Outcome.REFUSED)
                    .contains(outcome.outcome()));
    StringJoiner description = new StringJoiner("; ");
    settings.forEach((name, setting) -> {
      String valueWithSource = setting.value() + " (" + setting.source() + ")";
      if (name.equals("mode")) {
        description.add(valueWithSource);
      } else if (overflowed && !name.equals("debounce")) {
        description.add(name + " " + valueWithSource);
      }
    });
    timeline.addEvent(null, "mode", description.toString());
  }

  private void addRunEvent(StoredMessage message) {
    ProcessingState processing = message.state();
    Instant startedAt = processing.startedAt();
    if (startedAt == null) {
      return;
    }
    OutcomeRecord outcome = processing.outcome();
    StringBuilder description =
        new StringBuilder(processing.steered() ? "joined the active run" : "started");
    tables
        .messages()
        .findNode(message.number())
        .ifPresent(node -> description.append(timeline.showToOperator(" on " + node)));
    if (processing.groupNumber() != 0) {
      description
          .append(", as a fragment of a longer message")
          .append(timeline.showToOperator(" (#" + processing.groupNumber() + ")"));
    }
    if (outcome != null) {
      description
          .append("; took ")
          .append(TextFormats.formatDuration(startedAt, requireNonNull(message.state().endedAt())));
    } else if (processing.phase() == Phase.QUEUED) {
      description.append("; the message is now queued again");
    } else {
      description.append("; ").append(TextFormats.formatDuration(startedAt, now)).append(" so far");
    }
    if (processing.attemptCount() > 1) {
      description
          .append(", in ")
          .append(processing.attemptCount())
          .append(" attempts, because the gateway was interrupted");
    }
    timeline.addEvent(
        startedAt,
        "run",
        description.toString(),
        outcome == null ? Severity.PENDING : Severity.NEUTRAL);
  }

  private void addOutcomeEvent(
      StoredMessage message, Severity severity, WaitTraceBuilder waits, ToolTraceBuilder tools) {
    OutcomeRecord outcome = message.state().outcome();
    if (outcome == null) {
      String state =
          switch (message.state().phase()) {
            case RUNNING, STEERED ->
                tools.isAwaitingApproval()
                    ? "its run waits for an owner's approval"
                    : "the agent is working on it";
            case FOLDED -> "the queue was full, so it waits as a line of a summary";
            default -> waits.describeCurrentWait();
          };
      timeline.setSummary(
          "No answer yet, after "
              + TextFormats.formatDuration(message.receivedAt(), now)
              + ": "
              + state);
      return;
    }
    timeline.addEvent(
        requireNonNull(message.state().endedAt()),
        "outcome",
        EnumNames.format(outcome.outcome()) + ": " + outcome.reason(),
        severity);
    timeline.setSummary(
        switch (outcome.outcome()) {
          case ANSWERED ->
              "Answered in "
                  + TextFormats.formatDuration(
                      message.receivedAt(), requireNonNull(message.state().endedAt()))
                  + (waits.findLatestRetry().isPresent() ? ", after a retry" : "");
          case HANDLED -> "Handled: " + outcome.reason();
          case SUMMARIZED -> "Answered only in part: " + outcome.reason();
          case SUPERSEDED, DROPPED, REFUSED, CANCELLED, FAILED -> "No answer: " + outcome.reason();
        });
    timeline.addRemediation(outcome.detail());
    if (message.hasFailed()
        && message.options().kind().isFromUser()
        && !message.sessionKey().isEmpty()) {
      timeline.addRemediation("`laneway retry " + message.number() + "` runs it again.");
    }
  }
}
