package dev.laneway.embedded.provider;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * A change to requests that some servers require, with the pattern of the error that reports the
 * requirement.
 */
enum Workaround {
  /** Ollama, vLLM and OpenRouter, for a model without tool support. */
  OMIT_TOOLS("not support tools|enable-auto-tool-choice|support tool use"),
  /** DeepSeek and Kimi require the field in every assistant message. */
  REASONING_PLACEHOLDER(
      "reasoning_content.{0,40}(passed back|missing)|Missing .?reasoning_content"),
  /** Gemini requires a signature even in tool calls that it did not generate. */
  SIGNATURE_PLACEHOLDER("missing a .?thought_signature"),
  /**
   * OpenAI's reasoning models reject {@code max_tokens}, which is the only field that many other
   * servers support.
   */
  MAX_COMPLETION_TOKENS("max_tokens.{0,80}max_completion_tokens"),
  /** Older models, for the default {@code max_tokens}. */
  LOW_OUTPUT_LIMIT("max_tokens.{0,80}(maximum allowed|valid range|less than or equal)"),
  /** Mistral requires tool call ids of 9 characters. */
  SHORT_CALL_IDS("Tool call id was .{1,80} length of 9"),
  /** Mistral rejects a user message directly after a tool result. */
  ASSISTANT_AFTER_TOOL_RESULT("role 'user' after role 'tool'"),
  OMIT_STREAM_OPTIONS("stream_options"),
  OMIT_ENCRYPTED_REASONING("Encrypted content is not supported|reasoning\\.encrypted_content"),
  OMIT_CACHE_RETENTION("prompt_cache_retention|cache_control\\S{0,20}ttl"),
  OMIT_CACHE_FIELDS("prompt_cache_key|cache_control");

  private final Pattern errorPattern;

  Workaround(String errorRegex) {
    this.errorPattern = Pattern.compile(errorRegex);
  }

  boolean matchesError(String errorBody) {
    return errorPattern.matcher(errorBody).find();
  }

  /** Returns the workarounds that {@code provider} is known to require. */
  static Set<Workaround> listKnown(ModelProvider provider) {
    return switch (provider.id()) {
      case "google" -> Set.of(SIGNATURE_PLACEHOLDER);
      case "deepseek" -> Set.of(REASONING_PLACEHOLDER);
      case "mistral" -> Set.of(SHORT_CALL_IDS, ASSISTANT_AFTER_TOOL_RESULT, OMIT_STREAM_OPTIONS);
      default -> provider.isOpenAi() ? Set.of(MAX_COMPLETION_TOKENS) : Set.of();
    };
  }
}
