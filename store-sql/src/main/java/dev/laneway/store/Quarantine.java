package dev.laneway.store;

import java.sql.SQLDataException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves the undecodable rows of {@code table} to {@code quarantined_rows}, so that they block no
 * others.
 */
record Quarantine(SqlConnection connection, String table) {
  private static final Logger log = LoggerFactory.getLogger(Quarantine.class);
  private static final String UPSERT =
      NamedSql.buildInsert("quarantined_rows", "source, id, content")
          + " ON CONFLICT (source, id) DO UPDATE SET content = excluded.content";

  /** Returns the decodable rows that match {@code condition}, and quarantines the others. */
  <T> List<T> queryList(String condition, SqlParameters parameters, RowReader.RowMapper<T> mapper) {
    List<Long> corruptIds = new ArrayList<>();
    List<Optional<T>> rows =
        connection.queryList(
            "SELECT * FROM " + table + " WHERE " + condition,
            parameters,
            row -> {
              try {
                return Optional.of(mapper.read(row));
              } catch (SQLDataException _) {
                corruptIds.add(row.getLong("id"));
                return Optional.empty();
              }
            });
    corruptIds.forEach(this::moveRow);
    return rows.stream().flatMap(Optional::stream).toList();
  }

  void moveRow(long id) {
    new SqlTables(connection).lockBackgroundWork();
    connection
        .queryFirst(
            "DELETE FROM " + table + " WHERE id = :id RETURNING *",
            SqlParameters.of("id", id),
            RowReader::toMap)
        .ifPresent(columns -> putContent(id, JsonTrees.writeUnicode(columns)));
  }

  void putContent(long id, String content) {
    connection.write(
        UPSERT, SqlParameters.of("source", table).set("id", id).set("content", content));
    // The content is not logged, because it contains user text.
    log.error("Moving the corrupt row {} of {} to quarantined_rows", id, table);
  }

  SequencedMap<Long, String> listContents() {
    SequencedMap<Long, String> contents = new TreeMap<>();
    connection
        .queryList(
            "SELECT id, content FROM quarantined_rows WHERE source = :source",
            SqlParameters.of("source", table),
            row -> Map.entry(row.getLong("id"), row.getString("content")))
        .forEach(entry -> contents.put(entry.getKey(), entry.getValue()));
    return contents;
  }

  void deleteContent(long id) {
    connection.write(
        "DELETE FROM quarantined_rows WHERE source = :source AND id = :id",
        SqlParameters.of("source", table).set("id", id));
  }
}
