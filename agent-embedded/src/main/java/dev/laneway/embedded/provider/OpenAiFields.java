package dev.laneway.embedded.provider;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.text.EnumNames;
import java.util.Base64;
import java.util.Optional;

/** The field formats that OpenAI's two APIs share. */
final class OpenAiFields {
  private OpenAiFields() {}

  static String formatDataUrl(FileData image) {
    return "data:"
        + image.mediaType()
        + ";base64,"
        + Base64.getEncoder().encodeToString(image.bytes());
  }

  static String formatEffort(ReasoningEffort effort) {
    return effort == ReasoningEffort.OFF ? "none" : EnumNames.format(effort);
  }

  /**
   * Accepts the names of both APIs. xAI and Gemini include reasoning only in {@code total_tokens}.
   */
  static Optional<TokenUsage> parseUsage(JsonNode usage) {
    if (!usage.isObject()) {
      return Optional.empty();
    }
    String input = usage.has("prompt_tokens") ? "prompt_tokens" : "input_tokens";
    String output = usage.has("completion_tokens") ? "completion_tokens" : "output_tokens";
    long inputTokens = usage.path(input).asLong();
    long outputTokens = usage.path(output).asLong();
    long unlistedTokens =
        Math.max(0, usage.path("total_tokens").asLong() - inputTokens - outputTokens);
    JsonNode inputDetails = usage.path(input + "_details");
    return Optional.of(
        new TokenUsage(
            inputTokens,
            outputTokens + unlistedTokens,
            inputDetails
                .path("cached_tokens")
                .asLong(usage.path("prompt_cache_hit_tokens").asLong()),
            inputDetails.path("cache_write_tokens").asLong(),
            usage.path(output + "_details").path("reasoning_tokens").asLong(unlistedTokens)));
  }

  /** Writes the fields of a PDF input. The message's text has the sender's name for the file. */
  static void putFile(ObjectNode part, FileData pdf) {
    part.put("filename", "attachment.pdf").put("file_data", formatDataUrl(pdf));
  }
}
