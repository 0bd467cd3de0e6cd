package dev.laneway.pipeline.queue;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.account.AccountRegistry;
import dev.laneway.pipeline.account.ConnectedAccount;
import dev.laneway.pipeline.admit.AdmissionController;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.delivery.ButtonService;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.RetryMenu;
import dev.laneway.pipeline.session.Session;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Mode;
import dev.laneway.queue.QueueSettings;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.QueueOverride;
import dev.laneway.store.model.SessionRequest;
import dev.laneway.store.model.SettingSource;
import dev.laneway.store.model.StoredMessage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Reopens the rows of a failed message group, and queues it behind its session's other messages.
 */
public final class MessageReopener {
  /** A retry neither steers nor interrupts a run, and a full queue does not drop it. */
  private static final QueueOverride RETRY_SETTINGS =
      new QueueOverride(Mode.FOLLOWUP, Duration.ZERO, QueueSettings.UNCAPPED, DropPolicy.NEW);

  private final AccountRegistry accounts;
  private final MessageLifecycle lifecycle;
  private final QueueService queues;
  private final ButtonService buttons;

  public MessageReopener(
      AccountRegistry accounts,
      MessageLifecycle lifecycle,
      QueueService queues,
      ButtonService buttons) {
    this.accounts = accounts;
    this.lifecycle = lifecycle;
    this.queues = queues;
    this.buttons = buttons;
  }

  /** Implements {@link dev.laneway.pipeline.api.RetryControl#findRefusal}. */
  public Optional<String> findRefusal(Transaction transaction, StoredMessage message) {
    OutcomeRecord outcome = message.state().outcome();
    if (outcome == null) {
      return Optional.of("it is already queued or running");
    }
    if (!message.hasFailed()) {
      return Optional.of("its outcome is " + EnumNames.format(outcome.outcome()) + ", not failed");
    }
    if (!message.options().kind().isFromUser()) {
      return Optional.of("it belongs to a background task, which has ended");
    }
    if (message.options().kind() == ExecutionOptions.Kind.COMMAND) {
      return Optional.of("it is a command, so it must be sent again");
    }
    if (message.sessionKey().isEmpty()) {
      return Optional.of("its content was erased when its session was deleted");
    }
    if (transaction.tables().search().listFailedFragments(message).stream()
        .anyMatch(MessageReopener::isIncomplete)) {
      return Optional.of("its stored content is corrupt or incomplete, so it must be sent again");
    }
    Optional<ConnectedAccount> account = accounts.find(message.source().account());
    if (account.isEmpty()) {
      return Optional.of("its account " + message.source().account() + " is not connected");
    }
    return AdmissionController.isStillAuthorized(transaction, account.get(), message.source())
        ? Optional.empty()
        : Optional.of("its sender no longer has access");
  }

  /** Repairing a corrupt row clears its lanes and files. */
  private static boolean isIncomplete(StoredMessage fragment) {
    return fragment.options().lanes().isEmpty() || !fragment.content().downloads().isEmpty();
  }

  /** Executes {@code request} in an owned session. Returns the message if it was reopened. */
  public Optional<StoredMessage> reopen(
      Transaction transaction, Session session, SessionRequest.Retry request) {
    Optional<StoredMessage> failed =
        transaction
            .tables()
            .messages()
            .find(request.number())
            .filter(message -> request.failedAt().equals(message.state().endedAt()))
            .filter(message -> findRefusal(transaction, message).isEmpty());
    failed.ifPresent(message -> reopenGroup(transaction, session, message, request));
    return failed;
  }

  private void reopenGroup(
      Transaction transaction,
      Session session,
      StoredMessage message,
      SessionRequest.Retry request) {
    OutcomeRecord outcome = requireNonNull(message.state().outcome());
    buttons.closeTopic(transaction, RetryMenu.formatTopic(message.getGroupNumber()));
    transaction
        .tables()
        .messageEvents()
        .append(
            message.getGroupNumber(),
            new MessageEvent.Retry(
                transaction.now(),
                request.requestedBy(),
                message.state().startedAt(),
                request.failedAt(),
                outcome.reason(),
                outcome.detail()));
    List<StoredMessage> fragments = transaction.tables().search().listFailedFragments(message);
    boolean inHistory =
        session.groups().isEmpty() && isLatestEntry(transaction, session, fragments.getLast());
    MessageGroup group =
        lifecycle.restoreGroup(
            transaction,
            session,
            fragments.stream().map(fragment -> toReopened(fragment, inHistory)).toList());
    lifecycle.updateState(transaction, group, UnaryOperator.identity());
    queues.enqueue(transaction, group);
  }

  private static boolean isLatestEntry(
      Transaction transaction, Session session, StoredMessage fragment) {
    return transaction
        .tables()
        .history()
        .listBefore(session.key(), session.row().lastPosition() + 1, 1)
        .stream()
        .anyMatch(item ->
            item.entry() instanceof Entry.User entry
                && entry.messageId().equals(fragment.source().id())
                && entry.text().equals(fragment.content().text()));
  }

  private static StoredMessage toReopened(StoredMessage fragment, boolean inHistory) {
    ExecutionOptions options = fragment.options();
    return new StoredMessage(
        fragment.number(),
        fragment.sessionKey(),
        fragment.receivedAt(),
        fragment.source(),
        fragment.content(),
        new ExecutionOptions(
            options.kind(),
            options.settings().withOverride(RETRY_SETTINGS, SettingSource.INLINE),
            options.lanes(),
            options.taskId()),
        fragment.state().reopen(inHistory));
  }
}
