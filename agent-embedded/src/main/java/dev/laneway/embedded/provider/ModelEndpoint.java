package dev.laneway.embedded.provider;

import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;

/** One model of one provider. */
record ModelEndpoint(ModelProvider provider, ModelConfig model) {
  String getReference() {
    return provider.id() + "/" + model.id();
  }

  /** Returns true if Anthropic's rules for caching and tool schemas apply. */
  boolean followsAnthropicRules() {
    return provider.api() == Api.ANTHROPIC_MESSAGES
        || (provider.isOpenRouter() && model.id().contains("anthropic/"));
  }

  boolean usesPromptCache() {
    return model.getCacheRetention() != ModelConfig.CacheRetention.NONE
        && (followsAnthropicRules()
            || provider.isOpenAi()
            || provider.api() == Api.OPENAI_RESPONSES);
  }
}
