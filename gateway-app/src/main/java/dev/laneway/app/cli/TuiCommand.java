package dev.laneway.app.cli;

import dev.laneway.app.tui.Tui;
import dev.laneway.runtime.installation.Installation;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "tui", description = "Chat with the agent in this terminal.")
final class TuiCommand implements Callable<Integer> {
  private final Installation installation;

  @Option(
      names = {"-s", "--session"},
      paramLabel = "KEY",
      description = "The session to open (default: main).")
  String session = "main";

  TuiCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public Integer call() throws IOException {
    new Tui(installation, session).run();
    return 0;
  }
}
