package dev.laneway.app.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = CompletionCommand.NAME,
    description = "Print a completion script for bash and zsh.",
    footer = "%nUse it with: source <(laneway completion)")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CompletionCommand implements Runnable {
  static final String NAME = "completion";

  @Spec CommandSpec command;

  @Override
  public void run() {
    CommandSpec root = command.root();
    command.commandLine().getOut().println(AutoComplete.bash(root.name(), root.commandLine()));
  }
}
