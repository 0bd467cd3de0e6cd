package dev.laneway.pipeline.command;

import static java.util.stream.Collectors.joining;

import dev.laneway.pipeline.api.ChatCommand.Invocation;
import dev.laneway.pipeline.api.ChatCommand.Reply;
import dev.laneway.pipeline.api.ChatCommand.Result;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.plugin.text.Excerpts;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The actions of {@code /model} and {@code /think}, which choose how a session's agent answers. */
record ModelCommands(Supplier<PipelineSettings> settings, Pickers pickers) {
  Result handleModel(Invocation invocation) {
    List<String> models = listModels(invocation);
    if (models.isEmpty()) {
      return new Reply("This agent's model is set in the gateway's configuration.");
    }
    String choices = models.stream().map("- `%s`"::formatted).collect(joining("\n"));
    String requested = invocation.arguments();
    if (requested.isEmpty()) {
      String currentModel = getCurrentModel(invocation);
      String text =
          "This session uses `%s`. To change it, send `/model` with one of:\n\n%s"
              .formatted(currentModel, choices);
      return models.size() == 1
          ? new Reply(text)
          : pickers.createReply(invocation, "model", text, models, currentModel);
    }
    if (!invocation.mayConfigure()) {
      return invocation.createOwnersOnlyReply("In a group chat, choosing the model");
    }
    boolean reset = isResetArgument(requested);
    List<String> matches =
        models.stream()
            .filter(model ->
                model.equalsIgnoreCase(requested)
                    || model.substring(model.indexOf('/') + 1).equalsIgnoreCase(requested))
            .toList();
    if (!reset && matches.size() != 1) {
      return new Reply(
          "%s is not one model that this agent has. Choose from:\n\n%s"
              .formatted(Excerpts.toCodeSpan(requested), choices));
    }
    invocation.session().updateRow(row -> row.withModel(reset ? "" : matches.getFirst()));
    pickers.closePicker(invocation, "model");
    return new Reply("From its next run, this session uses `" + getCurrentModel(invocation) + "`.");
  }

  Result handleThink(Invocation invocation) {
    if (findRuntime(invocation).filter(AgentRuntime::supportsReasoningEffort).isEmpty()) {
      return new Reply("This agent's reasoning effort is set in the gateway's configuration.");
    }
    String choices =
        Stream.of(ReasoningEffort.values())
            .map(effort -> "`" + EnumNames.format(effort) + "`, ")
            .collect(joining("", "", "or `default`"));
    String requested = invocation.arguments();
    if (requested.isEmpty()) {
      return new Reply(
          "This session's reasoning effort is `%s`. To change it, send `/think` with %s."
              .formatted(formatReasoningEffort(invocation), choices));
    }
    if (!invocation.mayConfigure()) {
      return invocation.createOwnersOnlyReply("In a group chat, choosing the reasoning effort");
    }
    Optional<ReasoningEffort> effort =
        Stream.of(ReasoningEffort.values())
            .filter(candidate -> candidate.name().equalsIgnoreCase(requested))
            .findFirst();
    if (effort.isEmpty() && !isResetArgument(requested)) {
      return new Reply(
          "%s is not a reasoning effort. Choose %s."
              .formatted(Excerpts.toCodeSpan(requested), choices));
    }
    invocation.session().updateRow(row -> row.withReasoningEffort(effort.orElse(null)));
    return new Reply(
        "From its next run, this session's reasoning effort is `"
            + formatReasoningEffort(invocation)
            + "`.");
  }

  String getCurrentModel(Invocation invocation) {
    List<String> models = listModels(invocation);
    String selected = invocation.session().row().model();
    return models.contains(selected)
        ? selected
        : models.isEmpty() ? "the agent's own" : models.getFirst();
  }

  private List<String> listModels(Invocation invocation) {
    return findRuntime(invocation).map(AgentRuntime::getModels).orElse(List.of());
  }

  private static String formatReasoningEffort(Invocation invocation) {
    ReasoningEffort effort = invocation.session().row().reasoningEffort();
    return effort == null ? "default" : EnumNames.format(effort);
  }

  private static boolean isResetArgument(String argument) {
    return argument.equalsIgnoreCase("default") || argument.equalsIgnoreCase("reset");
  }

  Optional<AgentRuntime> findRuntime(Invocation invocation) {
    return settings.get().findAgent(invocation.session().key()).map(AgentDefinition::runtime);
  }
}
