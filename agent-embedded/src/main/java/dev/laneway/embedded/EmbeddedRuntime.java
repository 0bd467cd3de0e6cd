package dev.laneway.embedded;

import dev.laneway.embedded.config.EmbeddedSettings;
import dev.laneway.embedded.loop.AgentLoop;
import dev.laneway.embedded.loop.AttachmentMemoryLimiter;
import dev.laneway.embedded.model.DemoModel;
import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.embedded.provider.ProviderRegistry;
import dev.laneway.embedded.provider.RemoteModel;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.ReasoningEffort;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The runtime of one embedded agent: its models and system prompt. */
final class EmbeddedRuntime implements AgentRuntime {
  private final ProviderRegistry providers;
  private final AttachmentMemoryLimiter attachmentMemory;

  private final LanguageModel demoModel;
  private final List<LanguageModel> fallbackChain;
  private final List<String> selectableModels;
  private final SystemPrompt systemPrompt;
  private final @Nullable ReasoningEffort defaultEffort;

  EmbeddedRuntime(
      EmbeddedSettings settings,
      ProviderRegistry providers,
      AttachmentMemoryLimiter attachmentMemory,
      Time time) {
    this.providers = providers;
    this.attachmentMemory = attachmentMemory;

    var demoModel = new DemoModel(time);
    this.demoModel = demoModel;
    this.fallbackChain =
        settings.models().isEmpty()
            ? List.of(demoModel)
            : resolveAllModels(settings.models(), demoModel, providers);
    this.selectableModels =
        Stream.concat(
                fallbackChain.stream().map(model -> model.getProfile().name()),
                providers.listConfiguredModels().stream())
            .distinct()
            .toList();
    this.systemPrompt = new SystemPrompt(settings);
    this.defaultEffort = settings.reasoningEffort();
  }

  @Override
  public boolean supportsSteering() {
    return true;
  }

  @Override
  public void run(AgentRun run) throws AgentException, InterruptedException {
    Optional<String> selectedModel = run.getModel();
    var loop =
        new AgentLoop(
            run,
            selectedModel.isEmpty() ? fallbackChain : buildChainStartingWith(selectedModel.get()),
            systemPrompt.getText(run.chatInstructions()),
            run.getReasoningEffort().orElse(defaultEffort),
            attachmentMemory);
    switch (run.getType()) {
      case REPLY -> loop.generateAnswer();
      case COMPACT -> loop.compactHistory();
    }
  }

  private List<LanguageModel> buildChainStartingWith(String selectedModel) throws AgentException {
    try {
      // The demo model must not be a fallback for a real model.
      return Stream.concat(
              Stream.of(resolveModel(selectedModel, demoModel, providers)),
              fallbackChain.stream().filter(RemoteModel.class::isInstance))
          .distinct()
          .toList();
    } catch (IllegalArgumentException e) {
      throw new AgentException(
          "the chosen model cannot be used; `/model` picks another",
          String.valueOf(e.getMessage()),
          e);
    }
  }

  /**
   * Resolves {@code references}, or throws an {@link IllegalArgumentException} that names every
   * invalid one.
   */
  private static List<LanguageModel> resolveAllModels(
      List<String> references, LanguageModel demoModel, ProviderRegistry providers) {
    var models = new LinkedHashSet<LanguageModel>();
    var errors = new LinkedHashSet<String>();
    for (String reference : references) {
      try {
        models.add(resolveModel(reference, demoModel, providers));
      } catch (IllegalArgumentException e) {
        errors.add(String.valueOf(e.getMessage()));
      }
    }
    if (!errors.isEmpty()) {
      throw new IllegalArgumentException(String.join(". Also, ", errors));
    }
    return List.copyOf(models);
  }

  private static LanguageModel resolveModel(
      String reference, LanguageModel demoModel, ProviderRegistry providers) {
    return reference.equals(DemoModel.NAME) ? demoModel : providers.getModel(reference);
  }

  @Override
  public List<String> getModels() {
    return selectableModels;
  }

  @Override
  public boolean resumesToolCalls() {
    return true;
  }

  @Override
  public boolean supportsCompaction() {
    return true;
  }

  @Override
  public List<Finding> diagnose() {
    return fallbackChain.stream()
        .map(model ->
            model instanceof RemoteModel remote
                ? remote.runDiagnostics()
                : Finding.warning(
                    "No model is configured; the scripted demo model is in use",
                    "Set agents.defaults.model, or pass --model provider/name."))
        .toList();
  }

  @Override
  public boolean supportsReasoningEffort() {
    return true;
  }

  @Override
  public List<Finding> diagnoseToolCalls() {
    return fallbackChain.stream()
        .filter(RemoteModel.class::isInstance)
        .map(model -> ToolCallCheck.checkModel(model, defaultEffort))
        .toList();
  }
}
