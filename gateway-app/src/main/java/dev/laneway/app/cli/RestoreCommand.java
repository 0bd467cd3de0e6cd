package dev.laneway.app.cli;

import dev.laneway.config.source.ConfigFileReader;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.runtime.installation.StateDirectory;
import dev.laneway.store.SqliteBackup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    description =
        "Replace the database with a backup, keeping the previous file. Stop the gateway"
            + " first.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RestoreCommand implements Runnable {
  private final Installation installation;

  @Parameters(paramLabel = "FILE", description = "A file written by `laneway backup`.")
  String backup;

  @Mixin CommandOutput output;

  RestoreCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public void run() {
    StateDirectory state = installation.getStateDirectory();
    if (state.findRunningPort().isPresent()) {
      throw new OperatorException(
          "A gateway is running on " + state.root() + ". Stop it first; nothing was changed.");
    }
    Path previous =
        state.resolve(
            StateDirectory.RESTORE_BACKUP_PREFIX + BackupCommand.formatCurrentTimestamp() + ".db");
    SqliteBackup.restore(
        ConfigFileReader.resolvePath(Path.of(""), backup),
        BackupCommand.requireSqliteFile(installation),
        previous);
    boolean hasPrevious = Files.exists(previous);
    output.print(
        Map.of(
            "database",
            state.getDatabaseFile().toString(),
            "previous",
            hasPrevious ? previous.toString() : ""),
        "Restored "
            + state.getDatabaseFile()
            + "."
            + (hasPrevious ? " The previous database is now " + previous + "." : ""));
  }
}
