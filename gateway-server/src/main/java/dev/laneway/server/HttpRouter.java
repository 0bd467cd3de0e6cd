package dev.laneway.server;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.plugin.server.Endpoints.Access;
import dev.laneway.plugin.server.Scope;
import dev.laneway.plugin.server.WebRequest;
import dev.laneway.plugin.server.WebResponse;
import dev.laneway.server.auth.AuthenticationException;
import dev.laneway.server.auth.Authenticator;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.HashMap;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks an HTTP request's origin and credential, and passes it to its route. */
record HttpRouter(ServerContext serverContext) {
  private static final Logger log = LoggerFactory.getLogger(HttpRouter.class);

  /** Returns the response of the route. If that fails, {@link #toErrorResponse} applies. */
  CompletableFuture<WebResponse> routeRequest(FullHttpRequest request, String remoteAddress) {
    WebRequest webRequest;
    try {
      webRequest = toWebRequest(request, remoteAddress);
    } catch (IllegalArgumentException e) {
      return completedFuture(WebResponse.text(400, "The URL has a malformed escape."));
    }
    HttpMethod method =
        request.method().equals(HttpMethod.HEAD) ? HttpMethod.GET : request.method();
    EndpointRegistry.RouteEntry entry =
        serverContext.endpoints().findRoute(method.name(), webRequest.path());
    if (entry == null || entry.access() != Access.WEBHOOK) {
      Optional<String> rejectionReason =
          serverContext.originValidator().findRejectionReason(request.headers());
      if (rejectionReason.isPresent()) {
        return completedFuture(WebResponse.text(403, rejectionReason.get()));
      }
    }
    if (entry == null) {
      return completedFuture(WebResponse.text(404, "Not found."));
    }
    CompletableFuture<Boolean> allowed =
        switch (entry.access()) {
          case PAGE, WEBHOOK -> completedFuture(true);
          case READER -> authorizeBearerToken(Scope.READ, webRequest);
          case ADMIN -> authorizeBearerToken(Scope.ADMIN, webRequest);
        };
    return allowed.thenCompose(isAllowed ->
        isAllowed
            ? entry.route().handle(webRequest)
            : completedFuture(
                WebResponse.text(403, "The credential lacks the scope that this route requires.")));
  }

  private CompletableFuture<Boolean> authorizeBearerToken(Scope scope, WebRequest request) {
    var credentials =
        new Authenticator.Credentials(request.findBearerToken().orElse(null), null, null, false);
    return ServerContext.callOffEventLoop(() ->
        serverContext
            .authenticator()
            .authenticate(credentials, request.remoteAddress())
            .principal()
            .maxScope()
            .includes(scope));
  }

  static WebResponse toErrorResponse(Throwable failure) {
    if (failure.getCause() instanceof AuthenticationException authFailure) {
      boolean rateLimited =
          authFailure.getReason() == AuthenticationException.Reason.AUTH_RATE_LIMITED;
      WebResponse response =
          WebResponse.text(rateLimited ? 429 : 401, String.valueOf(authFailure.getMessage()));
      var headers = new HashMap<>(response.headers());
      headers.put("www-authenticate", "Bearer");
      return new WebResponse(response.status(), headers, response.body());
    }
    log.error("A route failed", failure);
    return WebResponse.text(500, "Internal error. See the gateway log.");
  }

  private static WebRequest toWebRequest(FullHttpRequest request, String remoteAddress) {
    var url = new QueryStringDecoder(request.uri());
    var query = new HashMap<String, String>();
    url.parameters().forEach((name, values) -> query.put(name, values.getFirst()));
    var headers = new HashMap<String, String>();
    request
        .headers()
        .forEach(header ->
            headers.putIfAbsent(header.getKey().toLowerCase(Locale.ROOT), header.getValue()));
    return new WebRequest(
        url.path(), query, headers, ByteBufUtil.getBytes(request.content()), remoteAddress);
  }
}
