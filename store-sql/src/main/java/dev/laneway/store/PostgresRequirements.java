package dev.laneway.store;

import dev.laneway.store.api.StoreException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.postgresql.PGConnection;

/** Rejects a PostgreSQL endpoint on which Laneway would start but not work correctly. */
final class PostgresRequirements {
  /** Other clients of a pooler can hide a reassignment in a single round. */
  private static final int POOLING_PROBE_ROUNDS = 5;

  /** Opens another connection to the same endpoint. */
  interface Connector {
    Connection openConnection() throws SQLException;
  }

  private PostgresRequirements() {}

  /**
   * Must precede any statement that sets session state, which a pooler would leak to other clients.
   */
  static void verifyConnection(String databaseName, Connection connection, Connector connector)
      throws SQLException {
    if (isTransactionPooled(connection, connector)) {
      throw new StoreException(
          "The database "
              + databaseName
              + " is behind a pooler that uses transaction pooling or statement pooling, which"
              + " breaks the advisory locks. Connect directly, or set pool_mode = session");
    }
    String encoding = queryString(connection, "SHOW server_encoding");
    if (!encoding.equals("UTF8")) {
      throw new StoreException(
          "The database %s has the encoding %s, but UTF8 is required. Create one with CREATE DATABASE ... ENCODING 'UTF8' TEMPLATE template0"
              .formatted(databaseName, encoding));
    }
  }

  private static boolean isTransactionPooled(Connection connection, Connector connector)
      throws SQLException {
    try {
      return isBackendReassigned(connection, connector);
    } catch (SQLException e) {
      // A prepared statement already exists or is missing on a shared backend, or PgBouncer rejects
      // BEGIN.
      if ("42P05".equals(e.getSQLState())
          || "26000".equals(e.getSQLState())
          || String.valueOf(e.getMessage()).contains("statement pooling")) {
        return true;
      }
      throw e;
    }
  }

  /**
   * A pooler reports a process id of its own at login. It is in session mode only if {@code
   * connection} keeps its backend while a second client holds one in a transaction.
   */
  private static boolean isBackendReassigned(Connection connection, Connector connector)
      throws SQLException {
    String backendId = queryBackendId(connection);
    if (backendId.equals(Integer.toString(connection.unwrap(PGConnection.class).getBackendPID()))) {
      return false;
    }
    try (Connection second = connector.openConnection();
        Statement statement = second.createStatement()) {
      for (int round = 0; round < POOLING_PROBE_ROUNDS; round++) {
        statement.execute("BEGIN");
        boolean reassigned =
            queryBackendId(second).equals(backendId)
                || !queryBackendId(connection).equals(backendId);
        statement.execute("ROLLBACK");
        if (reassigned) {
          return true;
        }
      }
      return false;
    }
  }

  private static String queryBackendId(Connection connection) throws SQLException {
    return queryString(connection, "SELECT pg_backend_pid()");
  }

  private static String queryString(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      rows.next();
      return rows.getString(1);
    }
  }
}
