package dev.laneway.embedded.config;

import dev.laneway.plugin.agent.ReasoningEffort;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one embedded agent.
 *
 * @param models {@code provider/name} references: the primary model, then its fallbacks. An empty
 *     list selects the demo model
 * @param systemPrompt the text of the system prompt
 * @param systemPromptFile a file with the system prompt, reloaded when it changes
 * @param reasoningEffort the effort of sessions that select none; null for each model's default
 * @param instructionFiles the workspace files that follow the system prompt; they need not exist
 */
public record EmbeddedSettings(
    List<String> models,
    @Nullable String systemPrompt,
    @Nullable Path systemPromptFile,
    @Nullable ReasoningEffort reasoningEffort,
    List<Path> instructionFiles) {
  public EmbeddedSettings {
    if (systemPrompt != null && systemPromptFile != null) {
      throw new IllegalArgumentException("set systemPrompt or systemPromptFile, not both");
    }
  }

  public EmbeddedSettings(
      List<String> models, @Nullable String systemPrompt, @Nullable Path systemPromptFile) {
    this(models, systemPrompt, systemPromptFile, null, List.of());
  }
}
