package dev.laneway.app.cli;

import dev.laneway.app.setup.Prompter;
import dev.laneway.app.setup.SetupWizard;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "init",
    description = "Prompt for a model and tokens, verify them, and write a configuration.",
    footer = {
      "",
      "Without a terminal it does not prompt. Tokens come from environment variables",
      "(MODEL_API_KEY for a custom server), and a token enables its channel."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class InitCommand implements Runnable {
  private final Installation installation;

  @Spec CommandSpec command;

  @Option(names = "--model", paramLabel = "PROVIDER/NAME", description = "The model.")
  @Nullable String model;

  @Option(
      names = "--base-url",
      paramLabel = "URL",
      description = "The base URL of the model's API.")
  @Nullable String baseUrl;

  @Option(names = "--channel", paramLabel = "ID", split = ",", description = "A channel to set up.")
  List<String> channels = new ArrayList<>();

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Any other setting.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Option(names = "--offline", description = "Skip the connectivity checks.")
  boolean offline;

  @Option(names = "--no-input", description = "Do not prompt, even in a terminal.")
  boolean noInput;

  @Option(names = "--force", description = "Replace an existing file, and keep a backup.")
  boolean force;

  InitCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public void run() {
    if (Files.exists(installation.getConfigFile()) && !force) {
      throw new OperatorException(
          installation.getConfigFile() + " exists. Edit it, or pass --force to replace it.");
    }
    var options = new SetupWizard.InitOptions(model, baseUrl, channels, settings, offline);
    Optional<Prompter> prompter = noInput ? Optional.empty() : Prompter.fromSystemConsole();
    new SetupWizard(installation, options, prompter, command.commandLine().getOut()::println).run();
  }
}
