package dev.laneway.pipeline.intake;

import dev.laneway.pipeline.account.ConnectedAccount;
import dev.laneway.pipeline.admit.AdmissionController;
import dev.laneway.pipeline.admit.MentionMatcher;
import dev.laneway.pipeline.admit.MentionResult;
import dev.laneway.pipeline.admit.Rejection;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.command.CommandRegistry;
import dev.laneway.pipeline.context.GroupContext;
import dev.laneway.pipeline.context.ThreadImporter;
import dev.laneway.pipeline.session.PipelineListeners;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionOwnership;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.channel.ThreadHistory;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.SessionRequest;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Deduplicates and admits an inbound message, then routes it or forwards it to its session's node.
 */
public final class InboundProcessor {
  private final AdmissionController admission;
  private final BacklogLimiter backlogLimiter;
  private final RejectionRecorder rejections;
  private final CommandRegistry commands;
  private final SessionOwnership ownership;
  private final SessionRequestHandler requests;
  private final RequestForwarder forwarder;
  private final MessageRouter router;
  private final MentionMatcher mentionMatcher;
  private final RefusalThrottle refusalThrottle;
  private final GroupContext groupContext;
  private final ThreadImporter threads;
  private final ReplyThreadRouter replyThreads;
  private final PipelineListeners listeners;

  public InboundProcessor(
      AdmissionController admission,
      BacklogLimiter backlogLimiter,
      RejectionRecorder rejections,
      CommandRegistry commands,
      SessionOwnership ownership,
      SessionRequestHandler requests,
      RequestForwarder forwarder,
      MessageRouter router,
      MentionMatcher mentionMatcher,
      RefusalThrottle refusalThrottle,
      GroupContext groupContext,
      ThreadImporter threads,
      ReplyThreadRouter replyThreads,
      PipelineListeners listeners) {
    this.listeners = listeners;
    this.replyThreads = replyThreads;
    this.groupContext = groupContext;
    this.threads = threads;
    this.admission = admission;
    this.backlogLimiter = backlogLimiter;
    this.rejections = rejections;
    this.commands = commands;
    this.ownership = ownership;
    this.requests = requests;
    this.forwarder = forwarder;
    this.router = router;
    this.mentionMatcher = mentionMatcher;
    this.refusalThrottle = refusalThrottle;
  }

  /** Prefetches what {@link #receive} reads if {@code message} is admitted. */
  void prefetch(Transaction transaction, ConnectedAccount account, InboundMessage message) {
    admission
        .prefetch(transaction, account, message)
        .ifPresent(admitted -> {
          ownership.prefetch(transaction, admitted.sessionKey());
          transaction.tables().messages().prefetchInsert(MessageKey.of(admitted.source()));
          listeners.prefetchTurn(transaction, admitted.source());
          if (admitted.source().isGroup()) {
            transaction
                .tables()
                .groupContext()
                .prefetchPending(admitted.sessionKey(), account.id());
          }
        });
  }

  InboxTask.Result<Receipt> receive(
      Transaction transaction,
      ConnectedAccount account,
      InboundMessage message,
      MentionResult mention) {
    return receive(transaction, account, message, mention, null);
  }

