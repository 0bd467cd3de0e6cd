package dev.laneway.runtime.tracing;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.PlatformHttp;
import io.opentelemetry.common.ComponentLoader;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.common.export.HttpResponse;
import io.opentelemetry.sdk.common.export.HttpSender;
import io.opentelemetry.sdk.common.export.HttpSenderConfig;
import io.opentelemetry.sdk.common.export.HttpSenderProvider;
import io.opentelemetry.sdk.common.export.MessageWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/**
 * The exporter's transport behind a proxy, because the SDK's own cannot authenticate to one. It
 * blocks the span processor's thread, which exports one batch at a time.
 */
record ProxiedOtlpSender(OkHttpClient client, HttpSenderConfig config, Time time)
    implements HttpSender {
  private static final int MAX_ATTEMPTS = 3;
  private static final Duration RETRY_INTERVAL = Duration.ofSeconds(1);
  private static final Set<Integer> RETRYABLE_STATUS_CODES = Set.of(429, 502, 503, 504);
  private static final long MAX_RESPONSE_BYTES = 65_536;

  @SuppressWarnings("ArrayRecordComponent") // The SDK's interface requires the array.
  private record ExportResponse(int getStatusCode, String getStatusMessage, byte[] getResponseBody)
      implements HttpResponse {}

  /** Returns a loader that gives the exporter this transport, and its other components as usual. */
  static ComponentLoader createLoader(NetworkSettings network, Time time) {
    HttpSenderProvider provider =
        config ->
            new ProxiedOtlpSender(
                PlatformHttp.client(network).callTimeout(config.getTimeout()).build(),
                config,
                time);
    return new ComponentLoader() {
      @Override
      public <T> Iterable<T> load(Class<T> type) {
        return type.equals(HttpSenderProvider.class)
            ? List.of(type.cast(provider))
            : ComponentLoader.forClassLoader(type.getClassLoader()).load(type);
      }
    };
  }

  @Override
  public void send(
      MessageWriter message, Consumer<HttpResponse> onResponse, Consumer<Throwable> onError) {
    try {
      onResponse.accept(executeWithRetries(buildRequest(message)));
    } catch (IOException e) {
      onError.accept(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      onError.accept(e);
    }
  }

  private Request buildRequest(MessageWriter message) throws IOException {
    var body = new ByteArrayOutputStream();
    message.writeMessage(body);
    Request.Builder request = new Request.Builder().url(config.getEndpoint().toString());
    config
        .getHeadersSupplier()
        .get()
        .forEach((name, values) -> values.forEach(value -> request.addHeader(name, value)));
    return request
        .post(RequestBody.create(body.toByteArray(), MediaType.get(config.getContentType())))
        .build();
  }

  private HttpResponse executeWithRetries(Request request)
      throws IOException, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try (Response response = client.newCall(request).execute()) {
        if (attempt == MAX_ATTEMPTS || !RETRYABLE_STATUS_CODES.contains(response.code())) {
          return new ExportResponse(
              response.code(), response.message(), response.peekBody(MAX_RESPONSE_BYTES).bytes());
        }
      } catch (IOException e) {
        if (attempt == MAX_ATTEMPTS) {
          throw e;
        }
      }
      time.sleep(RETRY_INTERVAL.multipliedBy(attempt));
    }
  }

  @Override
  public CompletableResultCode shutdown() {
    PlatformHttp.close(client);
    return CompletableResultCode.ofSuccess();
  }
}
