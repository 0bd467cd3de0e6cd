package dev.laneway.store;

import static java.util.function.Function.identity;

import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.store.api.UsageTable;
import dev.laneway.store.model.UsageKey;
import dev.laneway.store.model.UsageQuery;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps {@code daily_usage} and its two rollups, and reads the smallest that can answer a query.
 */
record SqlUsageTable(SqlConnection connection) implements UsageTable {
  private static final List<String> TOKEN_COLUMNS =
      List.of(
          "input_tokens",
          "output_tokens",
          "cache_read_tokens",
          "cache_write_tokens",
          "reasoning_tokens");
  private static final String DETAIL_COLUMNS = "sender_id, channel, chat, agent_id, model, node";
  private static final String TOTALS_KEY = "utc_date, channel, agent_id, model, node";
  private static final RowStatement ADD_DAILY =
      buildUpsert("daily_usage", "utc_date, " + DETAIL_COLUMNS);
  private static final RowStatement ADD_MONTHLY =
      buildUpsert("monthly_usage", "utc_month, " + DETAIL_COLUMNS);
  private static final RowStatement ADD_TOTALS = buildUpsert("daily_usage_totals", TOTALS_KEY);
  private static final String SUBTRACT_FROM_TOTALS =
      """
      INSERT INTO daily_usage_totals (%s, %s)
      SELECT utc_date, channel, agent_id, model, CAST(:node AS TEXT), %s FROM daily_usage
      WHERE sender_id = :sender_id GROUP BY utc_date, channel, agent_id, model %s
      """
          .formatted(
              TOTALS_KEY,
              formatTokenColumns("#"),
              formatTokenColumns("-SUM(#)"),
              buildConflictClause("daily_usage_totals", TOTALS_KEY));
  private static final String SUMS = formatTokenColumns("SUM(#) AS #");
  private static final String SUM_USAGE =
      "SELECT " + SUMS + " FROM daily_usage WHERE sender_id = :sender_id AND utc_date = :utc_date";
  private static final String QUALIFIED_CHAT =
      "CASE channel WHEN '' THEN '' ELSE channel || ':' || chat END";

  /** Returns {@code template} for each token column, whose name replaces {@code #}. */
  private static String formatTokenColumns(String template) {
    return TOKEN_COLUMNS.stream()
        .map(column -> template.replace("#", column))
        .collect(Collectors.joining(", "));
  }

  private static RowStatement buildUpsert(String table, String keyColumns) {
    String columns = keyColumns + ", " + formatTokenColumns("#");
    return RowStatement.ofInsert(
        RowStatement.Kind.SUM,
        table,
        keyColumns,
        columns,
        NamedSql.toParameters(columns),
        buildConflictClause(table, keyColumns));
  }

  private static String buildConflictClause(String table, String keyColumns) {
    return "ON CONFLICT (%s) DO UPDATE SET %s"
        .formatted(keyColumns, formatTokenColumns("# = " + table + ".# + excluded.#"));
  }

  @Override
  public void add(UsageKey key, TokenUsage usage) {
    String date = key.day().toString();
    connection.writeRow(ADD_DAILY, bindDetail(key, usage).set("utc_date", date));
    connection.writeRow(
        ADD_MONTHLY, bindDetail(key, usage).set("utc_month", YearMonth.from(key.day()).toString()));
    connection.writeRow(ADD_TOTALS, bindTotals(key, usage).set("utc_date", date));
  }

  private SqlParameters bindDetail(UsageKey key, TokenUsage usage) {
    return bindTotals(key, usage).set("sender_id", key.senderId()).set("chat", key.chat());
  }

  private SqlParameters bindTotals(UsageKey key, TokenUsage usage) {
    return bindUsage(SqlParameters.of("channel", key.channel()), usage)
        .set("agent_id", key.agentId())
        .set("model", key.model())
        .set("node", connection.getDatabase().getNodeName());
  }

  /**
   * Call this in the transaction that deletes the sender's rows of {@code daily_usage}, before it
   * does.
   */
  void subtractFromTotals(String senderId) {
    connection.write(
        SUBTRACT_FROM_TOTALS,
        SqlParameters.of("sender_id", senderId)
            .set("node", connection.getDatabase().getNodeName()));
  }

  private static SqlParameters bindSenderDay(String senderId, LocalDate day) {
    return SqlParameters.of("sender_id", senderId).set("utc_date", day.toString());
  }

  @Override
  public void prefetchUsage(String senderId, LocalDate day) {
    connection.prefetch(SUM_USAGE, bindSenderDay(senderId, day));
  }

  @Override
  public TokenUsage getUsage(String senderId, LocalDate day) {
    return connection
        .queryFirst(SUM_USAGE, bindSenderDay(senderId, day), SqlUsageTable::readUsage)
        .orElse(TokenUsage.NONE);
  }

  @Override
  public TokenUsage getChatUsage(String senderId, String channel, String chat, LocalDate day) {
    return connection
        .queryFirst(
            SUM_USAGE + " AND channel = :channel AND chat = :chat",
            SqlParameters.of("sender_id", senderId)
                .set("utc_date", day.toString())
                .set("channel", channel)
                .set("chat", chat),
            SqlUsageTable::readUsage)
        .orElse(TokenUsage.NONE);
  }

