package dev.laneway.fakes.load;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Reads a gateway's database with plain SQL, independently of the gateway's code. */
public final class DatabaseReader {
  private final Path databaseFile;

  public DatabaseReader(Path stateDirectory) {
    databaseFile = stateDirectory.resolve("laneway.db");
  }

  /** Returns the rows of {@code query} as strings, with SQL NULL as the empty string. */
  public List<List<String>> queryRows(String query) {
    try (Connection connection =
            DriverManager.getConnection("jdbc:sqlite:file:" + databaseFile + "?mode=ro");
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      var rows = new ArrayList<List<String>>();
      while (result.next()) {
        var row = new ArrayList<String>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(Objects.toString(result.getString(column), ""));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(query, e);
    }
  }

  public String queryValue(String query) {
    return queryRows(query).getFirst().getFirst();
  }

  /** Counts the messages without an outcome plus the unsent outbox rows. */
  public int countUnfinished() {
    return Integer.parseInt(
        queryValue(
            """
            SELECT (SELECT COUNT(*) FROM messages WHERE outcome IS NULL)
                 + (SELECT COUNT(*) FROM outbox WHERE state IN ('pending', 'uncertain'))
            """));
  }
}
