package dev.laneway.runtime.why;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.store.api.Tables;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.StoredMessage;
import dev.laneway.store.model.WaitCause;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Adds a message's recorded waits and failed attempts to a trace. */
final class WaitTraceBuilder {
  /** The number of earlier messages of the session that are counted. */
  private static final int MAX_SCANNED_MESSAGES = 25;

  /** A shorter wait without a recorded cause is processing overhead. */
  private static final Duration MIN_REPORTED_WAIT = Duration.ofMillis(100);

  /** The causes that are instants, not intervals. */
  private static final Set<WaitCause> INTERRUPTIONS =
      Set.of(WaitCause.RESTART, WaitCause.CRASH, WaitCause.ROLLBACK);

  private final Tables tables;
  private final Instant now;
  private final TraceTimeline timeline;
  private final StoredMessage message;
  private final List<MessageEvent.Retry> retries = new ArrayList<>();
  private final List<MessageEvent.AttachmentNotice> attachmentNotices = new ArrayList<>();

  /** The waits of each attempt. It has one more element than {@link #retries}. */
  private final List<List<MessageEvent.Wait>> waitsByAttempt = new ArrayList<>();

  WaitTraceBuilder(Tables tables, Instant now, TraceTimeline timeline, StoredMessage message) {
    this.tables = tables;
    this.now = now;
    this.timeline = timeline;
    this.message = message;
    waitsByAttempt.add(new ArrayList<>());
    for (MessageEvent event : tables.messageEvents().list(message.getGroupNumber())) {
      switch (event) {
        case MessageEvent.Wait wait -> waitsByAttempt.getLast().add(wait);
        case MessageEvent.AttachmentNotice notice -> attachmentNotices.add(notice);
        case MessageEvent.Retry retry -> {
          retries.add(retry);
          waitsByAttempt.add(new ArrayList<>());
        }
      }
    }
  }

  /** Adds an event for each attachment that was unreadable, or was read only in part. */
  void addAttachmentNotices() {
    attachmentNotices.forEach(
        notice -> timeline.addEvent(notice.at(), "attachment", notice.text(), Severity.BAD));
  }

  /** Returns the latest retry, with which the current attempt began. */
  Optional<MessageEvent.Retry> findLatestRetry() {
    return retries.isEmpty() ? Optional.empty() : Optional.of(retries.getLast());
  }

  /** Adds the failed attempts. {@code addNotices} adds the sends of each, before its retry. */
  void addFailedAttempts(Consumer<MessageEvent.Retry> addNotices) {
    for (int i = 0; i < retries.size(); i++) {
      MessageEvent.Retry retry = retries.get(i);
      Instant startedAt = retry.startedAt();
      addWaits(
          waitsByAttempt.get(i),
          startedAt,
          retry.failedAt(),
          () -> {
            if (startedAt != null) {
              timeline.addEvent(
                  startedAt,
                  "run",
                  "started; took " + TextFormats.formatDuration(startedAt, retry.failedAt()));
            }
          });
      timeline.addEvent(
          retry.failedAt(),
          "outcome",
          "failed: " + retry.reason() + formatError(retry.detail()),
          Severity.BAD);
      addNotices.accept(retry);
      timeline.addEvent(retry.at(), "retry", "requested by " + retry.requestedBy());
    }
  }

  /**
   * Adds the current attempt's waits. {@code addRun} is called between those before and after its
   * start.
   */
  void addCurrentAttempt(Runnable addRun) {
    ProcessingState state = message.state();
    List<MessageEvent.Wait> waits = waitsByAttempt.getLast();
    if (waits.isEmpty()) {
      Duration duration =
          Duration.between(
              findLatestRetry().map(MessageEvent.Retry::at).orElse(message.receivedAt()),
              requireNonNullElse(state.startedAt(), requireNonNullElse(state.endedAt(), now)));
      timeline.addEvent(
          null,
          "wait",
          duration.compareTo(MIN_REPORTED_WAIT) < 0
              ? "under " + MIN_REPORTED_WAIT.toMillis() + " ms"
              : TextFormats.formatDuration(duration) + "; no cause is recorded");
    }
    addWaits(waits, state.startedAt(), state.endedAt(), addRun);
  }

  /** Returns the state of a queued message as a clause, and adds the remediation for its cause. */
  String describeCurrentWait() {
    List<MessageEvent.Wait> waits = waitsByAttempt.getLast();
    if (waits.isEmpty() || INTERRUPTIONS.contains(waits.getLast().cause())) {
      return "it is queued";
    }
    MessageEvent.Wait wait = waits.getLast();
    timeline.addRemediation(
        switch (wait.cause()) {
          case LANE, SHARED_LANE ->
              "`laneway status` shows the active runs"
                  + (wait.detail().equals("main")
                      ? "; agents.defaults.maxConcurrent limits lane main."
                      : ".");
          case PROVIDER, SUSPENDED_SESSION ->
              "It resumes automatically. `laneway status` shows the failing providers.";
          default -> "";
        });
    return "it is waiting " + describeCause(wait);
  }

