package dev.laneway.pipeline.intake;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.context.GroupContext;
import dev.laneway.pipeline.queue.CancellationService;
import dev.laneway.pipeline.queue.MessageReopener;
import dev.laneway.pipeline.queue.QueueService;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.Stopped;
import dev.laneway.store.api.MessageTable;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.SessionRequest;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Executes a {@link SessionRequest} on this node, or forwards it to the node that owns the session.
 */
public final class SessionRequestHandler {
  private static final Stopped NO_CHANGE = new Stopped(List.of(), false);

  private final TransactionLoop loop;
  private final SessionCache sessions;
  private final RequestForwarder forwarder;
  private final MessageRouter router;
  private final MessageEditor editor;
  private final CancellationService cancellations;
  private final MessageLifecycle lifecycle;
  private final QueueService queues;
  private final MessageReopener reopener;

  public SessionRequestHandler(
      TransactionLoop loop,
      SessionCache sessions,
      RequestForwarder forwarder,
      MessageRouter router,
      MessageEditor editor,
      CancellationService cancellations,
      MessageLifecycle lifecycle,
      QueueService queues,
      MessageReopener reopener) {
    this.loop = loop;
    this.sessions = sessions;
    this.forwarder = forwarder;
    this.router = router;
    this.editor = editor;
    this.cancellations = cancellations;
    this.lifecycle = lifecycle;
    this.queues = queues;
    this.reopener = reopener;
  }

  /** Opens a session and executes its forwarded requests. Empty if another node owns it. */
  public Optional<Session> openAndDrain(Transaction transaction, String sessionKey) {
    Optional<Session> opened = sessions.tryOpen(transaction, sessionKey);
    opened.ifPresent(session ->
        forwarder.drainRequests(
            transaction, sessionKey, request -> execute(transaction, session, request)));
    return opened;
  }

  /** Like {@link #executeOrForward}, behind all earlier requests. Thread-safe. */
  public CompletableFuture<Stopped> submit(String sessionKey, SessionRequest request) {
    return loop.call(transaction -> drainAndExecute(transaction, sessionKey, request))
        .thenCompose(result -> result);
  }

  /** Executes or forwards {@code request}. The result lists the ids of the affected messages. */
  public CompletableFuture<Stopped> executeOrForward(
      Transaction transaction, String sessionKey, SessionRequest request) {
    return sessions
        .tryOpen(transaction, sessionKey)
        .map(session -> completedFuture(execute(transaction, session, request)))
        .orElseGet(() -> forwarder.forward(transaction, sessionKey, request));
  }

  /**
   * Passes an edit or deletion to the session of {@code message}. The result is true if it applied.
   */
  CompletableFuture<Boolean> applyChange(
      Transaction transaction, MessageKey message, SessionRequest change) {
    GroupContext.applyChange(transaction, change);
    return findSessionKey(transaction, message)
        .map(sessionKey -> drainAndExecute(transaction, sessionKey, change))
        .orElse(completedFuture(NO_CHANGE))
        .thenApply(result -> !result.messageIds().isEmpty());
  }

  /** Checks the forwarded requests first, because a message only moves from there to its row. */
  private Optional<String> findSessionKey(Transaction transaction, MessageKey message) {
    return forwarder
        .findForwardedSession(transaction, message)
        .or(() -> transaction.tables().messages().find(message).map(StoredMessage::sessionKey));
  }

  private CompletableFuture<Stopped> drainAndExecute(
      Transaction transaction, String sessionKey, SessionRequest request) {
    openAndDrain(transaction, sessionKey);
    return executeOrForward(transaction, sessionKey, request);
  }

  private Stopped execute(Transaction transaction, Session session, SessionRequest request) {
    MessageTable messages = transaction.tables().messages();
    return switch (request) {
      case SessionRequest.Stop(Requester requester) ->
          cancellations.stop(transaction, session, requester).result();
      case SessionRequest.Retry retry -> toResult(reopener.reopen(transaction, session, retry));
      case SessionRequest.Cancel(String messageId, Requester requester) ->
          cancellations.cancel(transaction, session, messageId, requester);
      case SessionRequest.CancelByNumber(long number, Requester requester) ->
          cancellations.cancel(transaction, session, number, requester);
      case SessionRequest.Edit(MessageKey key, String text) ->
          toResult(
              messages
                  .find(key)
                  .filter(message -> editor.applyEdit(transaction, session, message, text)));
      case SessionRequest.Delete(MessageKey key) ->
          toResult(
              messages
                  .find(key)
                  .filter(message -> cancellations.delete(transaction, session, message)));
      case SessionRequest.Deliver(AdmittedMessage admitted, List<Attachment> attachments) -> {
        if (messages.find(MessageKey.of(admitted.source())).isEmpty()) {
          router.route(transaction, session, admitted, attachments);
        }
        yield NO_CHANGE;
      }
      case SessionRequest.Rename(String title) -> {
        session.updateRow(row -> row.withTitle(title));
        session.publishUpdate(transaction);
        yield NO_CHANGE;
      }
      case SessionRequest.RefundAttempt() -> {
        session.groups().stream()
            .filter(group -> group.state().attemptCount() > 0)
            .toList()
            .forEach(
                group -> lifecycle.updateState(transaction, group, ProcessingState::refundAttempt));
        yield NO_CHANGE;
      }
      case SessionRequest.EnqueueStored(long number) -> {
        // Stores the row of a new session, without which a reload would not read its messages.
        session.updateRow(row -> row);
        messages
            .find(number)
            .filter(
                message -> message.state().outcome() == null && session.findGroup(number).isEmpty())
            .ifPresent(message ->
                queues.enqueue(
                    transaction, lifecycle.restoreGroup(transaction, session, List.of(message))));
        yield NO_CHANGE;
      }
    };
  }

  private static Stopped toResult(Optional<StoredMessage> changed) {
    return changed
        .map(message -> new Stopped(List.of(message.source().id()), false))
        .orElse(NO_CHANGE);
  }
}
