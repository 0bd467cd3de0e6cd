package dev.laneway.pipeline.service;

import dev.laneway.pipeline.api.SessionControl;
import dev.laneway.pipeline.api.SessionHandle;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.pipeline.intake.RequestForwarder;
import dev.laneway.pipeline.intake.SessionRequestHandler;
import dev.laneway.pipeline.owner.OwnerChats;
import dev.laneway.pipeline.queue.QueueService;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.pipeline.session.SessionEventBus;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.queue.Dispatcher;
import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Mode;
import dev.laneway.queue.QueueSettings;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.QueueOverride;
import dev.laneway.store.model.ResolvedSettings;
import dev.laneway.store.model.SessionRequest;
import dev.laneway.store.model.SettingSource;
import dev.laneway.store.model.StoredMessage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Implements {@link SessionControl} on the session cache and the dispatcher. */
public final class DefaultSessionControl implements SessionControl {
  /**
   * Internal prompts neither evict users' messages from a full queue, nor are evicted or debounced.
   */
  private static final ResolvedSettings INTERNAL_PROMPT_SETTINGS =
      ResolvedSettings.BUILT_IN.withOverride(
          new QueueOverride(Mode.FOLLOWUP, Duration.ZERO, QueueSettings.UNCAPPED, DropPolicy.NEW),
          SettingSource.INLINE);

  private final SessionCache sessions;
  private final Dispatcher<MessageGroup> dispatcher;
  private final QueueService queues;
  private final SessionRequestHandler requests;
  private final RequestForwarder forwarder;
  private final SessionEventBus events;

  public DefaultSessionControl(
      SessionCache sessions,
      Dispatcher<MessageGroup> dispatcher,
      QueueService queues,
      SessionRequestHandler requests,
      RequestForwarder forwarder,
      SessionEventBus events) {
    this.events = events;
    this.sessions = sessions;
    this.dispatcher = dispatcher;
    this.queues = queues;
    this.requests = requests;
    this.forwarder = forwarder;
  }

  @Override
  public Optional<SessionHandle> tryOpen(Transaction transaction, String sessionKey) {
    return sessions.tryOpen(transaction, sessionKey).map(session -> session);
  }

  @Override
  public StoredMessage submitPrompt(
      Transaction transaction,
      AdmittedMessage prompt,
      ExecutionOptions.Kind kind,
      List<String> lanes,
      String taskId) {
    Optional<StoredMessage> duplicate =
        transaction.tables().messages().find(MessageKey.of(prompt.source()));
    if (duplicate.isPresent()) {
      return duplicate.get();
    }
    var options = new ExecutionOptions(kind, INTERNAL_PROMPT_SETTINGS, lanes, taskId);
    Optional<Session> session = sessions.tryOpen(transaction, prompt.sessionKey());
    if (session.isPresent()) {
      return queues.storeAndEnqueue(transaction, session.get(), prompt, options);
    }
    var message =
        new StoredMessage(
            0,
            prompt.sessionKey(),
            transaction.now(),
            prompt.source(),
            prompt.content(),
            options,
            ProcessingState.initial(Phase.QUEUED));
    long number = transaction.tables().messages().insert(message);
    forwarder.forward(transaction, prompt.sessionKey(), new SessionRequest.EnqueueStored(number));
    return message.withNumber(number);
  }

  @Override
  public void cancelMessage(
      Transaction transaction, String sessionKey, String messageId, Requester requester) {
    requests.executeOrForward(
        transaction, sessionKey, new SessionRequest.Cancel(messageId, requester));
  }

  @Override
  public boolean canStartImmediately(Transaction transaction, String sessionKey, String lane) {
    return dispatcher.depth(lane) == 0
        && dispatcher.lanes().stream()
            .noneMatch(
                status -> status.name().equals(lane) && status.running().size() >= status.cap())
        && sessions
            .tryOpen(transaction, sessionKey)
            .filter(session -> session.groups().isEmpty())
            .isPresent()
        && dispatcher.isIdle(sessionKey);
  }

  @Override
  public boolean tryLockUnloaded(Transaction transaction, String sessionKey) {
    return sessions.tryLockUnloaded(transaction, sessionKey);
  }

  @Override
  public Set<Long> listPinnedMessages(Transaction transaction) {
    return OwnerChats.listMessageNumbers(transaction);
  }

  @Override
  public CompletableFuture<?> renameSession(String sessionKey, String title) {
    return requests.submit(sessionKey, new SessionRequest.Rename(title));
  }

  @Override
  public void publishChange(Transaction transaction, String sessionKey, SessionChange change) {
    events.publishChange(transaction, sessionKey, change);
  }

  @Override
  public List<StoredMessage> listOwnerMessages(Tables tables, CommandsConfig config) {
    return OwnerChats.listMessages(tables, config);
  }
}
