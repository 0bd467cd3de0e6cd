package dev.laneway.app.setup;

import dev.laneway.config.binding.ConfigTypes;
import dev.laneway.config.binding.PropertyDescriptor;
import dev.laneway.config.source.ConfigException;
import dev.laneway.config.source.ConfigFileReader;
import dev.laneway.config.source.Environment;
import dev.laneway.embedded.provider.ProviderRegistry;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.runtime.installation.StateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Collects a model and channel tokens, validates them, and then writes the configuration. */
public final class SetupWizard {
  /**
   * The command-line options of {@code init}.
   *
   * @param settings additional values, by dotted key
   * @param offline true to skip the connectivity checks
   */
  public record InitOptions(
      @Nullable String model,
      @Nullable String baseUrl,
      List<String> channels,
      Map<String, String> settings,
      boolean offline) {}

  private static final String CUSTOM_API_KEY_VARIABLE = "MODEL_API_KEY";

  private final Installation installation;
  private final InitOptions options;
  private final Optional<Prompter> prompter;
  private final Consumer<String> out;
  private final Environment environment;

  public SetupWizard(
      Installation installation,
      InitOptions options,
      Optional<Prompter> prompter,
      Consumer<String> out) {
    this.installation = installation;
    this.options = options;
    this.prompter = prompter;
    this.out = out;
    this.environment = installation.loadEnvironment();
  }

  /**
   * Runs the wizard. If validation fails and the user does not override it, throws without writing
   * a file.
   */
  public void run() {
    installation.getStateDirectory().create();
    ConfigFileBuilder builder = collectSettings(Map.of());
    while (!validateCandidate(builder)) {
      String choice =
          prompt("Try again (t), save it anyway (s) or quit (q)? [t]", false)
              .toLowerCase(Locale.ROOT);
      if (prompter.isEmpty() || choice.startsWith("q")) {
        throw new OperatorException(
            "Nothing was written. Correct the errors above, or pass --offline to skip the"
                + " connectivity checks.");
      }
      if (choice.startsWith("s")) {
        break;
      }
      builder = collectSettings(builder.variables);
    }
    writeFiles(builder);
  }

  private ConfigFileBuilder collectSettings(Map<String, String> previousVariables) {
    var builder = new ConfigFileBuilder();
    String model = options.model();
    if (model == null) {
      prompter.ifPresent(_ ->
          out.accept(
              "Providers: "
                  + String.join(", ", ProviderRegistry.getBuiltInKeyVariables().keySet())
                  + ", or any name for a custom server. Examples: anthropic/claude-sonnet-5-5,"
                  + " openai/gpt-6.1-sol."));
      model = prompt("Model, as provider/name [none: the demo model]", false);
    }
    if (!model.isEmpty()) {
      builder.setText("agents.defaults.model", model);
      configureProvider(builder, model, previousVariables);
    }
    for (ChannelPlugin<?> plugin : selectChannels()) {
      builder.getOrCreateSection("channels." + plugin.getConfigKey());
      for (PropertyDescriptor property : ConfigTypes.of(plugin.configType()).flattenProperties()) {
        if (!property.environmentVariable().isEmpty()) {
          promptForVariable(
              builder, property.environmentVariable(), property.description(), previousVariables);
        } else if (property.isRequired() && prompter.isPresent()) {
          builder.setText(
              "channels." + plugin.getConfigKey() + "." + property.name(),
              prompt(property.description() + "\n" + property.name(), false));
        }
      }
    }
    builder.setText("messages.queue.mode", "steer");
    builder.setJson("commands.ownerAllowFrom", "[]");
    options.settings().forEach(builder::setText);
    return builder;
  }

  private void configureProvider(
      ConfigFileBuilder builder, String model, Map<String, String> previousVariables) {
    if (model.indexOf('/') < 1) {
      return; // Validation reports the missing provider.
    }
    String id = model.substring(0, model.indexOf('/'));
    String keyVariable = ProviderRegistry.getBuiltInKeyVariables().get(id.toLowerCase(Locale.ROOT));
    String baseUrl = options.baseUrl();
    if (baseUrl == null && keyVariable == null) {
      baseUrl =
          prompt("Base URL of its OpenAI-compatible API, such as http://127.0.0.1:8000/v1", false);
    }
    if (baseUrl != null && !baseUrl.isEmpty()) {
      builder.setText("models.providers." + id + ".baseUrl", baseUrl);
    }
    if (keyVariable == null) {
      if (promptForVariable(
          builder,
          CUSTOM_API_KEY_VARIABLE,
          "The server's key, if it needs one.",
          previousVariables)) {
        builder.setText("models.providers." + id + ".apiKey", "${" + CUSTOM_API_KEY_VARIABLE + "}");
      }
    } else if (!keyVariable.isEmpty()) {
      promptForVariable(builder, keyVariable, "The key for " + id + ".", previousVariables);
    }
  }

