package dev.laneway.webchat;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.plugin.Registration;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.MethodException.Code;
import dev.laneway.plugin.server.Reply;
import dev.laneway.plugin.server.Scope;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.plugin.session.Stopped;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * The RPC methods that modify a session. The components of the nested records are protocol fields.
 */
final class ChatMutationMethods {
  private static final int MAX_RUN_ID_LENGTH = 128;

  /** The number of history entries searched for the answer to a duplicate message. */
  private static final int MAX_REPLAY_ENTRIES = 500;

  record SendParams(
      @Nullable String sessionKey,
      @Nullable String agentId,
      @Nullable String message,
      String idempotencyKey,
      List<Upload> attachments) {}

  record PressParams(String sessionKey, String buttonId, String idempotencyKey) {}

  record EditParams(String sessionKey, String runId, String message) {}

  record AbortParams(String sessionKey, @Nullable String runId, @Nullable Long number) {}

  private record SendResponse(String runId, String status) {}

  private record AbortResponse(
      boolean ok, boolean aborted, List<String> runIds, int discardedChunkCount) {}

  private final Inbox inbox;
  private final Conversations conversations;
  private final SessionEventBroadcaster broadcaster;

  ChatMutationMethods(
      Inbox inbox, Conversations conversations, SessionEventBroadcaster broadcaster) {
    this.inbox = inbox;
    this.conversations = conversations;
    this.broadcaster = broadcaster;
  }

  CompletableFuture<Reply> sendMessage(Subscriber subscriber, SendParams params) {
    RunKey run = resolveRunKey(subscriber, params);
    return submitMessage(subscriber, run, params, null)
        .thenCompose(receipt ->
            switch (receipt) {
              case Receipt.Duplicate(MessageStatus status) when status.phase() == Phase.ENDED ->
                  rebuildTerminalEvent(status)
                      .thenApply(terminalEvent ->
                          createAcknowledgement(subscriber, run, "ok", terminalEvent));
              case Receipt.Duplicate _ ->
                  completedFuture(
                      createAcknowledgement(
                          subscriber, run, "in_flight", ChatEvent.ofPending(run)));
              case Receipt.Recorded(MessageStatus status)
                  when status.phase() == Phase.ENDED || status.phase() == Phase.RUNNING ->
                  completedFuture(createAcknowledgement(subscriber, run, "started", null));
              default ->
                  completedFuture(
                      createAcknowledgement(subscriber, run, "started", ChatEvent.ofPending(run)));
            });
  }

  private static Reply createAcknowledgement(
      Subscriber subscriber, RunKey run, String status, @Nullable ChatEvent nextEvent) {
    return new Reply(
        new SendResponse(run.runId(), status),
        _ -> {
          if (nextEvent != null && !subscriber.usesSessionEvents) {
            subscriber.emitUnlessEnded(run, nextEvent);
          }
        });
  }

  CompletableFuture<Reply> runAgent(Subscriber subscriber, AgentParams agentParams) {
    SendParams params = agentParams.toSendParams();
    RunKey run = resolveRunKey(subscriber, params);
    Optional<Conversations.Destination> destination =
        agentParams.resolveDestination(subscriber.client, conversations);
    var call = new AgentCall(subscriber.client, run);
    Registration registration = broadcaster.registerAgentCall(run, call);
    return completedFuture(params)
        .thenCompose(_ -> submitMessage(subscriber, run, params, destination.orElse(null)))
        .thenCompose(receipt ->
            receipt instanceof Receipt.Duplicate(MessageStatus status)
                    && status.phase() == Phase.ENDED
                ? rebuildTerminalEvent(status)
                    .thenAccept(call::onTerminalEvent)
                    .thenRun(registration::close)
                : CompletableFuture.allOf())
        .thenApply(_ -> new Reply(new SendResponse(run.runId(), "accepted"), call::onAccepted))
        .whenComplete((_, failure) -> {
          if (failure != null) {
            registration.close();
          }
        });
  }

  CompletableFuture<Map<String, Boolean>> editMessage(Subscriber subscriber, EditParams params) {
    String key = subscriber.accessSession(params.sessionKey());
    if (params.message().isBlank()) {
      throw new MethodException(
          Code.INVALID_REQUEST, "message must not be blank; use chat.abort to cancel a message");
    }
    return conversations
        .view(key, WebChatPlugin.ID, 1)
        .thenCompose(view -> {
          for (MessageStatus status : view.messages()) {
            if (status.id().equals(params.runId()) && status.channel().equals(WebChatPlugin.ID)) {
              if (!status.senderId().equals(subscriber.toRequester().id())) {
                throw new MethodException(Code.FORBIDDEN, "only its sender may edit a message");
              }
              return inbox.edit(key, params.runId(), params.message());
            }
          }
          return completedFuture(false);
        })
        .thenApply(edited -> Map.of("edited", edited));
  }

