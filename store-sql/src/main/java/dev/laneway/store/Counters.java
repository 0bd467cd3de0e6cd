package dev.laneway.store;

/** Allocates the ids of jobs, tasks and pending history entries. */
record Counters(SqlConnection connection) {
  private static final String INCREMENT =
      """
      INSERT INTO counters (name, last_id) VALUES (:name, 1)
      ON CONFLICT (name) DO UPDATE SET last_id = counters.last_id + 1 RETURNING last_id AS id
      """;

  /**
   * Returns the next value of the counter {@code name}, starting at 1, under the background lock.
   */
  long allocateId(String name) {
    new SqlTables(connection).lockBackgroundWork();
    return connection.insertReturningId(INCREMENT, SqlParameters.of("name", name));
  }
}
