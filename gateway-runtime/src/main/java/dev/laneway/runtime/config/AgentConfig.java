package dev.laneway.runtime.config;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.background.config.ToolAccess;
import dev.laneway.plugin.agent.AgentSettings;
import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.config.Setting;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One agent's settings. An entry of {@code agents.list} inherits absent keys from {@code
 * agents.defaults}.
 */
public record AgentConfig(
    @Setting("The model; the built-in demo model if absent.") @Nullable ModelChoice model,
    @Setting("The reasoning effort until /think selects another; the model's default if absent.")
        @Nullable ReasoningEffort thinkingDefault,
    @Setting("The system prompt.") @Nullable String systemPrompt,
    @Setting("A file with the system prompt, reloaded when it changes.")
        @Nullable Path systemPromptFile,
    @Setting(
            "The directory of the agent's workspaceFiles, and from which it can send files. If"
                + " absent, no file is read, and files are sent from `workspace/<agent>` in the"
                + " state directory.")
        @Nullable Path workspace,
    @Setting(
            "The files of the workspace that follow the system prompt, if they exist; AGENTS.md,"
                + " SOUL.md and IDENTITY.md if absent.")
        @Nullable List<String> workspaceFiles,
    @Setting(
            value = "The senders whose runs can send files from the workspace; off if absent.",
            guard = true)
        @Nullable ToolAccess sendFiles,
    @Setting("The timeout of a run; none if absent or 0.") @Nullable Duration timeoutSeconds,
    @Setting(
            "How long a message waits for an unavailable model provider before it fails, in gateway"
                + " uptime; 1h if absent.")
        @Nullable Duration retryWindow,
    @Setting("The runtime to use instead of the embedded one.")
        @Nullable RuntimeConfig<?> runtime) {

  static final List<String> DEFAULT_WORKSPACE_FILES =
      List.of("AGENTS.md", "SOUL.md", "IDENTITY.md");

  /** A primary model and its fallbacks. */
  public record ModelChoice(
      @Setting(value = "The model, as provider/name.", shorthand = true) String primary,
      @Setting("The fallback models, in order.") List<String> fallbacks) {}

  public AgentConfig {
    if (systemPrompt != null && systemPromptFile != null) {
      throw new IllegalArgumentException("set systemPrompt or systemPromptFile, not both");
    }
    if (model != null && !isEmbedded(runtime)) {
      throw new IllegalArgumentException(
          "set model or runtime, not both; an external agent's model is runtime.model");
    }
  }

  /** Returns the primary model and then its fallbacks. */
  public List<String> listModels() {
    return model == null
        ? List.of()
        : Stream.concat(Stream.of(model.primary()), model.fallbacks().stream())
            .map(String::strip)
            .toList();
  }

  AgentConfig withDefaults(AgentConfig defaults) {
    AgentConfig promptSource = systemPrompt == null && systemPromptFile == null ? defaults : this;
    // model and runtime are mutually exclusive, so an agent that sets either inherits neither.
    AgentConfig modelSource = model == null && isEmbedded(runtime) ? defaults : this;
    return new AgentConfig(
        modelSource.model,
        thinkingDefault != null ? thinkingDefault : defaults.thinkingDefault,
        promptSource.systemPrompt,
        promptSource.systemPromptFile,
        workspace != null ? workspace : defaults.workspace,
        workspaceFiles != null ? workspaceFiles : defaults.workspaceFiles,
        sendFiles != null ? sendFiles : defaults.sendFiles,
        timeoutSeconds != null ? timeoutSeconds : defaults.timeoutSeconds,
        retryWindow != null ? retryWindow : defaults.retryWindow,
        runtime != null ? runtime : modelSource.runtime);
  }

  /** Returns the settings that the runtime receives beside its own configuration record. */
  public AgentSettings toAgentSettings() {
    return new AgentSettings(
        listModels(), systemPrompt, systemPromptFile, thinkingDefault, listInstructionFiles());
  }

  /** Returns the paths of the workspace files, which need not exist. */
  private List<Path> listInstructionFiles() {
    return workspace == null
        ? List.of()
        : requireNonNullElse(workspaceFiles, DEFAULT_WORKSPACE_FILES).stream()
            .distinct()
            .map(workspace::resolve)
            .toList();
  }

  private static boolean isEmbedded(@Nullable RuntimeConfig<?> runtime) {
    return runtime == null || runtime.getType().equals(RuntimeConfig.DEFAULT_TYPE);
  }
}
