package dev.laneway.pipeline.session;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.delivery.ButtonService;
import dev.laneway.pipeline.delivery.DeliveryService;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.queue.Batch;
import dev.laneway.queue.Message;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.ButtonMenu;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Performs every state transition of a message. The row, the event and any notice to the sender
 * commit together.
 */
public final class MessageLifecycle {
  /** The operator detail of an outcome that a full queue caused. */
  public static final String RAISE_CAP_HINT =
      "Raise messages.queue.cap, or use /queue cap:<number>.";

  private static final Logger log = LoggerFactory.getLogger(MessageLifecycle.class);

  private final SessionEventBus events;
  private final DeliveryService delivery;
  private final PipelineListeners listeners;
  private final ButtonService buttons;

  public MessageLifecycle(
      SessionEventBus events,
      DeliveryService delivery,
      PipelineListeners listeners,
      ButtonService buttons) {
    this.listeners = listeners;
    this.events = events;
    this.delivery = delivery;
    this.buttons = buttons;
  }

  /** Stores a message as the first fragment of a new group. */
  public MessageGroup createGroup(
      Transaction transaction,
      Session session,
      AdmittedMessage admitted,
      ExecutionOptions options,
      Phase phase) {
    StoredMessage message =
        insertMessage(transaction, session, admitted, options, ProcessingState.initial(phase));
    return restoreGroup(transaction, session, List.of(message));
  }

  /** Stores a message as a further fragment of {@code group}. */
  public StoredMessage addFragment(
      Transaction transaction,
      MessageGroup group,
      AdmittedMessage admitted,
      ExecutionOptions options) {
    ProcessingState state =
        ProcessingState.initial(Phase.ASSEMBLING).withGroupNumber(group.number());
    StoredMessage fragment = insertMessage(transaction, group.session(), admitted, options, state);
    group.fragments().add(fragment);
    return fragment;
  }

  private StoredMessage insertMessage(
      Transaction transaction,
      Session session,
      AdmittedMessage admitted,
      ExecutionOptions options,
      ProcessingState state) {
    StoredMessage unnumbered =
        new StoredMessage(
            0,
            session.key(),
            transaction.now(),
            admitted.source(),
            admitted.content(),
            options,
            state);
    StoredMessage message =
        unnumbered.withNumber(transaction.tables().messages().insert(unnumbered));
    session.requireEpochCheck();
    if (options.kind() != ExecutionOptions.Kind.COMMAND) {
      session.initializeTitle(message.getDisplayText());
      events.publish(transaction, new SessionEvent.MessageChanged(message.toStatus()));
    }
    return message;
  }

  /** Creates a group from fragments that are already stored. */
  public MessageGroup restoreGroup(
      Transaction transaction, Session session, List<StoredMessage> fragments) {
    MessageGroup group = new MessageGroup(session, fragments.getFirst().getGroupNumber());
    group.fragments().addAll(fragments);
    session.add(group);
    transaction.afterCommit(() -> group.startTyping(delivery));
    return group;
  }

  public void updateState(
      Transaction transaction, MessageGroup group, UnaryOperator<ProcessingState> change) {
    for (StoredMessage fragment : List.copyOf(group.fragments())) {
      StoredMessage changed = fragment.with(change.apply(fragment.state()));
      transaction.tables().messages().updateState(changed);
      publishChange(transaction, group, changed);
    }
  }

  public void updateContent(
      Transaction transaction, MessageGroup group, StoredMessage fragment, MessageContent content) {
    transaction.tables().messages().updateContent(fragment.number(), content);
    publishChange(transaction, group, fragment.with(content));
  }

  private void publishChange(Transaction transaction, MessageGroup group, StoredMessage fragment) {
    group.session().requireEpochCheck();
    group.replaceFragment(fragment);
    events.publish(transaction, new SessionEvent.MessageChanged(fragment.toStatus()));
  }

  /** Ends {@code group} without an answer, and sends the outcome's notice if it has one. */
  public void end(Transaction transaction, MessageGroup group, OutcomeRecord outcome) {
    if (outcome.outcome() == Outcome.FAILED
        && group.kind().isFromUser()
        && !outcome.notice().isEmpty()) {
      end(transaction, group, outcome, RetryMenu.createMenu(group, transaction.now()));
      return;
    }
    if (!outcome.notice().isEmpty()) {
      sendToChat(transaction, group, outcome.notice());
    }
    end(transaction, group, outcome, null, 0);
  }

