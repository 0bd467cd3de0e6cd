package dev.laneway.app.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.laneway.app.client.AdminClient;
import dev.laneway.runtime.config.StorageConfig;
import dev.laneway.runtime.config.StoreFactory;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.runtime.installation.StateDirectory;
import dev.laneway.runtime.privacy.SenderEraser;
import dev.laneway.runtime.privacy.SenderExporter;
import dev.laneway.runtime.privacy.SenderStateEntry;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.SenderMention;
import java.nio.file.Files;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "users", description = "Export or erase everything that one sender left.")
final class UsersCommand {
  private static final String SENDER_DESCRIPTION = "The sender's id, such as telegram:123.";

  /** An erasure rewrites the whole database. */
  private static final Duration ERASE_TIMEOUT = Duration.ofHours(1);

  private record ExportedEntry(String sessionKey, @JsonUnwrapped ExportedHistoryEntry entry) {}

  private final Installation installation;

  UsersCommand(Installation installation) {
    this.installation = installation;
  }

  @Command(
      description =
          "Print the sender's messages, files, usage, jobs and pairing as one JSON object.")
  void export(
      @Parameters(paramLabel = "SENDER", description = SENDER_DESCRIPTION) String senderId,
      @Mixin CommandOutput output) {
    SenderMention sender = parseSender(senderId, output);
    if (!ReadOnlyStore.read(installation, tables -> printExport(tables, sender, output))
        .orElse(false)) {
      throw createNotFoundError(sender);
    }
    output.checkWriteErrors();
  }

  /**
   * Prints one array element per line, so that only one file is in memory. Returns false if there
   * is no data.
   */
  private boolean printExport(Tables tables, SenderMention sender, CommandOutput output) {
    SenderExporter exporter = SenderExporter.collectData(tables, sender);
    Map<String, List<Map<String, @Nullable Object>>> rowsByTable =
        tables.senderData(sender.getSenderId()).exportRows();
    if (rowsByTable.values().stream().allMatch(List::isEmpty)
        && exporter.getEntries().isEmpty()
        && exporter.getQuotes().isEmpty()
        && SenderStateEntry.findAll(tables, installation, sender).isEmpty()) {
      return false;
    }
    output.printLine("{");
    rowsByTable.remove("files");
    rowsByTable.forEach((table, rows) ->
        printArray(output, toFieldName(table), rows.stream().map(UsersCommand::renameColumns)));
    printArray(
        output,
        "history",
        exporter.getEntries().stream()
            .map(entry ->
                new ExportedEntry(entry.sessionKey(), ExportedHistoryEntry.of(entry.item()))));
    printArray(output, "quotes", exporter.getQuotes().stream());
    printArray(output, "files", exporter.streamFiles());
    output.printLine("\"sender\": " + CommandOutput.toJson(sender.getSenderId()) + "\n}");
    return true;
  }

  private static void printArray(CommandOutput output, String name, Stream<?> elements) {
    output.printLine("\"" + name + "\": [");
    var isFirst = new AtomicBoolean(true);
    elements.forEachOrdered(
        element -> output.printJsonLine(isFirst.getAndSet(false) ? "  " : ", ", element));
    output.printLine("],");
  }

  private static Map<String, @Nullable Object> renameColumns(Map<String, @Nullable Object> row) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    row.forEach((column, value) -> fields.put(toFieldName(column), value));
    return fields;
  }

  private static String toFieldName(String sqlName) {
    return Pattern.compile("_(.)")
        .matcher(sqlName)
        .replaceAll(match -> match.group(1).toUpperCase(Locale.ROOT));
  }

  @Command(
      description =
          "Erase the sender permanently, also from the database's files. With PostgreSQL, the"
              + " gateway must be running.")
  void erase(
      @Parameters(paramLabel = "SENDER", description = SENDER_DESCRIPTION) String senderId,
      @Option(
              names = {"-y", "--yes"},
              description = "Confirm the erasure.")
          boolean confirmed,
      @Mixin CommandOutput output)
      throws InterruptedException {
    SenderMention sender = parseSender(senderId, output);
    if (!confirmed) {
      SenderEraser.Result preview =
          ReadOnlyStore.read(
                  installation, tables -> SenderEraser.previewErasure(tables, installation, sender))
              .filter(SenderEraser.Result::hasData)
              .orElseThrow(() -> createNotFoundError(sender));
      throw new OperatorException(
          "This would erase %s permanently.%s\nAdd --yes to confirm."
              .formatted(senderId, formatDetails(preview)));
    }
    SenderEraser.Result result = eraseSender(sender);
    if (!result.hasData()) {
      throw createNotFoundError(sender);
    }
    output.print(
        result,
        "Erased "
            + senderId
            + "."
            + formatDetails(result)
            + "\n"
            + "The platform, the model's provider, and your own backups and logs keep their"
            + " copies.");
  }

  private SenderEraser.Result eraseSender(SenderMention sender) throws InterruptedException {
    StateDirectory state = installation.getStateDirectory();
    var stores = new StoreFactory(installation);
    StorageConfig storage = stores.loadStorageConfig();
    if (storage.url() != null || state.findRunningPort().isPresent()) {
      try (AdminClient client = AdminClient.connect(installation, List.of(), (_, _) -> {})) {
        return new ObjectMapper()
            .convertValue(
                client.call("users.erase", Map.of("sender", sender.getSenderId()), ERASE_TIMEOUT),
                SenderEraser.Result.class);
      }
    }
    if (!Files.exists(state.getDatabaseFile())) {
      throw createNotFoundError(sender);
    }
    try (Store store = stores.openStore(storage)) {
      return SenderEraser.eraseOffline(store, installation, sender);
    }
  }

  private static String formatDetails(SenderEraser.Result result) {
    var details = new StringBuilder();
    result
        .rows()
        .forEach((table, count) ->
            details.append("\n  ").append(table.replace('_', ' ')).append(": ").append(count));
    details.append("\n  sessions deleted or changed: ").append(result.sessions().size());
    result.files().forEach(file -> details.append("\n  the whole file ").append(file));
    return details.toString();
  }

  private static SenderMention parseSender(String senderId, CommandOutput output) {
    try {
      return new SenderMention(senderId);
    } catch (IllegalArgumentException e) {
      throw output.createUsageError(String.valueOf(e.getMessage()));
    }
  }

  private static OperatorException createNotFoundError(SenderMention sender) {
    return new OperatorException(
        "Nothing is stored for "
            + sender.getSenderId()
            + ". `laneway why NAME` shows a sender's id.");
  }
}
