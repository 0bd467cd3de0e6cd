package dev.laneway.app.cli;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.usage.PriceList;
import dev.laneway.runtime.usage.UsageCsv;
import dev.laneway.runtime.usage.UsageReport;
import dev.laneway.store.model.UsageQuery;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "usage",
    description = {
      "Show tokens and their cost, at the prices in the configuration.",
      "It reads the database, so it works while the gateway is down."
    },
    footer = {
      "",
      "Examples:",
      "  laneway usage --by sender",
      "  laneway usage --by day,model --days 7",
      "  laneway usage --by sender --since 2027-01-01 --until 2027-01-31 --csv"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class UsageCommand implements Runnable {
  private static final int MAX_DAYS = 100_000;

  private final Installation installation;

  @Option(
      names = "--by",
      split = ",",
      paramLabel = "DIMENSION",
      defaultValue = "model",
      description = "Group by any of sender, chat, channel, agent, model (the default) and day.")
  List<UsageQuery.Dimension> groupBy;

  @Option(
      names = "--days",
      paramLabel = "COUNT",
      description = "The number of days up to --until (default: " + UsageReport.DEFAULT_DAYS + ").")
  @Nullable Integer days;

  @Option(
      names = "--since",
      paramLabel = "DATE",
      description = "The first UTC date, such as 2027-01-31.")
  @Nullable LocalDate since;

  @Option(
      names = "--until",
      paramLabel = "DATE",
      description = "The last UTC date (default: today).")
  @Nullable LocalDate until;

  @Option(
      names = "--sender",
      paramLabel = "SENDER",
      description = "Only this sender, such as telegram:123.")
  @Nullable String sender;

  @Option(names = "--csv", description = "Print CSV.")
  boolean csv;

  @Mixin CommandOutput output;

  UsageCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public void run() {
    if (csv && output.isJson()) {
      throw output.createUsageError("--csv and --json are mutually exclusive");
    }
    UsageQuery query = createQuery();
    PriceList prices =
        new ConfigLoader(installation).loadSection(PriceList.SECTION_KEY, PriceList.class);
    UsageReport report =
        ReadOnlyStore.read(installation, tables -> UsageReport.read(tables, query, prices))
            .orElseGet(() -> UsageReport.createEmpty(query));
    if (output.isJson()) {
      output.printJson(report.toJson());
    } else {
      output.printLine(csv ? UsageCsv.formatReport(report) : UsageFormatter.formatTable(report));
    }
    output.checkWriteErrors();
  }

  private UsageQuery createQuery() {
    if (days != null && since != null) {
      throw output.createUsageError("--days and --since are mutually exclusive");
    }
    int dayCount =
        output.requireInRange(
            "--days", requireNonNullElse(days, UsageReport.DEFAULT_DAYS), MAX_DAYS);
    LocalDate lastDay = requireNonNullElse(until, LocalDate.now(ZoneOffset.UTC));
    try {
      return new UsageQuery(
          requireNonNullElse(since, lastDay.minusDays(dayCount - 1L)),
          lastDay,
          groupBy,
          sender,
          null);
    } catch (IllegalArgumentException e) {
      throw output.createUsageError(String.valueOf(e.getMessage()));
    }
  }
}