  private void addWaits(
      List<MessageEvent.Wait> waits,
      @Nullable Instant startedAt,
      @Nullable Instant endedAt,
      Runnable addRun) {
    int initialCount = (int) waits.stream().takeWhile(wait -> precedesRun(wait, startedAt)).count();
    for (int i = 0; i < initialCount; i++) {
      Instant end =
          i + 1 < initialCount ? waits.get(i + 1).at() : startedAt != null ? startedAt : endedAt;
      // A cause that was replaced in the same transaction delayed nothing.
      if (i + 1 == initialCount
          || !waits.get(i).at().equals(end)
          || INTERRUPTIONS.contains(waits.get(i).cause())) {
        addWait(waits.get(i), end, end == null);
      }
    }
    addRun.run();
    // The row stores only the first start, so the end of a later wait is unknown.
    for (int i = initialCount; i < waits.size(); i++) {
      addWait(waits.get(i), null, endedAt == null && i == waits.size() - 1 && message.isWaiting());
    }
  }

  private static boolean precedesRun(MessageEvent.Wait wait, @Nullable Instant startedAt) {
    return startedAt == null
        || (wait.cause() != WaitCause.PROVIDER
            && wait.cause() != WaitCause.CRASH
            && !wait.at().isAfter(startedAt));
  }

  private void addWait(MessageEvent.Wait wait, @Nullable Instant end, boolean ongoing) {
    // A later fragment shares the events of its group, which can precede its arrival.
    Instant start = wait.at().isBefore(message.receivedAt()) ? message.receivedAt() : wait.at();
    String description =
        describeCause(wait)
            + (wait.cause() == WaitCause.PROVIDER || wait.cause() == WaitCause.ROLLBACK
                ? formatError(wait.detail())
                : "");
    if (INTERRUPTIONS.contains(wait.cause())) {
      timeline.addEvent(start, "wait", description);
    } else if (ongoing) {
      timeline.addEvent(
          start,
          "wait",
          TextFormats.formatDuration(start, now) + " so far, " + description,
          Severity.PENDING);
    } else {
      timeline.addEvent(
          start,
          "wait",
          (end == null ? "" : TextFormats.formatDuration(start, end) + ", ") + description);
    }
  }

  private String describeCause(MessageEvent.Wait wait) {
    return switch (wait.cause()) {
      case FRAGMENTS -> "for more fragments of a paste, an album or a burst";
      case DOWNLOADS -> "for its attachments to be downloaded and read";
      case ACTIVE_RUN -> describePredecessors(wait.at(), "the active run") + " in its session";
      case EARLIER_MESSAGES ->
          describePredecessors(wait.at(), "earlier messages") + " in its session";
      case DEBOUNCE -> "for the queue's debounce interval";
      case LANE ->
          "for a permit in lane "
              + wait.detail()
              + (wait.detail().equals("recovery")
                  ? ", which runs one message at a time after repeated crashes"
                  : ", which was full");
      case SHARED_LANE -> "for a permit in lane " + wait.detail() + " on any node";
      case PROVIDER -> "for the model's provider, which was unavailable";
      case SUSPENDED_SESSION -> "behind an earlier message that waited for the model's provider";
      case RESTART -> "requeued after a gateway restart or failover";
      case CRASH -> "requeued after the gateway crashed or lost its session during the run";
      case ROLLBACK -> "requeued after a failed commit";
    };
  }

  /**
   * Counts the messages that were ahead at {@code instant}. Uses {@code fallback} if their rows do
   * not show that.
   */
  private String describePredecessors(Instant instant, String fallback) {
    List<StoredMessage> predecessors =
        message.sessionKey().isEmpty() || !retries.isEmpty()
            ? List.of()
            : tables
                .messages()
                .listBefore(message.sessionKey(), message.getGroupNumber(), MAX_SCANNED_MESSAGES)
                .stream()
                .filter(earlier -> earlier.options().kind() != ExecutionOptions.Kind.COMMAND)
                .filter(earlier ->
                    requireNonNullElse(earlier.state().endedAt(), Instant.MAX).isAfter(instant))
                .toList();
    if (predecessors.isEmpty()) {
      return "behind " + fallback;
    }
    return "behind "
        + (predecessors.size() == MAX_SCANNED_MESSAGES ? "at least " : "")
        + TextFormats.formatCount(predecessors.size(), "earlier message")
        + timeline.showToOperator(
            (predecessors.size() == 1 ? " (#" : " (from #")
                + predecessors.getLast().number()
                + ")");
  }

  private String formatError(String error) {
    return error.isEmpty() ? "" : timeline.showToOperator(": " + error);
  }
}
