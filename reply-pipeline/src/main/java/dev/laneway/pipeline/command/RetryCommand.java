package dev.laneway.pipeline.command;

import dev.laneway.pipeline.api.ChatCommand;
import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.pipeline.api.RetryControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The {@code /retry} command, which runs the sender's latest failed message in the chat again. */
public final class RetryCommand implements ChatCommandSource {
  /** Bounds the query, which runs on the writer thread. */
  private static final int MAX_SCANNED_MESSAGES = 100;

  private final RetryControl retries;

  public RetryCommand(RetryControl retries) {
    this.retries = retries;
  }

  @Override
  public List<ChatCommand> getCommands() {
    return List.of(
        ChatCommand.of("retry", "", "Run your last failed message again", this::retryLatest));
  }

  private ChatCommand.Reply retryLatest(ChatCommand.Invocation invocation) {
    if (invocation.arguments().matches("#\\d{1,18}")) {
      return retryNumber(invocation, Long.parseLong(invocation.arguments().substring(1)));
    }
    if (!invocation.arguments().isEmpty()) {
      return new ChatCommand.Reply(
          "`/retry` takes no arguments. It runs your last failed message here again.");
    }
    Transaction transaction = invocation.transaction();
    return new ChatCommand.Reply(
        transaction
            .tables()
            .messages()
            .listLatestFromSender(invocation.source().senderId(), MAX_SCANNED_MESSAGES)
            .stream()
            .filter(message ->
                message.options().kind().isFromUser() && isInSameChat(message, invocation))
            // A retry in progress matches too, so that a repeated command does not select an older
            // failure.
            .filter(message -> message.hasFailed() || isBeingRetried(transaction, message))
            .findFirst()
            .map(message -> retryMessage(transaction, message, "its sender"))
            .orElse("None of your recent messages here has failed."));
  }

  /** Implements {@code /retry #number}, the command of a Retry button. */
  private ChatCommand.Reply retryNumber(ChatCommand.Invocation invocation, long number) {
    Transaction transaction = invocation.transaction();
    MessageSource source = invocation.source();
    Predicate<StoredMessage> isOwn =
        message -> message.source().senderId().equals(source.senderId());
    return new ChatCommand.Reply(
        transaction
            .tables()
            .messages()
            .find(number)
            .filter(message -> isInSameChat(message, invocation))
            .filter(message -> isOwn.test(message) || source.role().isOwner())
            .map(message ->
                retryMessage(
                    transaction, message, isOwn.test(message) ? "its sender" : source.senderId()))
            .orElse("You have no message #%d here.".formatted(number)));
  }

  private String retryMessage(Transaction transaction, StoredMessage message, String requestedBy) {
    String text = message.content().text();
    String subject = text.isBlank() ? "your last failed message" : Excerpts.toCodeSpan(text);
    Optional<String> refusal = retries.findRefusal(transaction, message);
    if (refusal.isPresent()) {
      return "Cannot retry %s: %s.".formatted(subject, refusal.get());
    }
    var _ = retries.retry(transaction, message, requestedBy);
    return "Retrying " + subject + ".";
  }

  /** A thread that has its own session counts as a separate chat. */
  private static boolean isInSameChat(StoredMessage message, ChatCommand.Invocation invocation) {
    MessageSource source = message.source();
    MessageSource commandSource = invocation.source();
    return source.account().equals(commandSource.account())
        && source.address().chat().equals(commandSource.address().chat())
        && (source.address().equals(commandSource.address())
            || message.sessionKey().equals(invocation.session().key()));
  }

  private static boolean isBeingRetried(Transaction transaction, StoredMessage message) {
    return message.state().outcome() == null
        && transaction.tables().messageEvents().list(message.getGroupNumber()).stream()
            .anyMatch(MessageEvent.Retry.class::isInstance);
  }
}
