package dev.laneway.slack;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.slack.api.Slack;
import com.slack.api.methods.Methods;
import com.slack.api.methods.MethodsClient;
import com.slack.api.util.http.SlackHttpClient;
import com.slack.api.util.http.UserAgentInterceptor;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.PlatformHttp;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import okhttp3.FormBody;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/**
 * Calls Web API methods through the SDK's {@link MethodsClient}, without retries, and maps each
 * error to a {@link Failure}. It reads raw responses, because the typed methods rebuild their Gson
 * bindings for each response and fail on a changed block schema.
 */
final class SlackApiClient implements AutoCloseable {
  static final Gson GSON =
      new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .create();

  /** The fields common to all responses. */
  private record ApiStatus(boolean ok, @Nullable String error, @Nullable String needed) {}

  /** A parsed response and its {@code x-oauth-scopes} header, if present. */
  record ApiResponse<T>(T value, @Nullable String scopes) {}

  private final Slack sdk;
  private final MethodsClient methods;
  private final HttpUrl apiRoot;
  private final Secret token;

  SlackApiClient(SlackConfig config, NetworkSettings network) {
    this(createSdk(config, createHttpClient(network)), config.botToken());
  }

  private SlackApiClient(Slack sdk, Secret token) {
    this.sdk = sdk;
    this.methods = sdk.methods(token.value());
    this.apiRoot = HttpUrl.get(sdk.getConfig().getMethodsEndpointUrlPrefix());
    this.token = token;
  }

  private static Slack createSdk(SlackConfig config, OkHttpClient httpClient) {
    var sdkConfig = new com.slack.api.SlackConfig();
    // The statistics need background threads and an auth.test call for each token.
    sdkConfig.setStatsEnabled(false);
    // The SDK would take a proxy from the environment, regardless of network.noProxy.
    sdkConfig.setProxyUrl(null);
    sdkConfig.setMethodsEndpointUrlPrefix(config.apiRoot().toString().replaceFirst("/*$", "/"));
    return Slack.getInstance(sdkConfig, new SlackHttpClient(httpClient));
  }

  private static OkHttpClient createHttpClient(NetworkSettings network) {
    return PlatformHttp.client(network).addInterceptor(new UserAgentInterceptor(Map.of())).build();
  }

  /** Returns a client that shares the connection pool and uses {@code otherToken}. */
  SlackApiClient withToken(Secret otherToken) {
    return new SlackApiClient(sdk, otherToken);
  }

  /** Returns a client that shares the connection pool and uses the call timeout {@code timeout}. */
  SlackApiClient withTimeout(Duration timeout) {
    var httpClient = new SlackHttpClient(getHttpClient().newBuilder().callTimeout(timeout).build());
    return new SlackApiClient(Slack.getInstance(sdk.getConfig(), httpClient), token);
  }

  OkHttpClient getHttpClient() {
    return sdk.getHttpClient().getOkHttpClient();
  }

  Slack getSdk() {
    return sdk;
  }

  Secret getToken() {
    return token;
  }

  HttpUrl getApiRoot() {
    return apiRoot;
  }

  Request.Builder createAuthorizedRequest(HttpUrl url) {
    return new Request.Builder().url(url).header("Authorization", "Bearer " + token.value());
  }

  ApiResponse<SlackBotIdentity> fetchIdentity() throws ChannelException, InterruptedException {
    return executeRequest(Methods.AUTH_TEST, new FormBody.Builder(), SlackBotIdentity.class);
  }

  void callMethod(String method, FormBody.Builder form)
      throws ChannelException, InterruptedException {
    executeRequest(method, form, ApiStatus.class);
  }

  <T> T callMethod(String method, FormBody.Builder form, Class<T> responseType)
      throws ChannelException, InterruptedException {
    return executeRequest(method, form, responseType).value();
  }

  /** Posts {@code message} to an interaction's {@code response_url}, which needs no token. */
  void postResponse(String responseUrl, JsonObject message)
      throws ChannelException, InterruptedException {
    HttpUrl url = PlatformHttp.ownUrl("Slack", responseUrl, apiRoot, List.of("slack.com"));
    try (Response response = sdk.getHttpClient().postJsonBody(url.toString(), message.toString())) {
      PlatformHttp.requireSuccess("Slack", "a command response", response);
    } catch (IOException e) {
      throw PlatformHttp.failed("Slack", e);
    }
  }

  private <T> ApiResponse<T> executeRequest(
      String method, FormBody.Builder form, Class<T> responseType)
      throws ChannelException, InterruptedException {
    try (Response response = methods.runPostFormWithToken(form, method, token.value())) {
      String body = response.body().string();
      // Slack rate-limits each method separately, so a 429 never applies to the whole account.
      PlatformHttp.requireSuccess("Slack", method, response);
      ApiStatus status = GSON.fromJson(body, ApiStatus.class);
      if (status == null) {
        throw new JsonParseException("the response body is empty");
      }
      if (!status.ok()) {
        throw SlackErrors.createException(
            method, requireNonNullElse(status.error(), "unknown_error"), status.needed());
      }
      return new ApiResponse<>(
          GSON.fromJson(body, responseType), response.header("x-oauth-scopes"));
    } catch (IOException e) {
      throw PlatformHttp.failed("Slack", e);
    } catch (JsonParseException e) {
      throw new ChannelException(
          new Failure.Uncertain(), "the response to " + method + " is not valid JSON", e);
    }
  }

  @Override
  public void close() {
    getHttpClient().dispatcher().executorService().shutdown();
    PlatformHttp.close(getHttpClient());
  }
}
