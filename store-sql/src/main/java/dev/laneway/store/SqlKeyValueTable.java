package dev.laneway.store;

import dev.laneway.store.api.KeyValueTable;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

record SqlKeyValueTable(SqlConnection connection) implements KeyValueTable {
  private static final String GET =
      "SELECT content FROM key_values WHERE scope = :scope AND name = :name";
  private static final String LIST_WITH_PREFIX =
      "SELECT name, content FROM key_values WHERE scope = :scope AND name >= :lower_bound AND"
          + " name < :upper_bound ORDER BY name";
  private static final RowStatement PUT =
      RowStatement.ofInsert(
          RowStatement.Kind.UPSERT,
          "key_values",
          "scope, name",
          "scope, name, content",
          ":scope, :name, :content",
          "ON CONFLICT (scope, name) DO UPDATE SET content = excluded.content");

  @Override
  public void prefetch(String scope, String key) {
    connection.prefetch(GET, SqlParameters.of("scope", scope).set("name", key));
  }

  @Override
  public Optional<String> get(String scope, String key) {
    return connection.queryFirst(
        GET, SqlParameters.of("scope", scope).set("name", key), row -> row.getString("content"));
  }

  @Override
  public void prefetchWithPrefix(String scope, String prefix) {
    connection.prefetch(LIST_WITH_PREFIX, SqlParameters.of("scope", scope).setPrefixRange(prefix));
  }

  @Override
  public Map<String, String> listWithPrefix(String scope, String prefix) {
    Map<String, String> values = new LinkedHashMap<>();
    connection
        .queryList(
            LIST_WITH_PREFIX,
            SqlParameters.of("scope", scope).setPrefixRange(prefix),
            row -> Map.entry(row.getString("name"), row.getString("content")))
        .forEach(entry -> values.put(entry.getKey(), entry.getValue()));
    return values;
  }

  @Override
  public void put(String scope, String key, String value) {
    connection.writeRow(
        PUT, SqlParameters.of("scope", scope).set("name", key).set("content", value));
  }

  @Override
  public void remove(String scope, String key) {
    connection.write(
        "DELETE FROM key_values WHERE scope = :scope AND name = :name",
        SqlParameters.of("scope", scope).set("name", key));
  }
}