  @Override
  public List<Sum> listSums(UsageQuery query) {
    SqlParameters parameters = SqlParameters.of();
    List<String> sources = listSources(query, parameters);
    var filter = new StringBuilder();
    if (query.senderId() != null) {
      filter.append(" AND sender_id = :sender_id");
      parameters.set("sender_id", query.senderId());
    }
    if (query.chat() != null) {
      filter.append(" AND " + QUALIFIED_CHAT + " = :chat");
      parameters.set("chat", query.chat());
    }
    var selectList = new StringBuilder("model");

    List<String> aliases = new ArrayList<>();
    for (UsageQuery.Dimension dimension : query.groupBy()) {
      String alias = "group_" + aliases.size();
      aliases.add(alias);
      selectList.append(", ").append(toExpression(dimension)).append(" AS ").append(alias);
    }
    String rows =
        sources.stream()
            .map(source ->
                "SELECT %s, %s FROM %s%s"
                    .formatted(selectList, formatTokenColumns("#"), source, filter))
            .collect(Collectors.joining(" UNION ALL "));
    // Equal labels share one instance, which leaves the garbage collector a third as much to copy.
    Map<String, String> labels = new HashMap<>();
    List<Sum> sums =
        connection.queryList(
            "SELECT %1$s, %2$s FROM (%3$s) AS usage_rows GROUP BY %1$s"
                .formatted(
                    Stream.concat(aliases.stream(), Stream.of("model"))
                        .collect(Collectors.joining(", ")),
                    SUMS,
                    rows),
            parameters,
            row -> {
              List<String> group = new ArrayList<>(aliases.size());
              for (String alias : aliases) {
                group.add(labels.computeIfAbsent(row.getString(alias), identity()));
              }
              return new Sum(
                  List.copyOf(group),
                  labels.computeIfAbsent(row.getString("model"), identity()),
                  readUsage(row));
            });
    // An erasure can reduce a total to zero.
    return sums.stream().filter(sum -> !sum.tokens().equals(TokenUsage.NONE)).toList();
  }

  /**
   * Returns {@code <table> WHERE <period>} clauses that partition the query's period, and adds
   * their bounds to {@code parameters}.
   */
  private static List<String> listSources(UsageQuery query, SqlParameters parameters) {
    parameters.set("since", query.since().toString()).set("until", query.until().toString());
    List<UsageQuery.Dimension> groupBy = query.groupBy();
    if (query.senderId() == null
        && query.chat() == null
        && !groupBy.contains(UsageQuery.Dimension.SENDER)
        && !groupBy.contains(UsageQuery.Dimension.CHAT)) {
      return List.of("daily_usage_totals WHERE utc_date BETWEEN :since AND :until");
    }
    // The months that lie entirely within the period
    YearMonth firstMonth = YearMonth.from(query.since().minusDays(1)).plusMonths(1);
    YearMonth lastMonth = YearMonth.from(query.until().plusDays(1)).minusMonths(1);
    if (firstMonth.isAfter(lastMonth) || groupBy.contains(UsageQuery.Dimension.DAY)) {
      return List.of("daily_usage WHERE utc_date BETWEEN :since AND :until");
    }
    parameters
        .set("first_month", firstMonth.toString())
        .set("last_month", lastMonth.toString())
        .set("months_start", firstMonth.atDay(1).toString())
        .set("months_end", lastMonth.atEndOfMonth().toString());
    return List.of(
        "daily_usage WHERE utc_date >= :since AND utc_date < :months_start",
        "monthly_usage WHERE utc_month BETWEEN :first_month AND :last_month",
        "daily_usage WHERE utc_date > :months_end AND utc_date <= :until");
  }

  private static String toExpression(UsageQuery.Dimension dimension) {
    return switch (dimension) {
      case SENDER -> "sender_id";
      case CHAT -> QUALIFIED_CHAT;
      case CHANNEL -> "channel";
      case AGENT -> "agent_id";
      case MODEL -> "model";
      case DAY -> "utc_date";
    };
  }

  @Override
  public Optional<String> findSenderName(String senderId) {
    return connection.queryFirst(
        "SELECT sender_name FROM messages WHERE sender_id = :sender_id ORDER BY id DESC LIMIT 1",
        SqlParameters.of("sender_id", senderId),
        row -> row.getString("sender_name"));
  }

  static TokenUsage readUsage(RowReader row) throws SQLException {
    return new TokenUsage(
        row.getLong("input_tokens"),
        row.getLong("output_tokens"),
        row.getLong("cache_read_tokens"),
        row.getLong("cache_write_tokens"),
        row.getLong("reasoning_tokens"));
  }

  static SqlParameters bindUsage(SqlParameters parameters, TokenUsage usage) {
    return parameters
        .set("input_tokens", usage.inputTokens())
        .set("output_tokens", usage.outputTokens())
        .set("cache_read_tokens", usage.cacheReadTokens())
        .set("cache_write_tokens", usage.cacheWriteTokens())
        .set("reasoning_tokens", usage.reasoningTokens());
  }
}
