package dev.laneway.embedded.provider;

import dev.laneway.embedded.config.ProviderConfig.Api;
import java.util.Map;

/**
 * The defaults of a provider that needs no configuration.
 *
 * @param keyVariable the environment variable with the API key; empty for a local server
 * @param contextWindow the default context window of its models, in tokens
 */
record BuiltInProvider(String baseUrl, Api api, String keyVariable, int contextWindow) {
  static final int DEFAULT_CONTEXT_WINDOW = 128_000;

  static final Map<String, BuiltInProvider> BY_ID =
      Map.ofEntries(
          Map.entry(
              "anthropic",
              new BuiltInProvider(
                  "https://api.anthropic.com/v1",
                  Api.ANTHROPIC_MESSAGES,
                  "ANTHROPIC_API_KEY",
                  200_000)),
          Map.entry(
              "openai",
              new BuiltInProvider(
                  "https://api.openai.com/v1",
                  Api.OPENAI_RESPONSES,
                  "OPENAI_API_KEY",
                  DEFAULT_CONTEXT_WINDOW)),
          Map.entry(
              "google",
              ofHosted(
                  "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY")),
          Map.entry("mistral", ofHosted("https://api.mistral.ai/v1", "MISTRAL_API_KEY")),
          Map.entry("openrouter", ofHosted("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY")),
          Map.entry("groq", ofHosted("https://api.groq.com/openai/v1", "GROQ_API_KEY")),
          Map.entry("together", ofHosted("https://api.together.xyz/v1", "TOGETHER_API_KEY")),
          Map.entry("xai", ofHosted("https://api.x.ai/v1", "XAI_API_KEY")),
          Map.entry("deepseek", ofHosted("https://api.deepseek.com/v1", "DEEPSEEK_API_KEY")),
          Map.entry("ollama", ofLocal("http://127.0.0.1:11434/v1")),
          Map.entry("llamacpp", ofLocal("http://127.0.0.1:8080/v1")),
          Map.entry("lmstudio", ofLocal("http://127.0.0.1:1234/v1")),
          Map.entry("vllm", ofLocal("http://127.0.0.1:8000/v1")));

  private static BuiltInProvider ofHosted(String baseUrl, String keyVariable) {
    return new BuiltInProvider(
        baseUrl, Api.OPENAI_COMPLETIONS, keyVariable, DEFAULT_CONTEXT_WINDOW);
  }

  private static BuiltInProvider ofLocal(String baseUrl) {
    return new BuiltInProvider(baseUrl, Api.OPENAI_COMPLETIONS, "", 32_000);
  }
}
