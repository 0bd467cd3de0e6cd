package dev.laneway.whatsapp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.ConnectionProblem;
import dev.laneway.support.Downloads;
import dev.laneway.support.Json;
import dev.laneway.support.PlatformHttp;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.MultipartBody;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/** A Cloud API client for one business number. Each method makes one attempt. */
final class GraphApi implements AutoCloseable {
  private static final String PLATFORM = "WhatsApp";
  private static final List<String> MEDIA_DOMAINS =
      List.of("fbsbx.com", "fbcdn.net", "facebook.com", "whatsapp.net");

  private final OkHttpClient apiClient;
  private final OkHttpClient transferClient;
  private final HttpUrl baseUrl;
  private final String phoneNumberId;
  private final Secret token;

  GraphApi(WhatsAppConfig config, NetworkSettings network) {
    this.apiClient = PlatformHttp.client(network).build();
    this.transferClient = apiClient.newBuilder().callTimeout(Duration.ofMinutes(5)).build();
    this.baseUrl = HttpUrl.get(config.apiRoot().toString());
    this.phoneNumberId = config.phoneNumberId();
    this.token = config.accessToken();
  }

  /**
   * Returns the number's display name and quality rating. Success also validates the access token.
   */
  JsonNode fetchPhoneNumber() throws ConnectionProblem, InterruptedException {
    try {
      return executeRequest(apiClient, createRequest(buildUrl(phoneNumberId)));
    } catch (ChannelException e) {
      boolean isConfigError =
          e.getCause() == null
              && (e.failure() instanceof Failure.Rejected
                  || e.failure() instanceof Failure.Unavailable);
      throw new ConnectionProblem(
          e.getMessage(),
          isConfigError
              ? "Check channels.whatsapp.phoneNumberId, and that accessToken is a system user's"
                  + " token with whatsapp_business_messaging; the API Setup page's token expires."
              : "");
    }
  }

  /** Returns the apps that receive the webhooks of the business account. */
  JsonNode fetchSubscribedApps(String businessAccountId)
      throws ChannelException, InterruptedException {
    return executeRequest(apiClient, createRequest(buildUrl(businessAccountId, "subscribed_apps")))
        .path("data");
  }

  /** Posts to {@code /messages} and returns the new message id, or an empty string. */
  String postMessage(ObjectNode message) throws ChannelException, InterruptedException {
    RequestBody body = PlatformHttp.json(message.put("messaging_product", "whatsapp"));
    Request.Builder request = createRequest(buildUrl(phoneNumberId, "messages")).post(body);
    return executeRequest(apiClient, request).at("/messages/0/id").asText();
  }

  /** Uploads {@code file} and returns its media id. */
  String uploadMedia(FileData file) throws ChannelException, InterruptedException {
    RequestBody form =
        new MultipartBody.Builder()
            .setType(MultipartBody.FORM)
            .addFormDataPart("messaging_product", "whatsapp")
            .addFormDataPart("type", file.mediaType())
            .addFormDataPart(
                "file",
                file.name(),
                RequestBody.create(file.bytes(), MediaType.parse(file.mediaType())))
            .build();
    return executeRequest(
            transferClient, createRequest(buildUrl(phoneNumberId, "media")).post(form))
        .path("id")
        .asText();
  }

  /** Resolves the media URL on every download, because it expires after five minutes. */
  byte[] downloadMedia(String mediaId, long maxBytes)
      throws ChannelException, InterruptedException {
    if (!mediaId.matches("\\w[\\w.=-]*")) {
      throw new ChannelException(
          new Failure.Rejected(), "the WhatsApp Cloud API does not support this kind of message");
    }
    JsonNode media = executeRequest(apiClient, createRequest(buildUrl(mediaId)));
    if (media.path("file_size").asLong() > maxBytes) {
      throw Downloads.tooLarge(maxBytes);
    }
    HttpUrl url = PlatformHttp.ownUrl(PLATFORM, media.path("url").asText(), baseUrl, MEDIA_DOMAINS);
    return PlatformHttp.download(
        PLATFORM, transferClient.newCall(createRequest(url).build()), maxBytes);
  }

  private JsonNode executeRequest(OkHttpClient client, Request.Builder request)
      throws ChannelException, InterruptedException {
    try (Response response = client.newCall(request.build()).execute()) {
      JsonNode responseBody = Json.parseOrMissing(response.body().bytes());
      JsonNode error = responseBody.path("error");
      if (error.isObject()) {
        // Meta's error message for a malformed token includes the token.
        String message = GraphErrors.describeError(error).replace(token.value(), token.toString());
        throw new ChannelException(GraphErrors.classifyError(error, response), message);
      }
      PlatformHttp.requireSuccess(PLATFORM, "a call", response);
      if (!responseBody.isObject()) {
        throw new ChannelException(
            new Failure.Uncertain(), "the Graph API response is not a JSON object");
      }
      return responseBody;
    } catch (IOException e) {
      throw PlatformHttp.failed(PLATFORM, e);
    }
  }

  private HttpUrl buildUrl(String... segments) {
    HttpUrl.Builder url = baseUrl.newBuilder();
    List.of(segments).forEach(url::addPathSegment);
    return url.build();
  }

  private Request.Builder createRequest(HttpUrl url) {
    return new Request.Builder().url(url).header("Authorization", "Bearer " + token.value());
  }

  @Override
  public void close() {
    PlatformHttp.close(apiClient);
  }
}