  /** Ends {@code group} without an answer, and sends the outcome's notice with {@code menu}. */
  public void end(
      Transaction transaction, MessageGroup group, OutcomeRecord outcome, ButtonMenu menu) {
    buttons.sendNotice(transaction, group.toTarget(), outcome.notice(), menu);
    end(transaction, group, outcome, null, 0);
  }

  /**
   * Ends all messages of {@code turn} without an answer. The outcome's notice is sent only once.
   */
  public void end(Transaction transaction, Batch<MessageGroup> turn, OutcomeRecord outcome) {
    OutcomeRecord nextOutcome = outcome;
    for (Message<MessageGroup> message : turn.all()) {
      end(transaction, message.payload(), nextOutcome);
      nextOutcome = outcome.withNotice("");
    }
  }

  /**
   * Ends a group whose answer, if it has one, is already in the history and the outbox.
   *
   * @param answerMessageNumber the number of the message under which the answer is sent
   */
  public void end(
      Transaction transaction,
      MessageGroup group,
      OutcomeRecord outcome,
      Entry.@Nullable Assistant answer,
      long answerMessageNumber) {
    group.session().remove(group);

    transaction.afterCommit(group::stopTyping);
    transaction.onRollback(_ -> group.stopTyping());
    group.runEndHooks(transaction);
    OutcomeRecord nextOutcome = outcome;
    for (StoredMessage fragment : List.copyOf(group.fragments())) {
      group.replaceFragment(
          recordOutcome(
              transaction, group.session(), fragment, nextOutcome, answer, answerMessageNumber));
      nextOutcome = outcome.withNotice("");
    }
  }

  /** Ends one fragment, and leaves the rest of its group unchanged. */
  public void endFragment(
      Transaction transaction, MessageGroup group, StoredMessage fragment, OutcomeRecord outcome) {
    group.fragments().remove(fragment);
    recordOutcome(transaction, group.session(), fragment, outcome, null, 0);
  }

  private StoredMessage recordOutcome(
      Transaction transaction,
      Session session,
      StoredMessage fragment,
      OutcomeRecord outcome,
      Entry.@Nullable Assistant answer,
      long answerMessageNumber) {
    if (fragment.state().outcome() != null) {
      throw new IllegalStateException("message " + fragment.number() + " already has an outcome");
    }
    StoredMessage ended =
        fragment.with(
            fragment.state().withOutcome(outcome, transaction.now(), answerMessageNumber));
    transaction.tables().messages().updateState(ended);
    session.requireEpochCheck();
    events.publish(
        transaction,
        new SessionEvent.MessageEnded(
            ended.toStatus(), ended.number() == answerMessageNumber ? answer : null));
    if (log.isDebugEnabled()) {
      transaction.afterCommit(() ->
          log.debug(
              "Message {} in {}: {}, {}",
              ended.number(),
              session.key(),
              EnumNames.format(outcome.outcome()),
              outcome.reason()));
    }
    listeners.onMessageEnded(transaction, ended, answer);
    return ended;
  }

  /** Sends a notice to the chat of {@code group} without ending the group. */
  public void sendNotice(Transaction transaction, MessageGroup group, String notice) {
    sendToChat(transaction, group, notice);
    events.publish(transaction, new SessionEvent.Notice(group.session().key(), notice));
  }

  /** Sends a notice about a message that is not stored yet. */
  public void sendNotice(
      Transaction transaction, Session session, MessageSource source, String notice) {
    delivery.sendNotice(transaction, new DeliveryTarget(session.key(), 0, source, true), notice);
    events.publish(transaction, new SessionEvent.Notice(session.key(), notice));
  }

  /** Adds a status reaction to a user's message after the commit. */
  public void sendReaction(Transaction transaction, MessageGroup group, Outlet.Reaction reaction) {
    DeliveryTarget target = group.toTarget();
    if (target.fromUser()) {
      transaction.afterCommit(() -> delivery.sendReaction(target, reaction));
    }
  }

  /** Stops the typing indicators of a session that will not answer soon. */
  public void stopTyping(Transaction transaction, Session session) {
    transaction.afterCommit(() -> session.groups().forEach(MessageGroup::stopTyping));
  }

  private void sendToChat(Transaction transaction, MessageGroup group, String notice) {
    if (group.kind() != ExecutionOptions.Kind.BACKGROUND) {
      delivery.sendNotice(transaction, group.toTarget(), notice);
    }
  }
}
