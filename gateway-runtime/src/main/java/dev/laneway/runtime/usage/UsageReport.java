package dev.laneway.runtime.usage;

import com.google.common.collect.Lists;
import dev.laneway.plugin.agent.ModelCost;
import dev.laneway.plugin.agent.ModelPrices;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.store.api.Tables;
import dev.laneway.store.api.UsageTable;
import dev.laneway.store.model.UsageQuery;
import dev.laneway.store.model.UsageQuery.Dimension;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Token usage with its cost at the configured prices.
 *
 * @param rows ordered by day if the query groups by it, and then by descending cost and tokens
 * @param unpricedModels the named models for which a price that the report needs is missing
 */
public record UsageReport(
    UsageQuery query, List<Row> rows, Totals total, List<String> unpricedModels) {
  public static final int DEFAULT_DAYS = 30;

  /** The tokens and amounts of a row or of the whole report. */
  public record Totals(TokenUsage tokens, Amount cost, Amount cacheSavings) {
    private static final Totals ZERO = new Totals(TokenUsage.NONE, Amount.ZERO, Amount.ZERO);

    private Totals plus(Totals other) {
      return new Totals(
          tokens.plus(other.tokens), cost.plus(other.cost), cacheSavings.plus(other.cacheSavings));
    }

    /** Returns the fields of the JSON and CSV formats. An unknown amount is null. */
    public Map<String, @Nullable Object> toFields() {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>();
      fields.put("inputTokens", tokens.inputTokens());
      fields.put("outputTokens", tokens.outputTokens());
      fields.put("cacheReadTokens", tokens.cacheReadTokens());
      fields.put("cacheWriteTokens", tokens.cacheWriteTokens());
      fields.put("reasoningTokens", tokens.reasoningTokens());
      fields.put("cost", cost.getValue().orElse(null));
      fields.put("cacheSavings", cacheSavings.getValue().orElse(null));
      return fields;
    }
  }

  /**
   * One group.
   *
   * @param labels a value for each of {@link #listLabelNames}
   */
  public record Row(List<String> labels, Totals totals) {}

  public static UsageReport createEmpty(UsageQuery query) {
    return new UsageReport(query, List.of(), Totals.ZERO, List.of());
  }

  public static UsageReport read(Tables tables, UsageQuery query, ModelPrices priceList) {
    Map<List<String>, Totals> totalsByGroup = new LinkedHashMap<>();
    Set<String> unpricedModels = new TreeSet<>();
    Map<String, ModelCost> pricesByModel = priceList.getPricesByModel();
    Map<String, Amount.Rates> ratesByModel = new HashMap<>();
    Totals total = Totals.ZERO;
    for (UsageTable.Sum sum : tables.usage().listSums(query)) {
      Amount.Rates rates =
          ratesByModel.computeIfAbsent(
              sum.model(),
              model -> Amount.Rates.of(pricesByModel.getOrDefault(model, ModelCost.UNKNOWN)));
      var totals =
          new Totals(
              sum.tokens(),
              Amount.computeCost(sum.tokens(), rates),
              Amount.computeCacheSavings(sum.tokens(), rates));
      if (!totals.cost.isComplete() && !sum.model().isEmpty()) {
        unpricedModels.add(sum.model());
      }
      totalsByGroup.merge(sum.group(), totals, Totals::plus);
      total = total.plus(totals);
    }
    int dayIndex = query.groupBy().indexOf(Dimension.DAY);
    Map<String, String> senderNames = new HashMap<>();
    List<Row> rows =
        totalsByGroup.entrySet().stream()
            .map(group -> new Row(group.getKey(), group.getValue()))
            .sorted(
                Comparator.comparing((Row row) -> dayIndex < 0 ? "" : row.labels.get(dayIndex))
                    .thenComparing(row -> row.totals.cost.knownPart(), Comparator.reverseOrder())
                    .thenComparingLong(row -> -row.totals.tokens.sumTokens())
                    .thenComparing(row -> String.join(" ", row.labels)))
            .map(row ->
                new Row(
                    createLabels(
                        query,
                        row.labels,
                        senderId ->
                            senderNames.computeIfAbsent(
                                senderId, id -> tables.usage().findSenderName(id).orElse(""))),
                    row.totals))
            .toList();
    return new UsageReport(query, rows, total, List.copyOf(unpricedModels));
  }

  private static List<String> createLabels(
      UsageQuery query, List<String> group, UnaryOperator<String> toSenderName) {
    List<String> labels = new ArrayList<>();
    for (int index = 0; index < group.size(); index++) {
      labels.add(group.get(index).isEmpty() ? "unknown" : group.get(index));
      if (query.groupBy().get(index) == Dimension.SENDER) {
        labels.add(toSenderName.apply(group.get(index)));
      }
    }
    return List.copyOf(labels);
  }

  /** Returns the query's dimensions, with {@code senderName} after {@code sender}. */
  public List<String> listLabelNames() {
    return query.groupBy().stream()
        .flatMap(dimension ->
            dimension == Dimension.SENDER
                ? Stream.of("sender", "senderName")
                : Stream.of(EnumNames.format(dimension)))
        .toList();
  }

  /** Returns the JSON value of {@code laneway usage --json} and {@code usage.report}. */
  public Map<String, Object> toJson() {
    List<String> labelNames = listLabelNames();
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("since", query.since().toString());
    json.put("until", query.until().toString());
    json.put("currency", "USD");
    // A view, so that each row's map is garbage once it is serialized.
    json.put("rows", Lists.transform(rows, row -> toJson(labelNames, row)));
    json.put("total", toJson(List.of(), new Row(List.of(), total)));
    json.put("unpricedModels", unpricedModels);
    return json;
  }

  private static Map<String, @Nullable Object> toJson(List<String> labelNames, Row row) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int index = 0; index < labelNames.size(); index++) {
      fields.put(labelNames.get(index), row.labels.get(index));
    }
    fields.putAll(row.totals.toFields());
    fields.put("knownCost", row.totals.cost.knownPart().doubleValue());
    return fields;
  }

  /** Returns the dimension called {@code name}, ignoring case. */
  public static Optional<Dimension> findDimension(String name) {
    return Stream.of(Dimension.values())
        .filter(dimension -> dimension.name().equalsIgnoreCase(name))
        .findFirst();
  }
}
