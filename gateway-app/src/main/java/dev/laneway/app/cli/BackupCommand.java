package dev.laneway.app.cli;

import dev.laneway.config.source.ConfigFileReader;
import dev.laneway.runtime.config.StoreFactory;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.store.SqliteBackup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "backup",
    description = {
      "Copy the database to a new file, and verify the copy. The gateway may be running.",
      "The configuration and the token are not included."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class BackupCommand implements Runnable {
  private final Installation installation;

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      defaultValue = ".",
      description =
          "The output file, or a directory for laneway-<time>.db (default: the current directory).")
  String target;

  @Mixin CommandOutput output;

  BackupCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public void run() {
    Path targetPath = ConfigFileReader.resolvePath(Path.of(""), target);
    Path file =
        Files.isDirectory(targetPath) || target.endsWith("/")
            ? targetPath.resolve("laneway-" + formatCurrentTimestamp() + ".db")
            : targetPath;
    SqliteBackup.save(requireSqliteFile(installation), file);
    long bytes = file.toFile().length();
    output.print(
        Map.of("file", file.toString(), "bytes", bytes),
        String.format(Locale.ROOT, "Wrote %s (%,d bytes).", file, bytes));
  }

  /**
   * Returns the path of the SQLite database.
   *
   * @throws OperatorException if {@code storage.url} is set
   */
  static Path requireSqliteFile(Installation installation) {
    if (new StoreFactory(installation).loadStorageConfig().url() != null) {
      throw new OperatorException(
          "This gateway's data is in PostgreSQL (storage.url): use pg_dump and pg_restore.");
    }
    return installation.getStateDirectory().getDatabaseFile();
  }

  static String formatCurrentTimestamp() {
    return TerminalReport.formatTimestamp(System.currentTimeMillis())
        .replace(" ", "-")
        .replace(":", "");
  }
}
