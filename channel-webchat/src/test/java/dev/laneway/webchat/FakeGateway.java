package dev.laneway.webchat;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.Health;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.server.Client;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.Reply;
import dev.laneway.plugin.server.Scope;
import dev.laneway.plugin.server.SharedEvent;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.SessionInfo;
import dev.laneway.plugin.session.SessionView;
import dev.laneway.plugin.session.Stopped;
import java.lang.reflect.Method;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** A scripted gateway that hosts the web chat channel, with clients that record their frames. */
final class FakeGateway implements Inbox, Conversations, Endpoints, Health {
  final List<InboundMessage> receivedMessages = new ArrayList<>();
  final List<HistoryItem> history = new ArrayList<>();
  final List<MessageStatus> messages = new ArrayList<>();
  final List<Object> recordedArguments = new ArrayList<>();
  final Map<String, Route> routes = new HashMap<>();
  Function<InboundMessage, CompletableFuture<Receipt>> onReceive =
      message ->
          completedFuture(
              new Receipt.Recorded(
                  createStatus(message.address().chat(), message.id(), Phase.QUEUED, null)));
  Stopped stopResult = new Stopped(List.of(), false);
  Consumer<SessionEvent> eventListener;
  final List<Emission> emissions = new ArrayList<>();

  record Emission(Client client, SharedEvent event, boolean isUrgent) {}

  private final Map<String, BiFunction<Client, Object, CompletableFuture<?>>> methods =
      new HashMap<>();
  private Consumer<Client> onConnect;

  FakeGateway() {
    new WebChatPlugin()
        .create(
            new WebChatPlugin.Config(),
            new ChannelContext("default", this, null, this, this, this, List.of(), Time.system()))
        .start();
  }

  static MessageStatus createStatus(String key, String id, Phase phase, Outcome outcome) {
    return new MessageStatus(
        1,
        key,
        "webchat",
        id,
        "webchat:someone",
        "Someone",
        "text",
        Instant.EPOCH,
        "steer",
        phase,
        outcome,
        outcome == null ? "" : "the reason",
        outcome == Outcome.HANDLED ? "the reply" : "");
  }

  /** A client connection. Responses and events are recorded in one list, in wire order. */
  final class Connection implements Client, Reply.Sequel {
    final List<Object> frames = new ArrayList<>();
    private final List<Runnable> closeListeners = new ArrayList<>();
    private final String id;
    private final Scope scope;
    private final List<String> capabilities;

    Connection(String id, Scope scope, String... capabilities) {
      this.id = id;
      this.scope = scope;
      this.capabilities = List.of(capabilities);
      onConnect.accept(this);
    }

    Object callMethod(String method, Object params) {
      Object result = methods.get(method).apply(this, params).join();
      if (result instanceof Reply reply) {
        respond(reply.payload());
        reply.then().accept(this);
      }
      return result;
    }

    List<ChatEvent> getChatEvents() {
      return frames.stream()
          .filter(ChatEvent.class::isInstance)
          .map(ChatEvent.class::cast)
          .toList();
    }

    @Override
    public String id() {
      return id;
    }

    @Override
    public String name() {
      return id;
    }

    @Override
    public boolean has(Scope required) {
      return scope.includes(required);
    }

    @Override
    public boolean declares(String capability) {
      return capabilities.contains(capability);
    }

    @Override
    public void emit(String event, Object payload) {
      frames.add(payload);
    }

    @Override
    public void emitShared(SharedEvent event, boolean isUrgent) {
      emissions.add(new Emission(this, event, isUrgent));
      Client.super.emitShared(event, isUrgent);
    }

    @Override
    public void onClose(Runnable listener) {
      closeListeners.add(listener);
    }

    void close() {
      closeListeners.forEach(Runnable::run);
    }

    @Override
    public void respond(Object payload) {
      frames.add(payload);
    }

    @Override
    public void fail(MethodException error) {
      frames.add(error);
    }
  }

  @Override
  public CompletableFuture<Receipt> receive(InboundMessage message) {
    receivedMessages.add(message);
    return onReceive.apply(message);
  }

  @Override
  public CompletableFuture<Boolean> edit(String chat, String messageId, String text) {
    recordedArguments.add(text);
    return completedFuture(true);
  }

  @Override
  public CompletableFuture<Boolean> delete(String chat, String messageId) {
    throw new AssertionError();
  }

  @Override
  public CompletableFuture<Void> chatMoved(String oldChat, String newChat) {
    throw new AssertionError();
  }

  @Override
  public CompletableFuture<Void> deliveryFailed(String sentMessageId, String reason) {
    throw new AssertionError();
  }

  @Override
  public boolean canSend(Destination destination) {
    return false;
  }

  @Override
  public String canonicalKey(String key) {
    return key.startsWith("agent:") ? key : "agent:main:" + key;
  }

  @Override
  public CompletableFuture<Stopped> stop(String sessionKey, Requester requester) {
    recordedArguments.add(requester);
    return completedFuture(stopResult);
  }

  @Override
  public CompletableFuture<Stopped> cancel(
      String sessionKey, String messageId, Requester requester) {
    return stop(sessionKey, requester);
  }

  @Override
  public CompletableFuture<Stopped> cancel(String sessionKey, long number, Requester requester) {
    return stop(sessionKey, requester);
  }

  @Override
  public CompletableFuture<SessionView> view(String key, String channel, int limit) {
    return completedFuture(
        new SessionView(
            new SessionInfo(key, "", Instant.EPOCH, false, 0, 0, 0),
            history,
            messages,
            Map.of(),
            null));
  }

  @Override
  public CompletableFuture<List<HistoryItem>> history(String sessionKey, long before, int limit) {
    return completedFuture(history);
  }

  @Override
  public CompletableFuture<List<MessageStatus>> messages(
      String sessionKey, long before, int limit) {
    return completedFuture(messages);
  }

  @Override
  public CompletableFuture<List<SessionInfo>> list(String keyPrefix, Cursor after, int limit) {
    recordedArguments.add(keyPrefix);
    return completedFuture(List.of());
  }

  @Override
  public CompletableFuture<Optional<FileData>> file(String sessionKey, String fileId) {
    return completedFuture(Optional.empty());
  }

  @Override
  public Registration watch(Consumer<SessionEvent> listener) {
    eventListener = listener;
    return () -> {};
  }

  @Override
  public Registration route(String method, String path, Access access, Route route) {
    routes.put(path, route);
    return () -> {};
  }

  @Override
  public <P> Registration method(String name, Scope scope, Class<P> params, Method<P> method) {
    methods.put(name, (client, boundParams) -> method.call(client, params.cast(boundParams)));
    return () -> {};
  }

  @Override
  public Registration onConnect(Consumer<Client> listener) {
    onConnect = listener;
    return () -> {};
  }

  @Override
  public void alive() {}

  @Override
  public void failing(String errorMessage, String remediation) {
    throw new AssertionError(errorMessage);
  }
}
