package dev.laneway.embedded.provider;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.model.ModelJson;
import dev.laneway.embedded.model.ModelMessage;
import dev.laneway.embedded.model.ModelTexts;
import dev.laneway.plugin.agent.ReasoningEffort;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The content of one request, after the server's constraints are applied.
 *
 * @param messages the {@code providerData} of each is the codec's own JSON, or empty
 * @param cacheKey empty if the request must not be cached
 */
record ApiRequest(
    ModelEndpoint endpoint,
    ServerConstraints constraints,
    String system,
    List<ModelMessage> messages,
    List<ToolDefinitions.Definition> tools,
    String cacheKey,
    @Nullable ReasoningEffort effort,
    int maxOutputTokens) {
  boolean requires(Workaround workaround) {
    return constraints.requires(workaround);
  }

  /** Returns a body with the model, the stream flag and the cache fields. */
  ObjectNode createBody() {
    ObjectNode body =
        ModelJson.MAPPER.createObjectNode().put("model", endpoint.model().id()).put("stream", true);
    if (endpoint.followsAnthropicRules()) {
      addCacheControl(body);
    } else if (!cacheKey.isEmpty()) {
      body.put("prompt_cache_key", ModelTexts.hashText(cacheKey));
      if (hasLongRetention()) {
        body.put("prompt_cache_retention", "24h");
      }
    }
    return body;
  }

  /** Adds Anthropic's cache breakpoint to {@code target}, if caching is enabled. */
  void addCacheControl(ObjectNode target) {
    if (!cacheKey.isEmpty()) {
      ObjectNode cacheControl = target.putObject("cache_control").put("type", "ephemeral");
      if (hasLongRetention()) {
        cacheControl.put("ttl", "1h");
      }
    }
  }

  private boolean hasLongRetention() {
    return endpoint.model().getCacheRetention() == ModelConfig.CacheRetention.LONG
        && !requires(Workaround.OMIT_CACHE_RETENTION);
  }
}
