package dev.laneway.app.cli;

import dev.laneway.app.client.AdminClient;
import dev.laneway.app.terminal.TerminalSanitizer;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.SessionKey;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.runtime.why.TextFormats;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.Tables;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sessions", description = "List, read, export or delete conversations.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SessionsCommand implements Runnable {
  private static final String KEY_DESCRIPTION = "The session's key; agent:main: is optional.";
  private static final int DEFAULT_LIMIT = 20;
  private static final int MAX_LIMIT = 100_000;
  private static final int EXPORT_PAGE_SIZE = 200;

  /** One row of {@code sessions list}. The components are JSON fields. */
  record SessionSummary(
      String key,
      String title,
      long updatedAt,
      long entries,
      int unfinished,
      long inputTokens,
      long outputTokens) {}

  private final Installation installation;
  @Mixin CommandOutput defaultOutput;

  SessionsCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public void run() {
    list(DEFAULT_LIMIT, defaultOutput);
  }

  @Command(description = "List the sessions, most recently used first. This is the default.")
  void list(
      @Option(
              names = {"-n", "--limit"},
              paramLabel = "COUNT",
              defaultValue = "" + DEFAULT_LIMIT,
              description = "The maximum number of rows (default: " + DEFAULT_LIMIT + ").")
          int limit,
      @Mixin CommandOutput output) {
    int maxRows = output.requireInRange("--limit", limit, MAX_LIMIT);
    List<SessionSummary> sessions =
        ReadOnlyStore.read(
                installation,
                tables ->
                    tables.sessions().list("", null, maxRows).stream()
                        .map(row -> summarizeSession(tables, row))
                        .toList())
            .orElse(List.of());
    output.print(
        sessions,
        () ->
            TableFormatter.format(
                    sessions,
                    "There are no sessions.",
                    "key",
                    "updatedAt",
                    "entries",
                    "unfinished",
                    "title")
                + (sessions.size() == maxRows
                    ? "\nThere may be more; see `sessions list --limit`."
                    : ""));
  }

  private static SessionSummary summarizeSession(Tables tables, SessionRow row) {
    return new SessionSummary(
        row.key(),
        row.title(),
        row.updatedAt().toEpochMilli(),
        row.lastPosition(),
        tables.messages().listUnfinished(row.key()).size(),
        row.usage().inputTokens(),
        row.usage().outputTokens());
  }

  @Command(description = "Show the latest entries of a session.")
  void show(
      @Parameters(paramLabel = "SESSION", description = KEY_DESCRIPTION) String key,
      @Option(
              names = {"-n", "--limit"},
              paramLabel = "COUNT",
              defaultValue = "" + DEFAULT_LIMIT,
              description = "The maximum number of entries (default: " + DEFAULT_LIMIT + ").")
          int limit,
      @Mixin CommandOutput output) {
    int maxRows = output.requireInRange("--limit", limit, MAX_LIMIT);
    record SessionExcerpt(SessionSummary session, List<ExportedHistoryEntry> entries) {}
    SessionExcerpt excerpt =
        querySession(
            key,
            (tables, row) ->
                new SessionExcerpt(
                    summarizeSession(tables, row),
                    tables.history().listBefore(row.key(), Long.MAX_VALUE, maxRows).stream()
                        .map(ExportedHistoryEntry::of)
                        .toList()));
    output.print(
        excerpt,
        report -> {
          report
              .add(TerminalReport.Style.BOLD, excerpt.session().key())
              .add(
                  TerminalReport.Style.FAINT,
                  "  the last %d of %d entries"
                      .formatted(excerpt.entries().size(), excerpt.session().entries()))
              .endLine();
          excerpt.entries().forEach(entry -> entry.appendTo(report));
        });
  }

  @Command(
      description =
          "Print an entire session, with its tool calls, as Markdown; with --json, as one JSON"
              + " object per line.")
  void export(
      @Parameters(paramLabel = "SESSION", description = KEY_DESCRIPTION) String key,
      @Mixin CommandOutput output) {
    querySession(
        key,
        (tables, row) -> {
          if (!output.isJson()) {
            output.printLine("# " + TerminalSanitizer.sanitizeLine(row.key()));
          }
          for (long firstPosition = 1;
              firstPosition <= row.lastPosition();
              firstPosition += EXPORT_PAGE_SIZE) {
            int count = (int) Math.min(EXPORT_PAGE_SIZE, row.lastPosition() - firstPosition + 1);
            for (HistoryItem item :
                tables.history().listBefore(row.key(), firstPosition + count, count)) {
              // An erasure leaves gaps, so a page can begin with entries of the previous one.
              if (item.position() < firstPosition) {
                continue;
              }
              if (output.isJson()) {
                output.printJsonLine(ExportedHistoryEntry.of(item));
              } else {
                output.printLine(ExportedHistoryEntry.of(item).toMarkdown());
              }
            }
          }
          return row;
        });
    output.checkWriteErrors();
  }

  @Command(
      description = "Delete a session permanently: its history, its files and its messages' texts.")
  void delete(
      @Parameters(paramLabel = "SESSION", description = KEY_DESCRIPTION) String key,
      @Option(
              names = {"-y", "--yes"},
              description = "Confirm the deletion.")
          boolean confirmed,
      @Mixin CommandOutput output) {
    SessionRow session = querySession(key, (_, row) -> row);
    if (!confirmed) {
      throw new OperatorException(
          "This would delete %s and its %s permanently. Add --yes to confirm."
              .formatted(
                  session.key(), TextFormats.formatCount(session.lastPosition(), "history item")));
    }
    output.print(
        AdminClient.callOnce(installation, "sessions.delete", Map.of("key", session.key())),
        "Deleted " + session.key() + ".");
  }

  private <T> T querySession(String key, BiFunction<Tables, SessionRow, T> query) {
    return ReadOnlyStore.read(
            installation,
            tables ->
                tables
                    .sessions()
                    .find(key)
                    .or(() -> tables.sessions().find(SessionKey.resolve(key, "main").toString()))
                    .map(row -> query.apply(tables, row)))
        .flatMap(result -> result)
        .orElseThrow(() ->
            new OperatorException(
                "There is no session " + key + ". `laneway sessions list` shows their keys."));
  }
}
