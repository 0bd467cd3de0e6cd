package dev.laneway.pipeline.queue;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.assemble.MessageAggregator;
import dev.laneway.pipeline.delivery.Outbox;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.PipelineListeners;
import dev.laneway.pipeline.session.Session;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.Stopped;
import dev.laneway.queue.Authority;
import dev.laneway.queue.Cause;
import dev.laneway.queue.Dispatcher;
import dev.laneway.queue.Message;
import dev.laneway.queue.StopResult;
import dev.laneway.store.api.MessageTable;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.StoredMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Stops, cancels, deletes and edits a session's unfinished messages, whether they are in the
 * aggregator, in the queue or in a run.
 */
public final class CancellationService {
  /**
   * How many of a session's latest messages are checked for a cancellation that raced with an
   * outcome.
   */
  private static final int MAX_RECENT_MESSAGES = 100;

  /**
   * What stopping a session cancelled.
   *
   * @param waitingCount the number of cancelled messages that had not entered a run
   * @param taskCount the number of background tasks that listeners cancelled
   */
  public record StopSummary(Stopped result, int waitingCount, boolean abortedRun, int taskCount) {}

  private final Dispatcher<MessageGroup> dispatcher;
  private final MessageAggregator aggregator;
  private final MessageLifecycle lifecycle;
  private final RemovalRecorder removals;
  private final PipelineListeners listeners;
  private final Outbox outbox;

  public CancellationService(
      Dispatcher<MessageGroup> dispatcher,
      MessageAggregator aggregator,
      MessageLifecycle lifecycle,
      RemovalRecorder removals,
      PipelineListeners listeners,
      Outbox outbox) {
    this.outbox = outbox;
    this.dispatcher = dispatcher;
    this.aggregator = aggregator;
    this.lifecycle = lifecycle;
    this.removals = removals;
    this.listeners = listeners;
  }

  /**
   * Cancels the waiting messages that {@code requester} may cancel, aborts their run, and discards
   * the unsent parts of their answers.
   */
  public StopSummary stop(Transaction transaction, Session session, Requester requester) {
    Authority authority = toAuthority(requester);
    Set<MessageGroup> waiting = Set.copyOf(session.listWaiting());
    List<MessageGroup> cancelled = new ArrayList<>();
    for (MessageGroup group : List.copyOf(session.groups())) {
      if (authority.covers(group.source().senderId()) && aggregator.removeGroup(group)) {
        removals.recordRemoval(transaction, group, Cause.STOPPED, requester.id());
        cancelled.add(group);
      }
    }
    StopResult<MessageGroup> result = dispatcher.stop(session.key(), authority);
    result.cancelled().forEach(message -> cancelled.add(message.payload()));
    int taskCount = listeners.onSessionStopped(transaction, session.key(), requester);
    boolean denied = result.denied() || session.groups().stream().anyMatch(aggregator::isPending);
    Map<Long, Boolean> stoppableByMessage = new HashMap<>();
    int discardedCount =
        outbox.discardUnsent(
            transaction,
            session.key(),
            row ->
                stoppableByMessage.computeIfAbsent(
                    row.messageNumber(),
                    number -> isStoppableAnswer(transaction, number, authority)),
            "stopped by " + requester.id());
    int waitingCount =
        cancelled.stream()
            .filter(waiting::contains)
            .mapToInt(group -> group.fragments().size())
            .sum();
    return new StopSummary(
        new Stopped(listMessageIds(cancelled), denied, false, discardedCount),
        waitingCount,
        result.abortedRun(),
        taskCount);
  }

  /**
   * Returns true if message {@code number} has an answer, and {@code authority} covers every sender
   * whom it answers. Command replies and failure notices are not answers.
   */
  private static boolean isStoppableAnswer(
      Transaction transaction, long number, Authority authority) {
    MessageTable messages = transaction.tables().messages();
    return messages
        .find(number)
        .filter(message ->
            message.toStatus().outcome() == Outcome.ANSWERED
                || message.toStatus().outcome() == Outcome.SUMMARIZED)
        .filter(message -> authority.covers(message.source().senderId()))
        .filter(message ->
            messages.listLatestInSession(message.sessionKey(), MAX_RECENT_MESSAGES).stream()
                .filter(other -> other.state().answerMessageNumber() == number)
                .allMatch(other -> authority.covers(other.source().senderId())))
        .isPresent();
  }

