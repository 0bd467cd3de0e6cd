package dev.laneway.pipeline.intake;

import static dev.laneway.pipeline.intake.InboundMessageValidator.requireField;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.laneway.pipeline.account.AccountRegistry;
import dev.laneway.pipeline.account.ChatMigrations;
import dev.laneway.pipeline.account.ConnectedAccount;
import dev.laneway.pipeline.admit.AdmissionController;
import dev.laneway.pipeline.admit.Rejection;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.delivery.Outbox;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.SessionRequest;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The {@link Inbox} of one account. It validates each call and passes it to a {@link
 * ChatSequencer}.
 */
public final class AccountInbox implements Inbox {
  private static final int CALL_OVERHEAD_BYTES = 1024;

  private final AccountId account;
  private final ChatSequencer sequencer;
  private final TransactionLoop loop;
  private final AccountRegistry accounts;
  private final InboundProcessor inbound;
  private final InboundInterceptor interceptor;
  private final SessionRequestHandler requests;
  private final Outbox outbox;

  public AccountInbox(
      AccountId account,
      TransactionLoop loop,
      AccountRegistry accounts,
      InboundProcessor inbound,
      InboundInterceptor interceptor,
      SessionRequestHandler requests,
      Outbox outbox) {
    this.account = account;
    this.loop = loop;
    this.sequencer = new ChatSequencer(loop);
    this.accounts = accounts;
    this.inbound = inbound;
    this.interceptor = interceptor;
    this.requests = requests;
    this.outbox = outbox;
  }

  @Override
  public CompletableFuture<Receipt> receive(InboundMessage message) {
    Optional<ConnectedAccount> connected = accounts.find(account);
    if (connected.isEmpty()) {
      return failedFuture(new IllegalStateException(account + " is not connected"));
    }
    try {
      InboundMessageValidator.validateMessage(requireField(message, "message"));
      InboundMessageValidator.validateSessionAccess(
          message, account.channel(), connected.get().plugin().needsAllSessions());
    } catch (IllegalArgumentException e) {
      return message == null ? rejectArguments(e) : rejectInvalidMessage(message, e);
    }
    if (accounts.findProbe(account).filter(probe -> probe.claimMessage(message)).isPresent()) {
      var rejection = new Rejection("it was the response to `laneway doctor --live`", "", "");
      return loop.call(
          transaction -> inbound.rejectUnprocessable(transaction, account, message, rejection));
    }
    String chat = message.address().chat();
    var descriptor =
        new InboxCall.Descriptor(
            chat,
            message.id(),
            isRetained() && !(message.conversation() instanceof Conversation.Named),
            estimateBytes(message));
    return sequencer.submit(
        new InboxCall<>(
            descriptor,
            transaction -> inbound.prefetch(transaction, connected.get(), message),
            transaction ->
                interceptor.receiveMessage(
                    transaction, accounts.find(account).orElse(connected.get()), message),
            cause ->
                transaction ->
                    new InboxTask.Done<>(
                        inbound.rejectUnprocessable(
                            transaction,
                            account,
                            message,
                            new Rejection(
                                "processing it failed with " + cause.getClass().getSimpleName(),
                                "The gateway's log has the stack trace.",
                                "")))));
  }

  private CompletableFuture<Receipt> rejectInvalidMessage(
      InboundMessage message, IllegalArgumentException error) {
    var rejection =
        new Rejection(
            "the channel plugin supplied an invalid message: " + error.getMessage(),
            "Report this to the plugin's author.",
            "");
    return loop.call(
            transaction -> inbound.rejectUnprocessable(transaction, account, message, rejection))
        .thenCompose(_ -> rejectArguments(error));
  }

  private static <T> CompletableFuture<T> rejectArguments(IllegalArgumentException error) {
    return failedFuture(
        new ChannelException(
            new Failure.Rejected(), "invalid inbox call: " + error.getMessage(), error));
  }