  /** Stores a press as a command. Its reply is the terminal event of the returned run id. */
  CompletableFuture<?> pressButton(Subscriber subscriber, PressParams params) {
    validateIdempotencyKey(params.idempotencyKey());
    if (params.buttonId().length() > Button.MAX_ID_LENGTH) {
      throw new MethodException(
          Code.INVALID_REQUEST,
          "buttonId must have at most " + Button.MAX_ID_LENGTH + " characters");
    }
    String key = subscriber.accessSession(params.sessionKey());
    InboundMessage message =
        new ButtonPress(
                params.idempotencyKey(),
                Address.of(key),
                new Conversation.Named(key),
                subscriber.toSender(),
                params.buttonId())
            .toMessage();
    return storeMessage(subscriber, message).thenApply(_ -> new SendResponse(message.id(), "ok"));
  }

  CompletableFuture<?> abortRun(Subscriber subscriber, AbortParams params) {
    String key = subscriber.accessSession(params.sessionKey());
    CompletableFuture<Stopped> stopResult =
        params.number() != null
            ? conversations.cancel(key, params.number(), subscriber.toRequester())
            : params.runId() == null
                ? conversations.stop(key, subscriber.toRequester())
                : conversations.cancel(key, params.runId(), subscriber.toRequester());
    return stopResult.thenApply(stopped -> {
      if (stopped.ambiguous()) {
        throw new MethodException(
            Code.INVALID_REQUEST,
            "runId matches messages of several chats in this session; pass number instead");
      }
      boolean aborted = !stopped.messageIds().isEmpty() || stopped.discardedChunkCount() > 0;
      if (stopped.denied() && !aborted) {
        throw new MethodException(
            Code.INVALID_REQUEST,
            "unauthorized: stopping another sender's message requires operator.admin");
      }
      return new AbortResponse(true, aborted, stopped.messageIds(), stopped.discardedChunkCount());
    });
  }

  private static void validateIdempotencyKey(String key) {
    if (key.isBlank() || key.length() > MAX_RUN_ID_LENGTH) {
      throw new MethodException(
          Code.INVALID_REQUEST,
          "idempotencyKey must have 1 to " + MAX_RUN_ID_LENGTH + " characters");
    }
  }

  private static RunKey resolveRunKey(Subscriber subscriber, SendParams params) {
    validateIdempotencyKey(params.idempotencyKey());
    String key = requireNonNullElse(params.sessionKey(), subscriber.keyPrefix + "main");
    if (params.agentId() != null) {
      key = SessionKey.resolve(key, params.agentId()).toString();
    }
    return new RunKey(subscriber.accessSession(key), params.idempotencyKey());
  }

  private CompletableFuture<Receipt> submitMessage(
      Subscriber subscriber,
      RunKey run,
      SendParams params,
      Conversations.@Nullable Destination deliverTo) {
    String text = requireNonNullElse(params.message(), "");
    if (text.isBlank() && params.attachments().isEmpty()) {
      throw new MethodException(
          Code.INVALID_REQUEST, "the message has neither text nor attachments");
    }
    var message =
        new InboundMessage(
                run.runId(),
                Address.of(run.sessionKey()),
                new Conversation.Named(run.sessionKey()),
                subscriber.toSender(),
                text,
                true,
                null,
                Upload.decodeAll(params.attachments()),
                null)
            .withDeliverTo(deliverTo);
    return storeMessage(subscriber, message);
  }

  private CompletableFuture<Receipt> storeMessage(Subscriber subscriber, InboundMessage message) {
    return inbox
        .receive(message)
        .exceptionally(failure -> {
          Throwable cause =
              failure instanceof CompletionException
                  ? requireNonNullElse(failure.getCause(), failure)
                  : failure;
          // The cause may contain server file paths, so only admins receive it.
          throw new MethodException(
              Code.UNAVAILABLE,
              "the message was not stored; retry the request"
                  + (subscriber.client.has(Scope.ADMIN) ? ": " + cause.getMessage() : ""));
        })
        .thenApply(receipt -> {
          if (receipt instanceof Receipt.TurnedAway(String reason)) {
            throw new MethodException(Code.INVALID_REQUEST, reason);
          }
          return receipt;
        });
  }

  /** Rebuilds the terminal event of a run that ended earlier. */
  private CompletableFuture<ChatEvent> rebuildTerminalEvent(MessageStatus status) {
    return conversations
        .history(status.sessionKey(), Long.MAX_VALUE, MAX_REPLAY_ENTRIES)
        .thenApply(items -> {
          for (HistoryItem item : items.reversed()) {
            if (item.entry() instanceof Entry.Assistant answer
                && answer.calls().isEmpty()
                && answer.messageId().equals(status.id())) {
              return ChatEvent.ofTerminal(status, answer);
            }
          }
          return ChatEvent.ofTerminal(status, null);
        });
  }
}
