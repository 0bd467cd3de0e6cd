package dev.laneway.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.store.api.Store;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SenderTablesTest {
  @Test
  void schema_everyTable_isClassifiedForErasure(@TempDir Path directory) {
    try (Store store = SqlStore.openSqlite(directory.resolve("laneway.db"))) {
      List<String> classified =
          Stream.of(
                  SenderTables.BY_SENDER.keySet(),
                  SenderTables.ROLLUPS_BY_SENDER,
                  SenderTables.BY_MESSAGE,
                  SenderTables.BY_SESSION,
                  SenderTables.BY_CHAT,
                  SenderTables.BY_CONTENT)
              .flatMap(Collection::stream)
              .distinct()
              .toList();

      assertThat(
              listTables(store, "%").stream()
                  .filter(SenderTables.NOT_ERASED_DIRECTLY.asMatchPredicate().negate()))
          .as("Add each new table to SenderTables")
          .containsExactlyInAnyOrderElementsOf(classified);
      assertThat(listTables(store, "sender_id"))
          .containsExactlyInAnyOrderElementsOf(
              Stream.concat(
                      SenderTables.BY_SENDER.keySet().stream(),
                      SenderTables.ROLLUPS_BY_SENDER.stream())
                  .toList());
    }
  }

  private static List<String> listTables(Store store, String columnPattern) {
    return store.read(tables ->
        ((SqlTables) tables)
            .connection()
            .queryList(
                "SELECT DISTINCT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE"
                    + " t.type = 'table' AND c.name LIKE :pattern",
                SqlParameters.of("pattern", columnPattern),
                row -> row.getString("name")));
  }
}
