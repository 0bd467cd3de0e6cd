package dev.laneway.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class NamedSqlTest {
  @Test
  void getJdbcSql_namedParametersAndCasts_replacesOnlyParameters() {
    assertThat(new NamedSql("SELECT :a::int, b::text WHERE c = :a").getJdbcSql())
        .isEqualTo("SELECT ?::int, b::text WHERE c = ?");
  }

  @Test
  void query_mismatchedNames_throws(@TempDir Path directory) {
    try (Database database = SqliteDatabase.openExclusive(directory.resolve("test.db"));
        SqlConnection connection = SqlConnection.open(database, Database.Access.WRITE)) {
      String sql = "SELECT :a - :b AS difference";
      var parameters = SqlParameters.of("b", 1).set("a", 3);
      assertThat(connection.queryFirst(sql, parameters, row -> row.getInt("difference")))
          .contains(2);
      assertThatThrownBy(() -> connection.queryFirst(sql, parameters, row -> row.getInt("sum")))
          .hasMessageContaining("Column sum");
      assertThatThrownBy(() -> connection.exists(sql, SqlParameters.of("a", 1).set("c", 2)))
          .hasMessageContaining("Parameter b");
      assertThatThrownBy(() -> connection.exists(sql, parameters.set("c", 2)))
          .hasMessageContaining("Expected parameters [a, b]");
    }
  }
}
