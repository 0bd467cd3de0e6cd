package dev.laneway.embedded.config;

import dev.laneway.plugin.agent.ModelCost;
import dev.laneway.plugin.config.Setting;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The capabilities and limits of one model. */
public record ModelConfig(
    @Setting("The model's name on its server.") String id,
    @Setting("A display name.") @Nullable String name,
    @Setting(
            "Input modalities. If absent, images are sent until the server rejects them, and PDFs"
                + " are sent as files only to hosted anthropic and openai.")
        List<Input> input,
    @Setting(
            value =
                "The context window in tokens; older turns are compacted to fit. Discovered if"
                    + " absent.",
            min = 1000)
        @Nullable Integer contextWindow,
    @Setting(value = "The maximum number of output tokens per reply, including reasoning.", min = 1)
        @Nullable Integer maxTokens,
    @Setting(
            "Fields merged into each request body. `cacheRetention` (none, short or long)"
                + " configures prompt caching instead.")
        Map<String, Object> params,
    @Setting("Prices in US dollars per million tokens, for `laneway usage`.") ModelCost cost) {
  public static final String CACHE_RETENTION_PARAM = "cacheRetention";

  private static final Set<String> RESERVED_PARAMS =
      Set.of("model", "messages", "input", "system", "instructions", "tools", "stream");

  public ModelConfig {
    parseCacheRetention(params);
    for (String param : params.keySet()) {
      if (RESERVED_PARAMS.contains(param)) {
        throw new IllegalArgumentException(
            "params." + param + " cannot be set, because the gateway generates that field");
      }
    }
  }

  public ModelConfig(
      String id,
      @Nullable String name,
      List<Input> input,
      @Nullable Integer contextWindow,
      @Nullable Integer maxTokens) {
    this(id, name, input, contextWindow, maxTokens, Map.of());
  }

  public ModelConfig(
      String id,
      @Nullable String name,
      List<Input> input,
      @Nullable Integer contextWindow,
      @Nullable Integer maxTokens,
      Map<String, Object> params) {
    this(id, name, input, contextWindow, maxTokens, params, ModelCost.UNKNOWN);
  }

  public CacheRetention getCacheRetention() {
    return parseCacheRetention(params);
  }

  private static CacheRetention parseCacheRetention(Map<String, Object> params) {
    Object value = params.getOrDefault(CACHE_RETENTION_PARAM, "short");
    return Stream.of(CacheRetention.values())
        .filter(retention -> retention.name().equalsIgnoreCase(value.toString()))
        .findFirst()
        .orElseThrow(() ->
            new IllegalArgumentException(
                "params.cacheRetention must be none, short or long, not \"" + value + "\""));
  }

  /** How long the provider caches a prompt. */
  public enum CacheRetention {
    NONE,
    SHORT,
    LONG
  }

  /** An input modality. */
  public enum Input {
    TEXT,
    IMAGE,
    PDF
  }
}
