package dev.laneway.external;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.external.ExternalAgentConfig.Api;
import dev.laneway.external.ExternalAgentConfig.InputType;
import dev.laneway.external.ExternalAgentConfig.ModelProperties;
import java.net.URI;
import java.util.Locale;
import java.util.Map;

/**
 * The description of a model at a custom {@code baseUrl}. Pi would assume chat completions and a
 * window of 128,000 tokens for every such model.
 */
record PiModel(Api api, int contextWindow, int maxTokens, boolean acceptsImages) {
  private static final int HOSTED_CONTEXT_WINDOW = 200_000;
  private static final int DEFAULT_CONTEXT_WINDOW = 32_000;
  private static final int MAX_DEFAULT_OUTPUT_TOKENS = 32_000;
  private static final int PI_KEEP_RECENT_TOKENS = 20_000;
  private static final Map<String, Api> API_BY_HOST =
      Map.of("api.openai.com", Api.OPENAI_RESPONSES, "api.anthropic.com", Api.ANTHROPIC_MESSAGES);

  /**
   * An unknown server is assumed to be text-only, because an image that it rejects stays in Pi's
   * thread and fails every later message.
   */
  static PiModel of(URI baseUrl, ModelProperties properties) {
    Api hostedApi = API_BY_HOST.get(String.valueOf(baseUrl.getHost()).toLowerCase(Locale.ROOT));
    int contextWindow =
        requireNonNullElse(
            properties.contextWindow(),
            hostedApi == null ? DEFAULT_CONTEXT_WINDOW : HOSTED_CONTEXT_WINDOW);
    return new PiModel(
        requireNonNullElse(properties.api(), requireNonNullElse(hostedApi, Api.OPENAI_COMPLETIONS)),
        contextWindow,
        requireNonNullElse(
            properties.maxTokens(), Math.min(contextWindow / 4, MAX_DEFAULT_OUTPUT_TOKENS)),
        properties.input().isEmpty()
            ? hostedApi != null
            : properties.input().contains(InputType.IMAGE));
  }

  /** Adds the server and the model {@code id} to an entry of Pi's {@code models.json}. */
  void describeProvider(ObjectNode provider, URI baseUrl, String id) {
    // Pi's Anthropic client appends /v1 itself.
    String url =
        api == Api.ANTHROPIC_MESSAGES
            ? baseUrl.toString().replaceFirst("/v1/?$", "")
            : baseUrl.toString();
    provider.put("baseUrl", url).put("api", api.name().toLowerCase(Locale.ROOT).replace('_', '-'));
    ObjectNode model = provider.putArray("models").addObject();
    model.put("id", id).put("contextWindow", contextWindow).put("maxTokens", maxTokens);
    ArrayNode input = model.putArray("input").add("text");
    if (acceptsImages) {
      input.add("image");
    }
  }

  /** Scales the thresholds in Pi's {@code settings.json}, whose defaults exceed a small window. */
  void configureCompaction(ObjectNode settings) {
    settings
        .withObjectProperty("compaction")
        .put("reserveTokens", Math.min(maxTokens, contextWindow / 2))
        .put("keepRecentTokens", Math.min(contextWindow / 4, PI_KEEP_RECENT_TOKENS));
  }
}
