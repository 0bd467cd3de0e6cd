package dev.laneway.plugin.agent;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys of an agent that are outside its {@code runtime} object.
 *
 * @param models the primary model and its fallbacks; empty unless the runtime is the embedded one
 * @param reasoningEffort the effort of sessions that select none; null for the model's default
 * @param instructionFiles the workspace files that follow the system prompt; they need not exist
 */
public record AgentSettings(
    List<String> models,
    @Nullable String systemPrompt,
    @Nullable Path systemPromptFile,
    @Nullable ReasoningEffort reasoningEffort,
    List<Path> instructionFiles) {
  public static final AgentSettings DEFAULT = new AgentSettings(List.of(), null, null, null);

  public AgentSettings {
    models = List.copyOf(models);
    instructionFiles = List.copyOf(instructionFiles);
  }

  public AgentSettings(
      List<String> models,
      @Nullable String systemPrompt,
      @Nullable Path systemPromptFile,
      @Nullable ReasoningEffort reasoningEffort) {
    this(models, systemPrompt, systemPromptFile, reasoningEffort, List.of());
  }
}
