package dev.laneway.embedded.config;

import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The configuration of one model server. For a built-in provider, each key overrides a default. */
public record ProviderConfig(
    @Setting("The base URL of the API, which typically ends in /v1.") @Nullable URI baseUrl,
    @Setting("The API key; a built-in provider also reads its environment variable.")
        @Nullable Secret apiKey,
    @Setting("The wire format; openai-completions unless the provider is built in.")
        @Nullable Api api,
    @Setting("Extra request headers.") Map<String, Secret> headers,
    @Setting(
            value =
                "The read timeout in seconds. If absent, a hosted built-in provider has 120 s for"
                    + " its response headers, and otherwise only the watchdog ends an idle call.",
            min = 1,
            max = 1_000_000)
        @Nullable Integer timeoutSeconds,
    @Setting("Capabilities and limits of its models. Unlisted models can be used too.")
        List<ModelConfig> models) {

  public ProviderConfig {
    if (baseUrl != null) {
      HttpUrlValidator.validateUrl("baseUrl", baseUrl);
    }
  }

  /** A wire format. */
  public enum Api {
    OPENAI_COMPLETIONS,
    OPENAI_RESPONSES,
    ANTHROPIC_MESSAGES
  }
}
