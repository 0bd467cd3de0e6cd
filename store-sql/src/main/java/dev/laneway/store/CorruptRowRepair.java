package dev.laneway.store;

import dev.laneway.store.api.Tables;
import java.sql.SQLDataException;
import java.util.List;

/**
 * Implements {@link Tables#repairSession}. Only codes and lists can be undecodable, so only they
 * are reset.
 */
record CorruptRowRepair(SqlConnection connection) {
  private static final String RESET_MESSAGE =
      """
      UPDATE messages SET phase = 'queued', role = 'member', access_attributes = '[]',
        files = '[]', downloads = '[]', lanes = '[]', mode = 'followup', mode_source = 'built_in',
        debounce_source = 'built_in', cap_source = 'built_in', drop_policy = 'summarize',
        drop_source = 'built_in',
        kind = CASE WHEN task = '' THEN 'prompt' WHEN kind = 'report' THEN kind ELSE 'background' END
      WHERE id = :id
      """;

  void repairSession(String sessionKey) {
    var session = SqlParameters.of("session_key", sessionKey);
    if (isCorrupt(SqlSessionTable.FIND, session, SqlSessionTable::readSession)) {
      connection.write(
          "UPDATE sessions SET mode = NULL, drop_policy = NULL WHERE session_key = :session_key",
          session);
    }
    List<Long> unfinishedIds =
        connection.queryList(
            "SELECT id FROM messages WHERE " + SqlMessageTable.UNFINISHED,
            session,
            row -> row.getLong("id"));
    for (long id : unfinishedIds) {
      var message = SqlParameters.of("id", id);
      if (isCorrupt(SqlMessageTable.FIND, message, SqlMessageTable::readMessage)) {
        connection.write(RESET_MESSAGE, message);
      }
    }
  }

  /**
   * Catches the exception in the row mapper, because the connection would record it as a failure.
   */
  private boolean isCorrupt(String sql, SqlParameters parameters, RowReader.RowMapper<?> mapper) {
    RowReader.RowMapper<Boolean> detector =
        row -> {
          try {
            mapper.read(row);
            return false;
          } catch (SQLDataException _) {
            return true;
          }
        };
    return connection.queryFirst(sql, parameters, detector).orElse(false);
  }
}
