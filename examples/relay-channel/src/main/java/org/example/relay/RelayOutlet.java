package org.example.relay;

import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.support.Json;
import dev.laneway.support.NetworkFailures;
import dev.laneway.support.Signatures;
import dev.laneway.support.markdown.Markdown;
import dev.laneway.support.markdown.PlainDialect;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Posts {@code {"key", "user", "text"}}. A retried send has the same idempotency key. */
final class RelayOutlet implements Outlet {
  private final RelayPlugin.Config config;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  RelayOutlet(RelayPlugin.Config config) {
    this.config = config;
  }

  @Override
  public Capabilities capabilities() {
    return new Capabilities(Set.of(), 2000, 0, Duration.ZERO);
  }

  @Override
  public List<Chunk> render(String markdown, int limit) {
    return Markdown.render(markdown, new PlainDialect(), limit);
  }

  @Override
  public String send(Envelope envelope, Chunk chunk) throws ChannelException, InterruptedException {
    var fields =
        Map.of(
            "key",
            envelope.idempotencyKey(),
            "user",
            envelope.address().chat(),
            "text",
            chunk.plain());
    byte[] body = Json.bytes(fields);
    HttpRequest request =
        HttpRequest.newBuilder(config.replyUrl())
            .timeout(Duration.ofSeconds(30))
            .header("Content-Type", "application/json")
            .header("X-Signature", Signatures.hmacSha256(config.secret(), body))
            .POST(HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    HttpResponse<Void> response;
    try {
      response = http.send(request, HttpResponse.BodyHandlers.discarding());
    } catch (IOException e) {
      throw NetworkFailures.classify("the relay", e);
    }
    if (response.statusCode() / 100 != 2) {
      throw new ChannelException(
          classifyResponse(response), "the relay returned HTTP " + response.statusCode());
    }
    return "";
  }

  private static Failure classifyResponse(HttpResponse<?> response) {
    String seconds =
        response
            .headers()
            .firstValue("Retry-After")
            .filter(value -> value.matches("\\d{1,6}"))
            .orElse("10");
    return switch (response.statusCode()) {
      case 429 -> new Failure.RateLimited(Duration.ofSeconds(Long.parseLong(seconds)), false);
      case 400, 403, 410 -> new Failure.Rejected();
      // A proxy can fail after the relay has accepted the message.
      default -> response.statusCode() >= 500 ? new Failure.Uncertain() : new Failure.Unavailable();
    };
  }

  void close() {
    http.shutdownNow();
  }
}
