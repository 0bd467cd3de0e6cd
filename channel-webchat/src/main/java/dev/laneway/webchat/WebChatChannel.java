package dev.laneway.webchat;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.plugin.Registration;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.Scope;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;

/** Registers web chat's RPC methods and static routes on the server. */
final class WebChatChannel implements Channel {
  private final ChannelContext context;
  private final SessionEventBroadcaster broadcaster;
  private final List<Registration> registrations = new CopyOnWriteArrayList<>();

  WebChatChannel(ChannelContext context) {
    this.context = context;
    broadcaster = new SessionEventBroadcaster(context.conversations(), context.time());
  }

  @Override
  public void start() {
    var mutations = new ChatMutationMethods(context.inbox(), context.conversations(), broadcaster);
    var queries = new SessionQueryMethods(context.conversations(), context.commands());
    registrations.add(context.conversations().watch(broadcaster::broadcastEvent));
    registrations.add(context.conversations().watchChanges(broadcaster::broadcastChange));
    registrations.add(context.endpoints().onConnect(broadcaster::addClient));

    registerMethod(
        "chat.send", Scope.WRITE_OWN, ChatMutationMethods.SendParams.class, mutations::sendMessage);
    registerMethod("agent", Scope.WRITE_OWN, AgentParams.class, mutations::runAgent);
    registerMethod(
        "chat.edit", Scope.WRITE_OWN, ChatMutationMethods.EditParams.class, mutations::editMessage);
    registerMethod(
        "chat.abort", Scope.WRITE_OWN, ChatMutationMethods.AbortParams.class, mutations::abortRun);
    registerMethod(
        "chat.press",
        Scope.WRITE_OWN,
        ChatMutationMethods.PressParams.class,
        mutations::pressButton);
    registerMethod(
        "chat.buttons",
        Scope.READ_OWN,
        SessionQueryMethods.SessionParams.class,
        queries::listButtons);
    registerMethod(
        "chat.history", Scope.READ_OWN, SessionQueryMethods.PageParams.class, queries::getHistory);
    registerMethod(
        "chat.file", Scope.READ_OWN, SessionQueryMethods.FileParams.class, queries::getFile);
    registerMethod(
        "chat.info",
        Scope.READ_OWN,
        SessionQueryMethods.NoParams.class,
        (subscriber, _) -> queries.getChatInfo(subscriber));
    registerMethod(
        "sessions.list",
        Scope.READ_OWN,
        SessionQueryMethods.ListParams.class,
        queries::listSessions);
    registerMethod(
        "sessions.describe",
        Scope.READ_OWN,
        SessionQueryMethods.KeyParams.class,
        queries::describeSession);
    registerMethod(
        "sessions.subscribe",
        Scope.READ_OWN,
        SessionQueryMethods.NoParams.class,
        (subscriber, _) -> {
          subscriber.subscribeToAll();
          return completedFuture(Map.of("subscribed", true));
        });
    registerMethod(
        "session.open", Scope.READ_OWN, SessionQueryMethods.PageParams.class, queries::openSession);
    registerMethod(
        "session.entries",
        Scope.READ_OWN,
        SessionQueryMethods.PageParams.class,
        queries::listEntries);
    var assets = new AssetRoute();
    for (String path : List.of("/", "/app/*", "/lib/*")) {
      registrations.add(context.endpoints().route("GET", path, Endpoints.Access.PAGE, assets));
    }
    context.health().alive();
  }

  private <P> void registerMethod(
      String name,
      Scope scope,
      Class<P> params,
      BiFunction<Subscriber, P, CompletableFuture<?>> method) {
    registrations.add(
        context
            .endpoints()
            .method(
                name,
                scope,
                params,
                (client, boundParams) ->
                    method.apply(broadcaster.getOrCreateSubscriber(client), boundParams)));
  }

  @Override
  public Optional<Outlet> outlet() {
    return Optional.empty();
  }

  @Override
  public void close() {
    registrations.forEach(Registration::close);
    registrations.clear();
  }
}
