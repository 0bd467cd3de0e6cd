package dev.laneway.app.cli;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.config.binding.EffectiveValue;
import dev.laneway.config.binding.JsonSchema;
import dev.laneway.config.source.ConfigDiagnostic;
import dev.laneway.config.source.SourceLocation;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.agent.AgentFactory;
import dev.laneway.runtime.config.ConfigFinding;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.ConfigReport;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.installation.Installation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "config",
    description = "Check the configuration, show it, or print its JSON Schema.",
    synopsisSubcommandLabel = "COMMAND")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ConfigCommand {
  private static final String FILE_DESCRIPTION =
      "The file to read (default: the installation's configuration).";

  private final Installation installation;

  @Spec CommandSpec command;

  ConfigCommand(Installation installation) {
    this.installation = installation;
  }

  /** The JSON output. {@code warnings} includes {@code lostFeatures} and {@code irrelevantKeys}. */
  record ValidationResult(
      boolean valid,
      List<ConfigDiagnostic> errors,
      List<ConfigDiagnostic> warnings,
      List<ConfigDiagnostic> lostFeatures,
      List<ConfigDiagnostic> irrelevantKeys,
      List<String> differences) {}

  @Command(
      description = "Report every error, lost OpenClaw feature, ignored key and differing default.")
  int check(
      @Parameters(arity = "0..1", paramLabel = "FILE", description = FILE_DESCRIPTION)
          @Nullable Path file,
      @Mixin CommandOutput output) {
    Path checkedFile = requireNonNullElse(file, installation.getConfigFile());
    // Creating the agents detects unknown providers and missing API keys, without network access.
    ConfigReport report =
        new ConfigLoader(installation)
            .check(
                checkedFile.toAbsolutePath().normalize(),
                file != null || installation.hasExplicitConfigPath(),
                loaded ->
                    new AgentFactory(installation, Time.system()).createAgents(loaded).close());
    var result =
        new ValidationResult(
            report.errors().isEmpty(),
            report.errors(),
            report.findings().stream().map(ConfigFinding::toWarning).toList(),
            report.listDiagnostics(ConfigFinding.Kind.LOST_FEATURE),
            report.listDiagnostics(ConfigFinding.Kind.IRRELEVANT_KEY),
            report.differences());
    if (output.isJson()) {
      output.printJson(result);
    } else {
      printSection(output, "error: ", result.errors());
      printSection(output, "lost feature: ", result.lostFeatures());
      printSection(output, "warning: ", report.listDiagnostics(ConfigFinding.Kind.UNKNOWN_KEY));
      printSection(output, "irrelevant key: ", result.irrelevantKeys());
      printSection(output, "note: ", result.differences());
      output.printLine(formatSummary(result, checkedFile));
    }
    return result.valid() ? 0 : Cli.EXIT_INVALID_CONFIG;
  }

  private static void printSection(CommandOutput output, String prefix, List<?> items) {
    items.forEach(item -> output.printLine(prefix + item));
    if (!items.isEmpty()) {
      output.printLine("");
    }
  }

  @Command(description = "Print each effective value and its source. Secrets are masked.")
  void show(
      @Parameters(arity = "0..1", paramLabel = "FILE", description = FILE_DESCRIPTION)
          @Nullable Path file,
      @Option(names = "--changed", description = "Omit default values.") boolean changedOnly,
      @Mixin CommandOutput output) {
    List<EffectiveValue> values =
        loadConfig(file).effectiveValues().stream()
            .filter(value -> !changedOnly || !value.origin().equals(SourceLocation.DEFAULT))
            .toList();
    if (output.isJson()) {
      output.printJson(values);
      return;
    }
    for (EffectiveValue value : values) {
      String setting = value.key() + " = " + value.value().replace("\n", "\\n");
      output.printLine("%-64s  # %s".formatted(setting, value.origin()));
    }
  }

  @Command(description = "Print a JSON Schema for editors, with the installed plugins' keys.")
  void schema() {
    Object schema = JsonSchema.of(new ConfigLoader(installation).describeConfig());
    command.commandLine().getOut().println(CommandOutput.toJson(schema));
  }

  private LoadedConfig loadConfig(@Nullable Path file) {
    ConfigLoader loader = new ConfigLoader(installation);
    return file == null ? loader.load() : loader.load(file.toAbsolutePath().normalize(), true);
  }

  private static String formatSummary(ValidationResult result, Path file) {
    if (!result.valid()) {
      return file + " is invalid.";
    }
    return Files.exists(file) ? file + " is valid." : file + " does not exist; the defaults apply.";
  }
}
