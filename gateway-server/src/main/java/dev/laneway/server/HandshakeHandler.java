package dev.laneway.server;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.Scope;
import dev.laneway.server.auth.AuthenticationException;
import dev.laneway.server.auth.Authenticator.AuthResult;
import dev.laneway.server.auth.Principal;
import io.netty.channel.ChannelHandlerContext;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Handles a WebSocket from the challenge until {@code hello-ok}, then replaces itself with a {@link
 * ClientConnection}.
 */
final class HandshakeHandler extends WebSocketHandler {
  private static final Logger log = LoggerFactory.getLogger(HandshakeHandler.class);

  private final String nonce = UUID.randomUUID().toString();
  private final String remoteAddress;
  private @Nullable Future<?> timeoutTask;
  private boolean connectReceived;

  HandshakeHandler(
      ServerContext serverContext,
      InboundByteLimiter inboundLimiter,
      OutboundFrameQueue output,
      String remoteAddress) {
    super(serverContext, inboundLimiter, output);
    this.remoteAddress = remoteAddress;
  }

  /** Sends the challenge and starts the handshake timeout. Called after the upgrade completes. */
  void sendChallenge(ChannelHandlerContext context) {
    inboundLimiter.limitRemainingBytes(serverContext.limits().maxHandshakeBytes());
    long timeoutMillis = serverContext.limits().handshakeTimeout().toMillis();
    timeoutTask =
        context
            .executor()
            .schedule(
                () ->
                    closeWith(
                        context,
                        CloseEvent.ofPolicyViolation(
                            "no handshake within " + timeoutMillis + " ms")),
                timeoutMillis,
                TimeUnit.MILLISECONDS);
    output.enqueueFrame(
        Frames.createEvent(
            "connect.challenge", Map.of("nonce", nonce, "ts", serverContext.time().millis())));
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    if (timeoutTask != null) {
      timeoutTask.cancel(false);
    }
  }

  @Override
  void onRequest(ChannelHandlerContext context, RpcCodec.Request request, int size) {
    if (connectReceived || !request.method().equals("connect")) {
      rejectHandshake(
          context,
          request.id(),
          new MethodException(
              MethodException.Code.INVALID_REQUEST,
              "send connect, and wait for its response, before any other request"));
      return;
    }
    connectReceived = true;
    record AuthenticatedConnect(ConnectParams params, AuthResult authResult) {}
    ServerContext.callOffEventLoop(
            () -> {
              ConnectParams params =
                  serverContext.codec().bindParams(request.params(), ConnectParams.class);
              params.verifyProtocolAndDevice(nonce);
              return new AuthenticatedConnect(
                  params,
                  serverContext
                      .authenticator()
                      .authenticate(params.getCredentials(), remoteAddress));
            })
        .whenCompleteAsync(
            (authenticated, failure) -> {
              if (failure != null) {
                rejectHandshake(context, request.id(), failure);
              } else if (context.channel().isActive() && !inboundLimiter.isDiscarding()) {
                try {
                  completeHandshake(
                      context, request.id(), authenticated.params(), authenticated.authResult());
                } catch (AuthenticationException | RuntimeException e) {
                  rejectHandshake(context, request.id(), e);
                }
              }
            },
            context.executor());
  }

  private void completeHandshake(
      ChannelHandlerContext context, String requestId, ConnectParams params, AuthResult authResult)
      throws AuthenticationException {
    Principal principal = authResult.principal();
    String id =
        requireNonNullElse(
            principal.id(),
            params.device() != null
                ? "device-" + params.device().id().substring(0, 32)
                : "client-" + nonce);
    Set<Scope> scopes = params.grantScopes(principal.maxScope());
    var client =
        new ClientConnection(this, context.channel(), id, principal, scopes, params.caps());
    serverContext.connections().addAuthenticated(context.channel(), client);
    inboundLimiter.limitRemainingBytes(Long.MAX_VALUE);
    context.pipeline().replace(this, "client", client);

    var auth = new HashMap<String, Object>();
    auth.put("role", "operator");
    auth.put("scopes", scopes.stream().map(ConnectParams::toProtocolName).distinct().toList());
    if (authResult.newToken() != null) {
      auth.put("deviceToken", authResult.newToken());
    }
    output.enqueueFrame(
        Frames.createSuccess(
            requestId,
            Map.of(
                "type", "hello-ok",
                "protocol", ConnectParams.PROTOCOL_VERSION,
                "server",
                    Map.of("name", "laneway", "version", serverContext.version(), "connId", nonce),
                "features", Map.of("methods", serverContext.endpoints().listAllowedMethods(client)),
                "auth", auth,
                "identity",
                    Map.of("id", id, "name", principal.name(), "guest", principal.isGuest()),
                "policy",
                    Map.of(
                        "maxPayload", serverContext.limits().maxFrameBytes(),
                        "maxBufferedBytes", serverContext.limits().maxBacklogBytes(),
                        "tickIntervalMs", serverContext.limits().tickInterval()))));
    serverContext.endpoints().notifyConnected(client);
  }

  private void rejectHandshake(ChannelHandlerContext context, String requestId, Throwable cause) {
    Frames.ErrorFrame failure = Frames.createError(requestId, cause);
    log.debug("Rejected the handshake from {}: {}", remoteAddress, failure.error().message());
    output.enqueueFrame(failure);
    closeWith(context, CloseEvent.ofPolicyViolation("the handshake failed"));
  }
}
