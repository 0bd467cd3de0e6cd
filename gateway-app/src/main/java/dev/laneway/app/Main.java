package dev.laneway.app;

import dev.laneway.app.cli.Cli;
import dev.laneway.runtime.installation.Installation;
import java.nio.file.Path;

/** The {@code laneway} command. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    var installation = new Installation(System.getenv(), Path.of("").toAbsolutePath());
    System.exit(Cli.execute(installation, arguments));
  }
}
