package dev.laneway.embedded.provider;

import dev.laneway.embedded.model.ModelJson;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.text.Excerpts;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import okhttp3.MediaType;
import okhttp3.MultipartBody;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** Calls the OpenAI-compatible {@code /audio/transcriptions} endpoint. */
public final class AudioTranscription {
  private static final Map<String, String> DEFAULT_MODELS =
      Map.of(
          "openai",
          "gpt-transcribe",
          "groq",
          "whisper-large-v3-turbo",
          "mistral",
          "voxtral-mini-latest",
          "together",
          "openai/whisper-large-v3");
  private static final int MAX_ERROR_CODE_POINTS = 300;

  private AudioTranscription() {}

  /** Returns the transcription model of a built-in provider that has one. */
  public static Optional<String> findDefaultModel(String providerId) {
    return Optional.ofNullable(DEFAULT_MODELS.get(providerId.toLowerCase(Locale.ROOT)));
  }

  /** Returns true if the request that failed with {@code error} may succeed when repeated. */
  public static boolean isTransient(IOException error) {
    return error.getCause() instanceof ProviderHttpException response
        ? response.status == 408 || response.status == 429 || response.status >= 500
        : error instanceof SocketException;
  }

  static String transcribeAudio(
      ModelEndpoint endpoint,
      ProviderHttpClient httpClient,
      FileData audio,
      @Nullable String language,
      Duration timeout)
      throws IOException {
    var form =
        new MultipartBody.Builder()
            .setType(MultipartBody.FORM)
            .addFormDataPart("model", endpoint.model().id());
    if (language != null) {
      form.addFormDataPart("language", language);
    }
    form.addFormDataPart(
        "file",
        audio.name(),
        RequestBody.create(audio.bytes(), MediaType.parse(audio.mediaType())));
    ModelProvider provider = endpoint.provider();
    String body;
    try {
      body =
          httpClient.fetchBody(
              provider.resolveUrl("/audio/transcriptions"),
              form.build(),
              provider.createApiHeaders(),
              timeout);
    } catch (ProviderHttpException e) {
      throw new IOException(
          "%s answered HTTP %d: %s"
              .formatted(
                  endpoint.getReference(),
                  e.status,
                  Excerpts.truncateToLine(provider.redactSecrets(e.body), MAX_ERROR_CODE_POINTS)),
          e);
    }
    return ModelJson.parseObject(body)
        .map(response -> response.path("text").textValue())
        .orElseThrow(() ->
            new IOException(
                endpoint.getReference() + " returned no JSON object with a text field"));
  }
}
