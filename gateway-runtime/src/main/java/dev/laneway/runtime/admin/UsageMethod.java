package dev.laneway.runtime.admin;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.ModelPrices;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.runtime.usage.PriceList;
import dev.laneway.runtime.usage.UsageCsv;
import dev.laneway.runtime.usage.UsageReport;
import dev.laneway.store.model.UsageQuery;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Serves {@code usage.report}. */
record UsageMethod(AdminMethodRegistrar methods, LiveConfig config, Time time)
    implements GatewayComponent {
  private static final int MAX_DAYS = 3660;

  record Params(List<String> by, @Nullable Integer days, @Nullable String format) {}

  @Override
  public void registerEndpoints() {
    methods.registerMethod(
        "usage.report",
        Params.class,
        params -> {
          UsageQuery query = toQuery(params);
          ModelPrices prices = PriceList.of(config.get());
          return methods.readAsync(tables -> {
            UsageReport report = UsageReport.read(tables, query, prices);
            return "csv".equals(params.format())
                ? Map.of("csv", UsageCsv.formatReport(report))
                : report.toJson();
          });
        });
  }

  private UsageQuery toQuery(Params params) {
    int days = requireNonNullElse(params.days(), UsageReport.DEFAULT_DAYS);
    if (days < 1 || days > MAX_DAYS) {
      throw AdminMethodRegistrar.createInvalidRequest(
          "days must be from 1 to " + MAX_DAYS + ", not " + days + ".");
    }
    List<UsageQuery.Dimension> groupBy =
        (params.by().isEmpty() ? List.of("day") : params.by())
            .stream()
                .map(name ->
                    UsageReport.findDimension(name)
                        .orElseThrow(() ->
                            AdminMethodRegistrar.createInvalidRequest(
                                "by accepts only sender, chat, channel, agent, model and day.")))
                .toList();
    LocalDate today = LocalDate.ofInstant(time.instant(), ZoneOffset.UTC);
    return new UsageQuery(today.minusDays(days - 1L), today, groupBy, null, null);
  }
}