  /**
   * Processes {@code message}; {@code thread} is null until its thread has been fetched or opened.
   */
  private InboxTask.Result<Receipt> receive(
      Transaction transaction,
      ConnectedAccount account,
      InboundMessage message,
      MentionResult mention,
      @Nullable ThreadHistory thread) {
    var key = new MessageKey(account.id(), message.address().chat(), message.id());
    Optional<StoredMessage> duplicate = transaction.tables().messages().find(key);
    if (duplicate.isPresent()) {
      return new InboxTask.Done<>(new Receipt.Duplicate(duplicate.get().toStatus()));
    }
    boolean isPress = ButtonPress.findButtonId(message).isPresent();
    boolean isCommand = isPress || commands.findMatch(message.text()).isPresent();
    AdmissionController.Decision decision =
        admission.checkAccess(transaction, account, message, isCommand, mention);
    if (decision
        instanceof AdmissionController.Decision.Unaddressed(var unaddressed, var rejection)) {
      if (!AdmissionController.hasOversizedKey(unaddressed)) {
        groupContext.addMessage(transaction, unaddressed, message);
      }
      return new InboxTask.Done<>(reject(transaction, unaddressed, rejection));
    }
    if (!(decision
        instanceof AdmissionController.Decision.Decided(var admitted, var accessRejection))) {
      return new InboxTask.Suspended<>(
          mentionMatcher
              .matchAsync(message.text())
              .thenApply(result -> next -> receive(next, account, message, result, thread)));
    }
    if (accessRejection.isPresent()) {
      return new InboxTask.Done<>(reject(transaction, admitted, accessRejection.get()));
    }
    if (thread == null
        && ReplyThreadRouter.isTopLevel(account, message)
        && !AdmissionController.hasOversizedKey(admitted)) {
      if (!isCommand) {
        return new InboxTask.Suspended<>(
            replyThreads
                .openThread(transaction, account, message, admitted)
                .thenApply(opened ->
                    next ->
                        receive(
                            next,
                            account,
                            ReplyThreadRouter.enterThread(next, message, admitted, opened),
                            mention,
                            ThreadHistory.EMPTY)));
      }
      Optional<InboundMessage> redirected =
          commands
              .findMatch(message.text())
              .flatMap(match ->
                  ReplyThreadRouter.redirectCommand(
                      transaction, message, admitted, match.command().info().name()));
      if (redirected.isPresent()) {
        return receive(transaction, account, redirected.get(), mention, ThreadHistory.EMPTY);
      }
    }
    Optional<CompletableFuture<ThreadHistory>> fetch =
        thread != null || isCommand || AdmissionController.hasOversizedKey(admitted)
            ? Optional.empty()
            : threads.fetchIfNew(transaction, account, message, admitted);
    if (fetch.isPresent()) {

      return new InboxTask.Suspended<>(
          fetch
              .get()
              .thenApply(history ->
                  next ->
                      receive(
                          next,
                          account,
                          ThreadImporter.quoteRoot(message, history),
                          mention,
                          history)));
    }
    BacklogLimiter.Capacity capacity =
        isPress || (isCommand && router.findCommand(transaction, admitted).isPresent())
            ? new BacklogLimiter.Capacity.Available()
            : backlogLimiter.checkCapacity(admitted);
    if (capacity instanceof BacklogLimiter.Capacity.Deferred(String reason)) {
      return new InboxTask.Deferred<>(reason);
    }
    AdmittedMessage withThread =
        thread == null
            ? admitted
            : threads.importThread(transaction, account, message, admitted, thread);
    return new InboxTask.Done<>(
        applyLimits(
            transaction,
            message,
            groupContext.annotateBareMention(transaction, withThread),
            isCommand,
            capacity));
  }

  /**
   * Refuses a message that an interceptor rejected. Its sender is notified only if it would have
   * been admitted.
   */
  Receipt rejectIntercepted(
      Transaction transaction,
      ConnectedAccount account,
      InboundMessage message,
      boolean isCommand,
      Rejection rejection) {
    if (!(admission.checkAccess(
            transaction, account, message, isCommand, new MentionResult.Evaluated(false))
        instanceof AdmissionController.Decision.Decided(var admitted, var accessRejection))) {
      return rejectUnprocessable(transaction, account.id(), message, rejection);
    }
    if (accessRejection.isPresent()) {
      return reject(transaction, admitted, accessRejection.get());
    }
    boolean isWithinRate = admission.checkRate(transaction, message, admitted, isCommand).isEmpty();
    Rejection throttled =
        isWithinRate
            ? rejection
            : refusalThrottle.throttleReply(transaction, admitted.source(), rejection);
    boolean storable =
        !AdmissionController.hasOversizedKey(admitted)
            && !(message.conversation() instanceof Conversation.Named);
    Optional<Receipt> stored =
        storable ? tryStoreRefused(transaction, admitted, throttled) : Optional.empty();
    return stored.orElseGet(() -> reject(transaction, admitted, throttled));
  }

