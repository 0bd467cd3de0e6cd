package dev.laneway.discord;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.Json;
import dev.laneway.support.PlatformHttp;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import net.dv8tion.jda.api.requests.RestConfig;
import net.dv8tion.jda.api.requests.Route.CompiledRoute;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/**
 * Executes requests to JDA's routes without retries. JDA's requester is not used because it is
 * available only after login, and it queues and retries requests, which is the outbox's
 * responsibility.
 */
final class DiscordRestClient implements AutoCloseable {
  private static final List<String> FILE_HOSTS =
      List.of("cdn.discordapp.com", "media.discordapp.net");

  private static final Duration CALL_TIMEOUT = Duration.ofMinutes(2);
  private static final Duration MAX_RETRY_DELAY = Duration.ofSeconds(5);

  private final HttpUrl apiRoot;
  private final String authorization;
  private final Time time;
  private final RateLimitBuckets buckets;
  private final OkHttpClient httpClient;

  DiscordRestClient(DiscordConfig config, NetworkSettings network, Time time) {
    httpClient = PlatformHttp.client(network).callTimeout(CALL_TIMEOUT).build();
    apiRoot = HttpUrl.get(config.getVersionedApiRoot());
    authorization = "Bot " + config.token().value();
    this.time = time;
    buckets = new RateLimitBuckets(time.steady());
  }

  OkHttpClient getHttpClient() {
    return httpClient;
  }

  JsonNode callRoute(CompiledRoute route) throws ChannelException, InterruptedException {
    return callRoute(route, route.getMethod().requiresRequestBody() ? RequestBody.EMPTY : null);
  }

  /**
   * Returns the response body. For an error response, the exception's cause is a {@link
   * DiscordApiException}.
   */
  JsonNode callRoute(CompiledRoute route, @Nullable RequestBody body)
      throws ChannelException, InterruptedException {
    buckets.requireCapacity(route);
    Request request =
        new Request.Builder()
            .url(route.toHttpUrl(apiRoot))
            .method(route.getMethod().name(), body)
            .header("Authorization", authorization)
            .header("User-Agent", RestConfig.USER_AGENT)
            .build();
    try (Response response = httpClient.newCall(request).execute()) {
      buckets.recordResponse(route, response.headers());
      boolean isJson = requireNonNullElse(response.header("Content-Type"), "").contains("json");
      JsonNode responseBody =
          isJson ? Json.MAPPER.readTree(response.body().bytes()) : MissingNode.getInstance();
      if (!response.isSuccessful()) {
        ChannelException error = DiscordApiException.toChannelException(response, responseBody);
        buckets.recordFailure(error.failure());
        throw error;
      }
      return responseBody;
    } catch (IOException e) {
      throw PlatformHttp.failed("Discord", e);
    }
  }

  JsonNode callWithRetry(CompiledRoute route) throws ChannelException, InterruptedException {
    return callWithRetry(route, null);
  }

  /**
   * Retries once after a rate limit of at most {@code MAX_RETRY_DELAY}, so that a multi-request
   * operation need not restart.
   */
  JsonNode callWithRetry(CompiledRoute route, @Nullable RequestBody body)
      throws ChannelException, InterruptedException {
    try {
      return callRoute(route, body);
    } catch (ChannelException e) {
      if (e.failure() instanceof Failure.RateLimited limited
          && limited.retryAfter().compareTo(MAX_RETRY_DELAY) <= 0) {
        time.sleep(limited.retryAfter());
        return callRoute(route, body);
      }
      throw e;
    }
  }

  /** Downloads an attachment. Its URL is signed, so the bot token is not sent. */
  byte[] downloadAttachment(String attachmentUrl, long maxBytes)
      throws ChannelException, InterruptedException {
    HttpUrl url = PlatformHttp.ownUrl("Discord", attachmentUrl, apiRoot, FILE_HOSTS);
    return PlatformHttp.download(
        "Discord", httpClient.newCall(new Request.Builder().url(url).build()), maxBytes);
  }

  @Override
  public void close() {
    PlatformHttp.close(httpClient);
  }
}
