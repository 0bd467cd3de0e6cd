package dev.laneway.server;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.plugin.Registration;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.ChannelState;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.server.Client;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.Scope;
import dev.laneway.server.auth.Authenticator;
import dev.laneway.server.auth.BrowserLogins;
import dev.laneway.server.auth.Invitations;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The gateway's HTTP and WebSocket server. Register routes and methods, then call {@link #start}.
 */
public final class GatewayServer implements Endpoints, AutoCloseable {
  private final ServerContext serverContext;
  private final CredentialMethods credentialMethods;
  private final ServerSocketListener socketListener;
  private final Invitations invitations;
  private final RevocationMonitor revocationMonitor;

  /**
   * A single thread: handlers only parse and dispatch, so {@link ConnectionRegistry} needs no lock.
   */
  private final EventLoopGroup eventLoopGroup =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("server"), NioIoHandler.newFactory());

  /**
   * Creates a server that is not yet bound.
   *
   * @param generatedToken called only if {@code config} has neither a token nor a password
   * @param store holds the digests of link codes, browser logins and invitations
   * @param cancelGuestWork called with the id of a revoked guest, after that guest's connections
   *     are closed
   */
  public GatewayServer(
      GatewayConfig config,
      Supplier<Secret> generatedToken,
      ChannelState store,
      Time time,
      String version,
      Function<String, CompletableFuture<?>> cancelGuestWork) {
    this(config, generatedToken, store, time, version, cancelGuestWork, ServerLimits.DEFAULTS);
  }

  GatewayServer(
      GatewayConfig config,
      Supplier<Secret> generatedToken,
      ChannelState store,
      Time time,
      String version,
      Function<String, CompletableFuture<?>> cancelGuestWork,
      ServerLimits limits) {
    EventLoop eventLoop = eventLoopGroup.next();
    Optional<Secret> secret = config.auth().resolveSecret(generatedToken);
    var browserLogins = new BrowserLogins(store, time, secret);
    invitations = new Invitations(store, time);
    var connections = new ConnectionRegistry(limits, eventLoop);
    var endpoints = new EndpointRegistry();
    serverContext =
        new ServerContext(
            limits,
            new RpcCodec(),
            endpoints,
            new OriginValidator(config),
            new Authenticator(secret, browserLogins, invitations, time),
            connections,
            new FlushPacer(eventLoop),
            new AtomicLong(),
            new AtomicLong(),
            time,
            version);
    socketListener = new ServerSocketListener(config, eventLoop, serverContext);
    revocationMonitor = new RevocationMonitor(connections, store, eventLoop, cancelGuestWork);
    credentialMethods =
        new CredentialMethods(
            browserLogins, invitations, store, socketListener::getUrl, revocationMonitor);
    credentialMethods.registerMethods(endpoints);
    registerHealthMethod(endpoints, time, version);
  }

  private static void registerHealthMethod(Endpoints endpoints, Time time, String version) {
    record Health(boolean ok, long ts, long uptimeMs, String version) {}
    long startMillis = time.millis();
    endpoints.method(
        "health",
        Scope.READ_OWN,
        NoParams.class,
        (_, _) -> {
          long nowMillis = time.millis();
          return completedFuture(new Health(true, nowMillis, nowMillis - startMillis, version));
        });
  }

  /** Binds the port and starts accepting connections. */
  public void start() throws ListenException {
    bindPort();
    startAccepting();
  }

  /** Starts accepting connections, including those queued since {@link #bindPort}. */
  public void startAccepting() {
    socketListener.startAccepting();
  }

  /**
   * Binds the port. Connections stay in the TCP backlog until {@link #startAccepting}, so routes
   * and methods can still be registered.
   */
  public void bindPort() throws ListenException {
    try {
      socketListener.bindPort();
    } catch (ListenException e) {
      close();
      throw e;
    }
    revocationMonitor.startPolling();
  }

  /** Returns the bound port. */
  public int getPort() {
    return socketListener.getPort();
  }

  /** Returns the URL of the web app, with a trailing slash. */
  public String getUrl() {
    return socketListener.getUrl();
  }

  /**
   * Returns true if {@code clientId} belongs to a guest whose invitation was revoked. Blocks on the
   * store.
   */
  public boolean isRevokedGuest(String clientId) {
    return invitations.isRevoked(clientId);
  }

  /** Creates a single-use URL that authenticates a browser as the operator. Blocks on the store. */
  public String createOperatorLink() {
    return credentialMethods.createLoginLink().url();
  }

  @Override
  public Registration route(String method, String path, Access access, Route route) {
    return serverContext.endpoints().route(method, path, access, route);
  }

  @Override
  public <P> Registration method(String name, Scope scope, Class<P> params, Method<P> method) {
    return serverContext.endpoints().method(name, scope, params, method);
  }

  @Override
  public Registration onConnect(Consumer<Client> listener) {
    return serverContext.endpoints().onConnect(listener);
  }

  /**
   * Flushes queued frames, closes each client with status 1012 (service restart) and releases the
   * port.
   */
  @Override
  public synchronized void close() {
    if (eventLoopGroup.isShuttingDown()) {
      return;
    }
    var shutdownEvent =
        new CloseEvent(
            WebSocketCloseStatus.SERVICE_RESTART,
            HttpResponseStatus.SERVICE_UNAVAILABLE,
            "the gateway is stopping");
    eventLoopGroup
        .submit(() ->
            serverContext
                .connections()
                .getClients()
                .forEach(client -> client.closeWith(shutdownEvent)))
        .awaitUninterruptibly();
    eventLoopGroup.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
