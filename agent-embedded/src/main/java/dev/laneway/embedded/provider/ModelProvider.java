package dev.laneway.embedded.provider;

import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.plugin.config.Secret;
import dev.laneway.support.Scrubber;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model server's effective settings: built-in defaults merged with the configuration.
 *
 * @param baseUrl the base URL without its query
 * @param query the query of every request, including its question mark; may be empty
 * @param apiConfigured true if the operator set {@code api}, which then never changes
 * @param hosted true for a hosted built-in provider at its default URL
 * @param readTimeout the socket read timeout; zero disables it
 * @param headerTimeout the timeout for response headers; zero leaves them to {@code readTimeout}
 */
record ModelProvider(
    String id,
    String baseUrl,
    String query,
    Api api,
    boolean apiConfigured,
    boolean hosted,
    @Nullable Secret key,
    Map<String, Secret> headers,
    Duration readTimeout,
    Duration headerTimeout,
    int contextWindow,
    List<ModelConfig> models) {
  private static final Pattern WHITESPACE = Pattern.compile("\\s+");
  private static final Pattern PUNCTUATION = Pattern.compile("[;,=\"]+");

  private static final Pattern AZURE_URL =
      Pattern.compile("(?i)https://[^/]+\\.azure\\.(com|us|cn)(:\\d+)?(/.*)?");

  static boolean isAzureUrl(String url) {
    return AZURE_URL.matcher(url).matches();
  }

  boolean isAzure() {
    return id.startsWith("azure") || query.contains("api-version=") || isAzureUrl(baseUrl);
  }

  boolean isOpenAi() {
    return id.equals("openai") || isAzure() || baseUrl.startsWith("https://api.openai.com/");
  }

  boolean isOpenRouter() {
    return id.equals("openrouter") || baseUrl.startsWith("https://openrouter.ai/");
  }

  /** Returns the URL of {@code path}, which is relative to the base URL and may have a query. */
  String resolveUrl(String path) {
    return baseUrl + path + (path.contains("?") ? query.replaceFirst("^\\?", "&") : query);
  }

  /** Returns the headers that {@code api} requires on every request, including the credential. */
  Map<String, String> createApiHeaders() {
    Map<String, String> apiHeaders = new HashMap<>();
    if (api == Api.ANTHROPIC_MESSAGES) {
      // Compatible servers implement the older version.
      apiHeaders.put("anthropic-version", id.equals("anthropic") ? "2026-10-21" : "2023-06-01");
    }
    if (key == null) {
      return apiHeaders;
    }
    if (api == Api.ANTHROPIC_MESSAGES) {
      apiHeaders.put("x-api-key", key.value());
    } else if (isAzure() && !baseUrl.endsWith("/v1") && !key.value().startsWith("eyJ")) {
      // Azure's deployment URLs accept only an Entra JWT as a bearer token.
      apiHeaders.put("api-key", key.value());
    } else {
      apiHeaders.put("Authorization", "Bearer " + key.value());
    }
    return apiHeaders;
  }

  String formatConfigKey(String key) {
    return "models.providers." + id + "." + key;
  }

  /**
   * Masks the API key and header values, which some servers echo in errors. Each token of a header
   * is masked separately, since any of them may be the credential, as in a cookie.
   */
  String redactSecrets(String text) {
    Stream<String> headerTokens =
        headers.values().stream()
            .map(Secret::value)
            .flatMap(WHITESPACE::splitAsStream)
            .flatMap(token -> Stream.concat(Stream.of(token), PUNCTUATION.splitAsStream(token)));
    var scrubber = new Scrubber();
    scrubber.add(Stream.concat(Stream.ofNullable(key).map(Secret::value), headerTokens).toList());
    return scrubber.scrub(text);
  }
}
