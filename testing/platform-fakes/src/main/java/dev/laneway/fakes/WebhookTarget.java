package dev.laneway.fakes;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The destination of a fake's webhook requests: a gateway URL, or a route that is called directly.
 */
@FunctionalInterface
public interface WebhookTarget {
  /**
   * Posts a request and returns the response status.
   *
   * @param headers keyed by lower-case name
   */
  CompletableFuture<Integer> post(Map<String, String> headers, byte[] body);

  /** Returns a target that posts to {@code url} over at most 64 connections. */
  static WebhookTarget ofUrl(URI url) {
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    Semaphore connectionPermits = new Semaphore(64, true);
    return (headers, body) -> {
      var request = HttpRequest.newBuilder(url).POST(HttpRequest.BodyPublishers.ofByteArray(body));
      headers.forEach(request::header);
      connectionPermits.acquireUninterruptibly();
      return client
          .sendAsync(request.build(), HttpResponse.BodyHandlers.discarding())
          .whenComplete((_, _) -> connectionPermits.release())
          .thenApply(HttpResponse::statusCode);
    };
  }

  /**
   * Returns the hexadecimal HMAC-SHA256 of {@code text}, computed independently of the code under
   * test.
   */
  static String sign(String secret, String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(secret.getBytes(StandardCharsets.UTF_8), mac.getAlgorithm()));
      return HexFormat.of().formatHex(mac.doFinal(text.getBytes(StandardCharsets.UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