  /**
   * Cancels the message with the platform id {@code messageId}. Chats that share a session can each
   * have that id. It then refers to the requester's own message, even one that has just ended, and
   * is otherwise ambiguous.
   */
  public Stopped cancel(
      Transaction transaction, Session session, String messageId, Requester requester) {
    Predicate<StoredMessage> hasId = message -> message.source().id().equals(messageId);
    Predicate<StoredMessage> isOwn =
        hasId.and(message -> message.source().senderId().equals(requester.id()));
    List<StoredMessage> matches =
        session.groups().stream()
            .flatMap(group -> group.fragments().stream())
            .filter(hasId)
            .toList();
    if (matches.stream().anyMatch(isOwn)
        || (!matches.isEmpty()
            && transaction
                .tables()
                .messages()
                .listLatestInSession(session.key(), MAX_RECENT_MESSAGES)
                .stream()
                .anyMatch(isOwn))) {
      matches = matches.stream().filter(isOwn).toList();
    }
    return matches.size() == 1
        ? cancel(transaction, session, matches.getFirst().number(), requester)
        : new Stopped(List.of(), false, !matches.isEmpty());
  }

  /** Cancels the waiting message with this {@code number}, or aborts the run that contains it. */
  public Stopped cancel(
      Transaction transaction, Session session, long number, Requester requester) {
    MessageGroup group = session.findGroup(number).orElse(null);
    if (group == null) {
      return new Stopped(List.of(), false);
    }
    Authority authority = toAuthority(requester);
    if (isEditable(group) && authority.covers(group.source().senderId())) {
      StoredMessage fragment = group.findFragment(number).orElseThrow();
      cancelFragment(
          transaction, group, fragment, authority, "it was cancelled by " + requester.id());
      return new Stopped(List.of(fragment.source().id()), false);
    }
    StopResult<MessageGroup> result = dispatcher.cancel(session.key(), group.id(), authority);
    return new Stopped(
        listMessageIds(result.cancelled().stream().map(Message::payload).toList()),
        result.denied() || aggregator.isPending(group));
  }

  /** Cancels a message that its sender deleted. Returns false if it has entered a run or ended. */
  public boolean delete(Transaction transaction, Session session, StoredMessage message) {
    Optional<MessageGroup> editable = findEditable(transaction, session, message);
    editable.ifPresent(
        _ -> SuspendedPrompts.replaceText(transaction, message, SuspendedPrompts.DELETED_TEXT));
    editable.ifPresent(group ->
        cancelFragment(
            transaction,
            group,
            message,
            new Authority(message.source().senderId(), false),
            "its sender deleted it"));
    return editable.isPresent();
  }

  /** Replaces a message's text. Returns false if it has entered a run or ended. */
  public boolean edit(
      Transaction transaction, Session session, StoredMessage message, String text) {
    Optional<MessageGroup> editable = findEditable(transaction, session, message);
    editable.ifPresent(_ -> SuspendedPrompts.replaceText(transaction, message, text));
    editable.ifPresent(group ->
        lifecycle.updateContent(transaction, group, message, message.content().withText(text)));
    return editable.isPresent();
  }

  private Optional<MessageGroup> findEditable(
      Transaction transaction, Session session, StoredMessage message) {
    return session
        .findGroup(message.number())
        .filter(group ->
            isEditable(group)
                || (dispatcher.isWaiting(session.key(), group.id())
                    && SuspendedPrompts.findUnansweredPosition(transaction, message).isPresent()));
  }

  private boolean isEditable(MessageGroup group) {
    return group.state().startedAt() == null
        && (aggregator.isPending(group) || dispatcher.isWaiting(group.session().key(), group.id()));
  }

  private void cancelFragment(
      Transaction transaction,
      MessageGroup group,
      StoredMessage fragment,
      Authority authority,
      String reason) {
    OutcomeRecord outcome = OutcomeRecord.of(Outcome.CANCELLED, reason);
    if (group.fragments().size() > 1) {
      lifecycle.endFragment(transaction, group, fragment, outcome);
      aggregator.onFragmentDeleted(transaction, group);
    } else if (aggregator.removeGroup(group)) {
      lifecycle.end(transaction, group, outcome);
    } else {
      dispatcher.cancel(group.session().key(), group.id(), authority);
    }
  }

  private static Authority toAuthority(Requester requester) {
    return new Authority(requester.id(), requester.owner());
  }

  private static List<String> listMessageIds(List<MessageGroup> groups) {
    return groups.stream()
        .flatMap(group -> group.fragments().stream())
        .map(fragment -> fragment.source().id())
        .toList();
  }
}
