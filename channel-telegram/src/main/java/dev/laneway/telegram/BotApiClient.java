package dev.laneway.telegram;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.Downloads;
import dev.laneway.support.Json;
import dev.laneway.support.PlatformHttp;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import okhttp3.Call;
import okhttp3.HttpUrl;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.Response;
import org.telegram.telegrambots.client.okhttp.OkHttpTelegramClient;
import org.telegram.telegrambots.meta.TelegramUrl;
import org.telegram.telegrambots.meta.api.methods.botapimethods.BotApiMethod;
import org.telegram.telegrambots.meta.api.methods.updates.GetUpdates;
import org.telegram.telegrambots.meta.exceptions.TelegramApiException;
import org.telegram.telegrambots.meta.exceptions.TelegramApiValidationException;

/**
 * Executes Bot API requests with a timeout and no retries, and reports each failure as a {@link
 * BotApiException}.
 */
final class BotApiClient implements AutoCloseable {
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration TRANSFER_TIMEOUT = Duration.ofMinutes(5);
  private static final int MAX_POLL_GRACE_SECONDS = 10;

  /** A request that the SDK encodes and executes itself, such as a multipart upload. */
  @FunctionalInterface
  interface SdkCall<T> {
    CompletableFuture<T> start(OkHttpTelegramClient sdkClient) throws TelegramApiException;
  }

  private final HttpUrl apiRoot;
  private final String token;
  private final String tokenSegment;
  private final Duration pollTimeout;
  private final Map<String, HttpUrl> urlsByMethod = new ConcurrentHashMap<>();
  private final OkHttpClient transferClient;

  /** Has only a timeout for the whole call, because each socket timeout wakes a timer thread. */
  private final OkHttpClient jsonClient;

  BotApiClient(TelegramConfig config, NetworkSettings network) {
    apiRoot = HttpUrl.get(config.apiRoot().toString());
    token = config.botToken().value();
    tokenSegment = "bot" + token;
    pollTimeout =
        Duration.ofSeconds(
            config.pollTimeoutSeconds()
                + Math.min(config.pollTimeoutSeconds(), MAX_POLL_GRACE_SECONDS));
    transferClient =
        PlatformHttp.client(network)
            // With HTTP/2, the poll that follows a timeout would reuse the same dead connection.
            .protocols(List.of(Protocol.HTTP_1_1))
            .callTimeout(TRANSFER_TIMEOUT)
            .addInterceptor(new BotApiInterceptor())
            .build();
    jsonClient =
        transferClient.newBuilder().readTimeout(Duration.ZERO).writeTimeout(Duration.ZERO).build();
  }

  /**
   * Calls {@code method} and returns its {@code result} as a JSON tree. The SDK's message classes
   * are not used because they reject unknown content types: one such message would fail every poll,
   * and a successful reply to it would be reported as failed.
   */
  JsonNode callMethod(BotApiMethod<?> method) throws BotApiException, InterruptedException {
    return callMethod(method, Map.of());
  }

  /** Like {@link #callMethod(BotApiMethod)}, with parameters that the SDK cannot represent. */
  JsonNode callMethod(BotApiMethod<?> method, Map<String, Long> extraParameters)
      throws BotApiException, InterruptedException {
    try {
      method.validate();
    } catch (TelegramApiValidationException e) {
      throw BotApiException.fromValidationError(e);
    }
    if (extraParameters.isEmpty()) {
      return callWithoutValidation(method.getMethod(), method);
    }
    ObjectNode body = Json.MAPPER.valueToTree(method);
    extraParameters.forEach(body::put);
    return callWithoutValidation(method.getMethod(), body);
  }

  JsonNode callWithoutValidation(String methodName, Object body)
      throws BotApiException, InterruptedException {
    HttpUrl url =
        urlsByMethod.computeIfAbsent(
            methodName,
            name -> apiRoot.newBuilder().addPathSegment(tokenSegment).addPathSegment(name).build());
    try {
      Call call =
          jsonClient.newCall(new Request.Builder().url(url).post(PlatformHttp.json(body)).build());
      Duration timeout = methodName.equals(GetUpdates.PATH) ? pollTimeout : CALL_TIMEOUT;
      call.timeout().timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
      try (Response response = call.execute()) {
        JsonNode responseBody = Json.parseOrMissing(response.body().bytes());
        if (!responseBody.path("ok").asBoolean()) {
          throw new IOException("the response body is not a Bot API result");
        }
        return responseBody.path("result");
      }
    } catch (IOException e) {
      throw translateException(e);
    }
  }

  /**
   * Executes {@code call} with the SDK's client.
   *
   * @param extraParameters parameters that the SDK cannot represent. They are sent in the query
   *     string, which Telegram merges with the body
   */
  <T> T callWithSdk(Map<String, Long> extraParameters, SdkCall<T> call)
      throws BotApiException, InterruptedException {
    Interceptor rewriteUrl =
        chain -> {
          // The SDK does not support a path prefix before /bot<token>.
          HttpUrl.Builder url =
              apiRoot
                  .newBuilder()
                  .addEncodedPathSegments(chain.request().url().encodedPath().substring(1));
          extraParameters.forEach((name, value) -> url.addQueryParameter(name, value.toString()));
          return chain.proceed(chain.request().newBuilder().url(url.build()).build());
        };
    var sdkClient =
        new OkHttpTelegramClient(
            Json.MAPPER,
            transferClient.newBuilder().addInterceptor(rewriteUrl).build(),
            token,
            new TelegramUrl(apiRoot.scheme(), apiRoot.host(), apiRoot.port(), false));
    try {
      return call.start(sdkClient).get();
    } catch (TelegramApiException e) {
      throw BotApiException.fromValidationError(e);
    } catch (ExecutionException e) {
      throw translateException(requireNonNullElse(e.getCause(), e));
    }
  }

  /**
   * Downloads {@code path}, a {@code getFile} result. The SDK's download ignores {@code apiRoot}.
   */
  byte[] downloadFile(String path, long maxBytes)
      throws BotApiException, ChannelException, InterruptedException {
    HttpUrl url =
        apiRoot
            .newBuilder()
            .addPathSegment("file")
            .addPathSegment(tokenSegment)
            .addPathSegments(path)
            .build();
    try (Response response =
        transferClient.newCall(new Request.Builder().url(url).build()).execute()) {
      return Downloads.read(
          response.body().byteStream(), response.body().contentLength(), maxBytes);
    } catch (IOException e) {
      throw translateException(e);
    }
  }

  private static BotApiException translateException(Throwable error) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return switch (error) {
      case BotApiInterceptor.ErrorResponseException errorResponse -> errorResponse.getError();
      case TelegramApiValidationException invalid -> BotApiException.fromValidationError(invalid);
      default -> BotApiException.fromNetworkError(error);
    };
  }

  /** Evicts idle connections. When one pooled connection is dead, the others usually are too. */
  void evictIdleConnections() {
    transferClient.connectionPool().evictAll();
  }

  @Override
  public void close() {
    transferClient.dispatcher().executorService().shutdown();
    PlatformHttp.close(transferClient);
  }
}