  private List<ChannelPlugin<?>> selectChannels() {
    var availablePlugins = new TreeMap<>(installation.getPlugins().getChannels());
    availablePlugins.values().removeIf(plugin -> plugin.onWithoutConfig(Map.of()));
    List<String> selectedIds = options.channels();
    if (selectedIds.isEmpty()) {
      List<String> detectedIds =
          availablePlugins.values().stream()
              .filter(plugin -> plugin.onWithoutConfig(environment.variables()))
              .map(ChannelPlugin::id)
              .toList();
      String answer =
          prompt(
              "Channels in addition to web chat (%s) [%s]"
                  .formatted(
                      String.join(", ", availablePlugins.keySet()),
                      detectedIds.isEmpty() ? "none" : String.join(", ", detectedIds)),
              false);
      selectedIds = answer.isEmpty() ? detectedIds : List.of(answer.split("[,\\s]+", -1));
    }
    var plugins = new ArrayList<ChannelPlugin<?>>();
    for (String id : selectedIds) {
      ChannelPlugin<?> plugin = availablePlugins.get(id.toLowerCase(Locale.ROOT));
      if (plugin != null) {
        plugins.add(plugin);
      } else if (!id.isEmpty() && !id.equalsIgnoreCase("none")) {
        String errorMessage =
            "There is no channel \"%s\"; choose from %s."
                .formatted(id, String.join(", ", availablePlugins.keySet()));
        if (!options.channels().isEmpty()) {
          throw new OperatorException(errorMessage);
        }
        out.accept(errorMessage);
        return selectChannels();
      }
    }
    return plugins;
  }

  /** Prompts for the variable {@code name}, and returns true if it has a value. */
  private boolean promptForVariable(
      ConfigFileBuilder builder,
      String name,
      String description,
      Map<String, String> previousVariables) {
    String currentValue = previousVariables.getOrDefault(name, environment.get(name).orElse(""));
    String answer =
        prompt(
            description + "\n" + name + (currentValue.isEmpty() ? "" : " [keep the current value]"),
            true);
    String value = (answer.isEmpty() ? currentValue : answer).strip();
    if (value.contains("'") || value.lines().count() > 1) {
      throw new OperatorException(
          name + " must not contain a single quote or a line break. Nothing was written.");
    }
    if (!value.isEmpty()) {
      builder.variables.put(name, value);
    }
    return !value.isEmpty();
  }

  private boolean validateCandidate(ConfigFileBuilder builder) {
    Path candidateFile = installation.getConfigFile().resolveSibling(".trial.json5");
    Installation candidate = installation.withVariables(builder.variables);
    StateDirectory.writePrivateFile(candidateFile, builder.render());
    List<CheckResult> checks;
    try {
      LoadedConfig loaded = new ConfigLoader(candidate).load(candidateFile, true);
      if (!loaded.warnings().isEmpty()) {
        throw new ConfigException(loaded.warnings());
      }
      checks =
          options.offline()
              ? List.of()
              : ConnectivityChecks.run(
                  candidate,
                  loaded,
                  installation.getStateDirectory().findRunningPort().isPresent(),
                  false);
    } catch (ConfigException e) {
      checks =
          e.getDiagnostics().stream()
              .map(
                  diagnostic -> new CheckResult("config", ConnectivityChecks.toFinding(diagnostic)))
              .toList();
    } finally {
      var _ = candidateFile.toFile().delete();
    }
    // Omits remediations that refer to the deleted candidate file.
    checks.forEach(
        check -> out.accept(check.render().replaceAll("\\s+Fix: .*\\.trial\\.json5.*", "")));
    return checks.stream().noneMatch(CheckResult::isError);
  }

  private void writeFiles(ConfigFileBuilder builder) {
    Path config = installation.getConfigFile();
    if (Files.exists(config)) {
      Path backup = config.resolveSibling(config.getFileName() + ".bak");
      for (int suffix = 2; Files.exists(backup); suffix++) {
        backup = config.resolveSibling(config.getFileName() + ".bak" + suffix);
      }
      try {
        Files.copy(config, backup);
      } catch (IOException e) {
        throw new OperatorException("Cannot back up the existing file to " + backup + ": " + e, e);
      }
      out.accept("Backed up the existing file to " + backup);
    }
    if (!builder.variables.isEmpty()) {
      Path file = installation.getStateDirectory().resolve(".env");
      StateDirectory.writePrivateFile(
          file, builder.mergeIntoDotEnv(Files.exists(file) ? ConfigFileReader.readText(file) : ""));
      out.accept("Wrote " + String.join(", ", builder.variables.keySet()) + " to " + file);
      Environment effectiveEnvironment = installation.loadEnvironment();
      builder.variables.forEach((name, value) -> {
        if (!effectiveEnvironment.require(name).strip().equals(value)) {
          out.accept(
              "Unset "
                  + name
                  + ": this shell, or .env in the working directory, overrides the new value.");
        }
      });
    }
    StateDirectory.writePrivateFile(config, builder.render());
    out.accept("Wrote " + config + "\n\nStart it with: laneway gateway");
  }

  private String prompt(String question, boolean secret) {
    return prompter.map(terminal -> terminal.prompt(question, secret)).orElse("");
  }
}
