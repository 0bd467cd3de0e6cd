package dev.laneway.runtime.http;

import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.WebRequest;
import dev.laneway.plugin.server.WebResponse;
import dev.laneway.support.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A route whose blocking handler runs on a virtual thread. */
record JsonRoute(Handler handler, Function<RequestException, WebResponse> formatError)
    implements Endpoints.Route {
  /** Handles one request. */
  @FunctionalInterface
  interface Handler {
    WebResponse handleRequest(WebRequest request) throws RequestException, InterruptedException;
  }

  static WebResponse createResponse(int status, Object body) {
    return new WebResponse(status, Map.of("content-type", "application/json"), Json.bytes(body));
  }

  static WebResponse addHeader(WebResponse response, String name, String value) {
    var headers = new HashMap<>(response.headers());
    headers.put(name, value);
    return new WebResponse(response.status(), headers, response.body());
  }

  @Override
  public CompletableFuture<WebResponse> handle(WebRequest request) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return handler.handleRequest(request);
          } catch (RequestException e) {
            return formatError.apply(e);
          } catch (InterruptedException e) {
            return formatError.apply(new RequestException(503, "the gateway is stopping", e));
          }
        },
        Thread::startVirtualThread);
  }
}