  /** Logs a message that cannot be processed. */
  Receipt rejectUnprocessable(
      Transaction transaction, AccountId account, InboundMessage message, Rejection rejection) {
    rejections.recordUnprocessable(transaction, account, message, rejection);
    return new Receipt.TurnedAway(rejection.reason());
  }

  private Receipt applyLimits(
      Transaction transaction,
      InboundMessage message,
      AdmittedMessage admitted,
      boolean isCommand,
      BacklogLimiter.Capacity capacity) {
    Optional<Rejection> botLoop = admission.checkBotLoop(transaction, message, admitted);
    if (botLoop.isPresent()) {
      return reject(transaction, admitted, botLoop.get());
    }
    Optional<Rejection> oversize = admission.checkSizeLimits(admitted);
    Optional<Rejection> overload =
        admission
            .checkRate(transaction, message, admitted, isCommand)
            .or(() ->
                capacity instanceof BacklogLimiter.Capacity.Refused(var rejection)
                    ? Optional.of(rejection)
                    : Optional.empty());
    if (overload.isEmpty()) {
      return oversize
          .map(rejection -> reject(transaction, admitted, rejection))
          .orElseGet(() ->
              routeOrForward(
                  transaction, router.redirectPress(transaction, admitted), message.attachments()));
    }
    Rejection rejection =
        refusalThrottle.throttleReply(transaction, admitted.source(), overload.get());
    // The client of a named session receives the refusal as an error, and may resend the same id.
    boolean storable =
        oversize.isEmpty() && !isCommand && !(message.conversation() instanceof Conversation.Named);
    Optional<Receipt> stored =
        storable ? tryStoreRefused(transaction, admitted, rejection) : Optional.empty();
    return stored.orElseGet(() -> reject(transaction, admitted, rejection));
  }

  /** Stores the refusal as a message, which other senders cannot evict as they can a log entry. */
  private Optional<Receipt> tryStoreRefused(
      Transaction transaction, AdmittedMessage admitted, Rejection rejection) {
    if (!refusalThrottle.tryAcquireRow(transaction, admitted.source())) {
      return Optional.empty();
    }
    return requests
        .openAndDrain(transaction, admitted.sessionKey())
        .filter(
            _ -> transaction.tables().messages().find(MessageKey.of(admitted.source())).isEmpty())
        .map(session ->
            new Receipt.Recorded(
                router.storeRefused(transaction, session, admitted, rejection).toStatus()));
  }

  private Receipt reject(Transaction transaction, AdmittedMessage admitted, Rejection rejection) {
    rejections.recordRejection(transaction, admitted, rejection);
    return new Receipt.TurnedAway(rejection.reason());
  }

  private Receipt routeOrForward(
      Transaction transaction, AdmittedMessage admitted, List<Attachment> attachments) {
    if (ownership.isShared()) {
      ownership.prefetch(transaction, admitted.sessionKey());
      transaction.tables().messages().prefetch(MessageKey.of(admitted.source()));
    }
    Optional<Session> session = requests.openAndDrain(transaction, admitted.sessionKey());
    if (session.isEmpty()) {
      forwarder.forward(
          transaction, admitted.sessionKey(), new SessionRequest.Deliver(admitted, attachments));
      return new Receipt.Forwarded();
    }
    // The previous owner may have stored the same message since the first duplicate check.
    Optional<StoredMessage> duplicate =
        ownership.isShared()
            ? transaction.tables().messages().find(MessageKey.of(admitted.source()))
            : Optional.empty();
    return duplicate.isPresent()
        ? new Receipt.Duplicate(duplicate.get().toStatus())
        : new Receipt.Recorded(
            router.route(transaction, session.get(), admitted, attachments).toStatus());
  }
}