  /** Returns false if the server's clients receive failures themselves, and need not retry. */
  private boolean isRetained() {
    return accounts
        .find(account)
        .filter(connected -> connected.traits().usesServerAuthentication())
        .isEmpty();
  }

  private static long estimateBytes(InboundMessage message) {
    return estimateBytes(message.text())
        + message.attachments().stream()
            .mapToLong(attachment ->
                attachment instanceof Attachment.Inline(FileData file) ? file.bytes().length : 0)
            .sum();
  }

  private static long estimateBytes(String text) {
    return CALL_OVERHEAD_BYTES + (long) Character.BYTES * text.length();
  }

  @Override
  public CompletableFuture<Boolean> edit(String chat, String messageId, String text) {
    return validateAndSubmit(() -> {
      MessageKey message = createKey(chat, messageId);
      var edit = new SessionRequest.Edit(message, requireField(text, "text"));
      return submitTask(
              chat,
              edit,
              text,
              transaction ->
                  interceptor.receiveEdit(
                      transaction,
                      message,
                      text,
                      (next, accepted) ->
                          requests.applyChange(
                              next, message, new SessionRequest.Edit(message, accepted))))
          .thenCompose(applied -> applied);
    });
  }

  @Override
  public CompletableFuture<Boolean> delete(String chat, String messageId) {
    return validateAndSubmit(() -> {
      MessageKey message = createKey(chat, messageId);
      var deletion = new SessionRequest.Delete(message);
      return submitEvent(
              chat,
              deletion,
              "",
              transaction -> requests.applyChange(transaction, message, deletion))
          .thenCompose(applied -> applied);
    });
  }

  private MessageKey createKey(String chat, String messageId) {
    return new MessageKey(
        account, requireField(chat, "chat"), requireField(messageId, "messageId"));
  }

  @Override
  public CompletableFuture<Void> chatMoved(String oldChat, String newChat) {
    return validateAndSubmit(() ->
        CompletableFuture.allOf(
            submitEvent(
                requireField(oldChat, "oldChat"),
                Address.of(requireField(newChat, "newChat")),
                "",
                transaction -> {
                  ChatMigrations.recordMigration(transaction.tables(), account, oldChat, newChat);
                  outbox.onChatMigrated(transaction, account, oldChat);
                  return true;
                })));
  }

  /**
   * Submits an event other than a message. If {@code action} always throws, the event is rejected.
   */
  private <T> CompletableFuture<T> submitEvent(
      String chat, Object event, String text, Function<Transaction, T> action) {
    return submitTask(
        chat, event, text, transaction -> new InboxTask.Done<>(action.apply(transaction)));
  }

  private <T> CompletableFuture<T> submitTask(
      String chat, Object event, String text, InboxTask<T> task) {
    return sequencer.submit(
        new InboxCall<>(
            new InboxCall.Descriptor(chat, event, isRetained(), estimateBytes(text)),
            _ -> {},
            task,
            _ -> task));
  }

  private static <T> CompletableFuture<T> validateAndSubmit(
      Supplier<CompletableFuture<T>> submitCall) {
    try {
      return submitCall.get();
    } catch (IllegalArgumentException e) {
      return rejectArguments(e);
    }
  }

  @Override
  public CompletableFuture<Void> deliveryFailed(String sentMessageId, String reason) {
    return validateAndSubmit(() -> {
      requireField(sentMessageId, "sentMessageId");
      requireField(reason, "reason");
      accounts.findProbe(account).ifPresent(probe -> probe.onDeliveryFailed(sentMessageId, reason));
      return loop.run(
          transaction -> outbox.recordDeliveryFailure(transaction, account, sentMessageId, reason));
    });
  }

  @Override
  public boolean isGroupAllowed(List<String> path) {
    return accounts
        .find(account)
        .map(connected -> AdmissionController.isGroupAllowed(connected, path))
        .orElse(true);
  }
}
