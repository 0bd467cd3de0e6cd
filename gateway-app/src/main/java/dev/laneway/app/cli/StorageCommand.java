package dev.laneway.app.cli;

import dev.laneway.runtime.config.StorageConfig;
import dev.laneway.runtime.config.StoreFactory;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.store.StoreCopy;
import java.io.PrintWriter;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "storage",
    description = "Move the database to PostgreSQL.",
    synopsisSubcommandLabel = "COMMAND")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class StorageCommand {
  private static final int BAR_WIDTH = 40;

  private final Installation installation;
  private int lastPrintedPercent = -1;

  @Spec CommandSpec spec;

  StorageCommand(Installation installation) {
    this.installation = installation;
  }

  @Command(
      name = "copy",
      description = {
        "Copy the entire SQLite database to the empty schema that storage.url and storage.schema"
            + " name.",
        "Stop the gateway first. The SQLite file is not modified."
      })
  void copy(@Mixin CommandOutput output) {
    StorageConfig storage = new StoreFactory(installation).loadStorageConfig();
    if (storage.url() == null) {
      throw new OperatorException(
          "Set storage.url in "
              + installation.getConfigFile()
              + " to the PostgreSQL database first.");
    }
    long rows =
        StoreCopy.copyToPostgres(
            installation.getStateDirectory().getDatabaseFile(),
            storage.url().value(),
            storage.schema(),
            this::printProgress);
    spec.commandLine().getErr().println();
    output.print(
        Map.of("rows", rows),
        "Copied " + rows + " rows. The gateway uses PostgreSQL from its next start.");
  }

  private void printProgress(long copiedRows, long totalRows) {
    int percent = totalRows == 0 ? 100 : (int) (100 * copiedRows / totalRows);
    if (percent != lastPrintedPercent) {
      lastPrintedPercent = percent;
      int filled = BAR_WIDTH * percent / 100;
      PrintWriter err = spec.commandLine().getErr();
      err.printf(
          "\r[%s%s] %3d%% of %d rows",
          "#".repeat(filled), " ".repeat(BAR_WIDTH - filled), percent, totalRows);
    }
  }
}
