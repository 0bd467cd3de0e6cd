package dev.laneway.store;

/**
 * Requeues the runs that a restart or failover of the PostgreSQL server interrupted, without
 * counting an attempt. Every node runs it on a new write connection before it locks any session,
 * and only the first one after a restart changes rows.
 */
final class ServerRestartRecovery {
  private static final String START_TIME =
      "(extract(epoch FROM pg_postmaster_start_time()) * 1000)::bigint";

  private ServerRestartRecovery() {}

  static void requeueInterruptedRuns(SqlConnection connection) {
    connection.begin();
    connection.getDatabase().acquireTransactionLock(connection, "server-start");
    if (!connection.exists(
        "SELECT 1 FROM server_starts WHERE started_at = " + START_TIME, SqlParameters.of())) {
      // The SQL equivalent of ProcessingState.requeueWithoutAttempt.
      connection.write(
          """
          UPDATE messages SET attempt_count = GREATEST(0, attempt_count - 1),
            phase = CASE phase WHEN 'folded' THEN phase ELSE 'queued' END
          WHERE outcome IS NULL
            AND (phase IN ('running', 'steered') OR (phase = 'folded' AND in_history = 1))\
          """,
          SqlParameters.of());
      connection.write("DELETE FROM server_starts", SqlParameters.of());
      connection.write("INSERT INTO server_starts VALUES (" + START_TIME + ")", SqlParameters.of());
    }
    connection.commit();
  }
}
